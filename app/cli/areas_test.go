package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestAScanOpenedAloneKeepsItsStudysLabelNames(t *testing.T) {
	folder := t.TempDir()
	runJSON(t, "synth", "tee", "--view", "a4c", "--count", "1", "--frames", "2", "--size", "64", "-o", folder)
	areas := fmt.Sprint(runJSON(t, "areas", filepath.Join(folder, "images", "a4c_0001.dcm"))["areas"])
	if strings.Contains(areas, "lesion") || strings.Contains(areas, "label 2") {
		t.Errorf("a heart's labels are called %s", areas)
	}
}
