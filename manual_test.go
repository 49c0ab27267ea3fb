package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/cli"
)

// A page is a Markdown file of the manual, or a model's card.
type page struct {
	path   string
	prose  string
	script []string // the lines of blocks fenced as sh, which the test runs
	shown  []string // the lines of other blocks of code
}

func readPage(t *testing.T, path string) page {
	content, err := os.ReadFile(path)
	apptest.Check(t, err)
	p, fence := page{path: path}, ""
	for line := range strings.Lines(regexp.MustCompile(` *\\\n *`).ReplaceAllString(string(content), " ")) {
		code := strings.TrimSpace(line)
		switch {
		case fence != "" && code == "```":
			fence = ""
		case strings.HasPrefix(code, "```"):
			fence = code
		case fence == "```text":
		case fence == "```sh":
			p.script = append(p.script, code)
		case fence != "" || strings.HasPrefix(line, "    "):
			code, _, _ = strings.Cut(code, " # ")
			p.shown = append(p.shown, code)
		default:
			p.prose += line
		}
	}
	return p
}

func readPages(t *testing.T) (pages []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "assets/*/*.md"} {
		paths, err := filepath.Glob(pattern)
		apptest.Check(t, err)
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

// captures lists the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// oneLine is the page's prose without its line breaks.
func (p page) oneLine() string { return strings.Join(strings.Fields(p.prose), " ") }

func TestTheManualsCommandsRun(t *testing.T) {
	program, err := os.Executable()
	apptest.Check(t, err)
	bin := t.TempDir()
	apptest.Check(t, os.Symlink(program, filepath.Join(bin, "sonolens")))
	for _, p := range readPages(t) {
		guide := p.path == "README.md" || p.path == "docs/research.md" || strings.HasPrefix(p.path, "docs/guide-")
		if guide && (len(p.script) == 0 || strings.Contains(strings.Join(p.shown, "\n"), "sonolens ")) {
			t.Errorf("%s must have its commands in blocks fenced as sh, so that they are run", p.path)
		}
		if len(p.script) == 0 || strings.HasPrefix(p.path, "assets/") { // a card's recipe needs its data sets
			continue
		}
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			folder, home := t.TempDir(), t.TempDir()
			for _, line := range p.script {
				shell := exec.Command("sh", "-c", line)
				shell.Dir = folder
				shell.Env = append(os.Environ(), "SONOLENS_TEST_CHILD=1", "SONOLENS_HOME="+home, "DISPLAY=", "PATH="+bin+":"+os.Getenv("PATH"))
				output, err := shell.CombinedOutput()
				// A command that opens the window gets as far as asking for one. The tests of ui take it from there.
				if err != nil && !regexp.MustCompile(`no display for the window|this build has no window`).Match(output) {
					t.Fatalf("%s: %v\n%s", line, err, output)
				}
			}
		})
	}
}

// commandTree gives the flags of each command by its words, such as "train cut". The window's are under "".
type commandTree map[string][]string

// add reads a command, and those below it, from their help.
func (tree commandTree) add(name string) {
	var help strings.Builder
	cli.Run(append(strings.Fields(name), "--help"), &help, io.Discard)
	tree[name] = slices.Concat(captures(`(?m)^ +(?:-\w, )?(--[\w-]+)`, help.String()), captures(`(?m)^ +(-\w),`, help.String()))
	for _, sub := range captures(`(?m)^  ([a-z][\w-]*) +[A-Z]`, help.String()) {
		if sub != "sonolens" {
			tree.add(strings.TrimSpace(name + " " + sub))
		}
	}
}

func (tree commandTree) has(name string) bool { return tree[name] != nil }

func (tree commandTree) holdsOthers(name string) bool {
	for other := range tree {
		if name == "" || strings.HasPrefix(other, name+" ") {
			return true
		}
	}
	return false
}

