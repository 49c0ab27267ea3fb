package crash

/*
#include <stdlib.h>
void crash_arm(const char *path);
int crash_disarm(void);
*/
import "C"

import (
	"os"
	"sync"
	"unsafe"
)

// trap is the process's one handler of faults.
var trap struct {
	sync.Mutex
	calls int    // in progress
	path  string // of the file that a fault would make
}

// arm has any fault outside Go's own code, on any thread, make a file before the process ends.
func arm(path string) (disarm func()) {
	trap.Lock()
	defer trap.Unlock()
	if trap.calls++; trap.calls == 1 {
		trap.path = path
		text := C.CString(path)
		defer C.free(unsafe.Pointer(text))
		C.crash_arm(text)
	}
	return func() {
		trap.Lock()
		defer trap.Unlock()
		if trap.calls--; trap.calls == 0 && C.crash_disarm() != 0 {
			_ = os.Remove(trap.path) // the driver has dealt with that fault itself
		}
	}
}
