package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

// runJSON runs a command that must succeed and decodes what --json prints.
func runJSON(t *testing.T, args ...string) map[string]any {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := Run(append(args, "--json"), &stdout, &stderr); status != 0 {
		t.Fatalf("%q exited with %d: %s", args, status, &stderr)
	}
	var object map[string]any
	if err := json.Unmarshal(stdout.Bytes(), &object); err != nil {
		t.Fatalf("%q printed %q: %v", args, &stdout, err)
	}
	return object
}

// mustFail runs a command that must fail with one line that contains want.
func mustFail(t *testing.T, want string, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := Run(args, &stdout, &stderr)
	if message := stderr.String(); status == 0 || strings.Count(message, "\n") != 1 || !strings.Contains(message, want) {
		t.Errorf("%q exited with %d and %q, want one line with %q", args, status, message, want)
	}
}

func TestTheShellCompletesCommandsAndValues(t *testing.T) {
	for typed, want := range map[string]string{
		"segm": "segment", "translate --device c": "cpu", "segment --area w": "whole", "segment --model tissue-": "tissue-reverse",
		"export --format co": "coco", "review --verdict fal": "false-lesion", "--version": "--version",
	} {
		var stdout, stderr bytes.Buffer
		Run(append([]string{"__completeNoDesc"}, strings.Split(typed, " ")...), &stdout, &stderr)
		if first, _, _ := strings.Cut(stdout.String(), "\n"); first != want {
			t.Errorf("%q is completed with %q", typed, &stdout)
		}
	}
}

func TestUnknownWordsFail(t *testing.T) {
	mustFail(t, "unknown command", "synth", "nonsense")
	mustFail(t, "unknown flag", "--nonsense")
}

func TestEveryCommandHasAGroupAndAnExampleThatParses(t *testing.T) {
	for queue := newRootCommand().Commands(); len(queue) > 0; queue = queue[1:] {
		cmd := queue[0]
		queue = append(queue, cmd.Commands()...)
		if !cmd.Parent().HasParent() && cmd.GroupID == "" || !strings.HasPrefix(cmd.Example, "  "+cmd.CommandPath()) {
			t.Errorf("%s lacks a group or an example; see help.go", cmd.CommandPath())
			continue
		}
		first, _, _ := strings.Cut(cmd.Example, "\n")
		words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(first, -1)
		found, args, err := newRootCommand().Find(words[1:])
		if err == nil {
			err = cmp.Or(found.ParseFlags(args), found.ValidateArgs(found.Flags().Args()), found.ValidateRequiredFlags())
		}
		if err != nil {
			t.Errorf("%s: %v", first, err)
		}
	}
}