// unknown lists the commands and flags among a command line's arguments that the program lacks.
func (tree commandTree) unknown(arguments string) (words []string) {
	name, rest := "", strings.Fields(arguments)
	for len(rest) > 0 && tree.has(strings.TrimSpace(name+" "+rest[0])) {
		name, rest = strings.TrimSpace(name+" "+rest[0]), rest[1:]
	}
	// The manual writes a folder for the window as scans/, so a bare word is meant for a command.
	if len(rest) > 0 && tree.holdsOthers(name) && regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(rest[0]) {
		words = append(words, rest[0])
	}
	for _, flag := range captures(`[ \[(](--?[a-z][\w-]*)`, " "+strings.Join(rest, " ")) {
		if !slices.Contains(tree[name], flag) {
			words = append(words, flag)
		}
	}
	return words
}

func newCommandTree() commandTree {
	tree := commandTree{}
	tree.add("")
	return tree
}

func TestTheManualsCheckNoticesUnknownWords(t *testing.T) {
	tree := newCommandTree()
	for arguments, want := range map[string]string{
		"scans/ --device cpu": "", "train cut a --augment=false [-o RUN]": "", "segmnt a.png": "segmnt", "synth nothing": "nothing", "info a --seed 1 -o b": "--seed -o",
	} {
		if got := strings.Join(tree.unknown(arguments), " "); got != want {
			t.Errorf("%s: %q is unknown, not %q", arguments, got, want)
		}
	}
}

func TestTheManualShowsOnlyCommandsAndFlagsThatExist(t *testing.T) {
	tree := newCommandTree()
	var anyFlag []string
	for _, flags := range tree {
		anyFlag = append(anyFlag, flags...)
	}
	makefile, err := os.ReadFile("Makefile")
	apptest.Check(t, err)
	targets := captures(`(?m)^([\w-]+):`, string(makefile))
	for _, p := range readPages(t) {
		lines := slices.Concat(p.script, p.shown)
		for _, span := range captures("`([^`]+)`", p.oneLine()) {
			// In a sentence, a command may stand without the program's name, and a flag without its command.
			if first, _, _ := strings.Cut(span, " "); tree.has(first) && strings.Contains(span, " -") {
				span = "sonolens " + span
			}
			lines = append(lines, span)
			for _, flag := range captures(`^(--[a-z][\w-]*)`, span) {
				if !slices.Contains(anyFlag, flag) {
					t.Errorf("%s: no command has %s; write another program's flag after that program's name", p.path, flag)
				}
			}
		}
		for _, line := range lines {
			for _, arguments := range captures(`(?:^|[ "'(]|bin/|\./)sonolens(?:-headless|\.exe)? (.*?)(?:  | [|#>] |[;&']|$)`, line) {
				if words := tree.unknown(arguments); len(words) > 0 {
					t.Errorf("%s: %s: there is no %v", p.path, line, words)
				}
			}
			for _, target := range captures(`(?:^|&& )make ([a-z][\w-]*)`, line) {
				if !slices.Contains(targets, target) {
					t.Errorf("%s: the Makefile has no target %s", p.path, target)
				}
			}
		}
	}
}

func TestTheManualsMenuItemsExist(t *testing.T) {
	paths, err := filepath.Glob("ui/*.go")
	apptest.Check(t, err)
	var source string
	for _, path := range paths {
		content, err := os.ReadFile(path)
		apptest.Check(t, err)
		source += string(content)
	}
	for _, p := range readPages(t) {
		for _, item := range captures(`\*\*\w+ › ([^*]+)\*\*`, p.oneLine()) {
			if !strings.Contains(source, `"`+item) {
				t.Errorf("%s: no menu has the item %q", p.path, item)
			}
		}
	}
}

// anchors are those that GitHub gives to the page's headings.
func (p page) anchors() (anchors []string) {
	for _, heading := range captures(`(?m)^#+ (.*)`, p.prose) {
		heading = regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), "")
		anchors = append(anchors, strings.ReplaceAll(heading, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhereAndItsIndexIsWhole(t *testing.T) {
	indexed := map[string]bool{"docs/README.md": true}
	for _, p := range readPages(t) {
		for _, link := range captures(`\]\(([^):]+)\)`, p.prose) {
			file, anchor, _ := strings.Cut(link, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			indexed[path] = indexed[path] || p.path == "docs/README.md"
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(readPage(t, path).anchors(), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, path, anchor)
			}
		}
	}
	for _, p := range readPages(t) {
		if filepath.Dir(p.path) == "docs" && !indexed[p.path] {
			t.Errorf("docs/README.md does not list %s", p.path)
		}
	}
}
