package startup

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheFirstCollectionRestoresTheUsualPace(t *testing.T) {
	for range 1000 {
		if runtime.GC(); debug.SetMemoryLimit(-1) == math.MaxInt64 {
			if percent := debug.SetGCPercent(100); percent < 0 {
				t.Error("the collector is still off")
			}
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the memory limit was never lifted")
}
