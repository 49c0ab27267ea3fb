package exchange

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sonolens/inference"
)

func TestAgainstEachFormatsOwnReader(t *testing.T) {
	python := os.Getenv("SONOLENS_PEER_PYTHON")
	if python == "" {
		t.Skip("SONOLENS_PEER_PYTHON is not set")
	}
	program := filepath.Join(t.TempDir(), "sonolens")
	t.Setenv(inference.LibraryVariable, must(inference.LibraryPath()))
	for _, command := range [][]string{
		{"go", "build", "-tags", "headless", "-o", program, "sonolens"},
		{python, "../../scripts/peers/check_exchange.py", program, t.TempDir()},
	} {
		output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		t.Logf("%s", output)
		check(t, err)
	}
}
