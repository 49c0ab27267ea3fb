package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("SONOLENS_TEST_CHILD") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestAFailureIsOneLineInAnyLocale(t *testing.T) {
	for _, locale := range []string{"C", "C.UTF-8", "", "de_DE.UTF-8"} {
		program := exec.Command(os.Args[0], "segmnt")
		program.Env = []string{"SONOLENS_TEST_CHILD=1", "LC_ALL=" + locale}
		output, err := program.CombinedOutput()
		if err == nil || strings.Count(string(output), "\n") != 1 || !strings.Contains(string(output), "did you mean segment") {
			t.Errorf("in locale %q: %v, %q", locale, err, output)
		}
	}
}
