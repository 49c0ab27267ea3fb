// Package sharedtest gives tests the real data sets, which are kept beside the repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path returns name's place under ../shared/data. If it is not there the test
// is skipped, or fails when SONOLENS_REQUIRE_DATA is set.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("SONOLENS_REQUIRE_DATA") != "" {
			tb.Fatalf("real data is required: %v", err)
		}
		tb.Skipf("no real data at ../shared/data/%s", name)
	}
	return path
}
