package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailedWriteLeavesTheOldFileAndNoLitter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "näme.txt")
	write := func(text string, result error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, result)
		})
	}
	if err := write("old", nil); err != nil {
		t.Fatal(err)
	}
	if err := write("new", errors.New("disk full")); err == nil || !strings.Contains(err.Error(), "näme.txt: disk full") {
		t.Errorf("error = %v", err)
	}
	if content, _ := os.ReadFile(path); string(content) != "old" {
		t.Errorf("content = %q", content)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("folder holds %v", entries)
	}
}

func TestOnlyPlainFilesAreReplaced(t *testing.T) {
	if err := Write(t.TempDir(), func(io.Writer) error { return nil }); err == nil {
		t.Error("a folder was replaced")
	}
}
