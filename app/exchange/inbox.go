package exchange

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

const maxTextBytes = 1 << 30

// inbox is the folder that is being imported.
type inbox struct {
	notices
	ctx      context.Context
	dir      string
	names    []string        // of its files, from dir, with forward slashes
	scans    map[string]bool // the study's own
	problems []error
}

// openInbox lists a folder, or takes one file of it.
func openInbox(ctx context.Context, s *study.Study, dir string) (*inbox, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	in := &inbox{ctx: ctx, dir: dir, scans: map[string]bool{}}
	for _, c := range s.Cases {
		in.scans[output.Resolved(c.Path)] = true
	}
	if info.Mode().IsRegular() {
		in.dir, in.names = filepath.Dir(dir), []string{filepath.Base(dir)}
		if _, err := os.Stat(in.path(legendName)); err == nil {
			in.names = append(in.names, legendName)
		}
		return in, nil
	}
	return in, fs.WalkDir(os.DirFS(dir), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			in.fail(fmt.Errorf("%s: %w", dir, err))
			return ctx.Err()
		}
		hidden := name != "." && (strings.HasPrefix(found.Name(), ".") || found.Name() == study.AnnotationFolder || found.Name() == "__MACOSX")
		if hidden && found.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Stat(in.path(name)); !hidden && err == nil && info.Mode().IsRegular() {
			in.names = append(in.names, name)
		}
		return ctx.Err()
	})
}

func (in *inbox) fail(err error) { in.problems = append(in.problems, err) }

func (in *inbox) path(name string) string { return filepath.Join(in.dir, filepath.FromSlash(name)) }

func (in *inbox) endingIn(endings ...string) []string {
	return slices.DeleteFunc(slices.Clone(in.names), func(name string) bool {
		return !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
	})
}

// text gives the bytes as they are along with the error, if they are not UTF-8.
func (in *inbox) text(name string) ([]byte, error) {
	file, err := os.Open(in.path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxTextBytes {
		return nil, fmt.Errorf("%s is past the limit of %d GiB for a text file", in.path(name), maxTextBytes>>30)
	}
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	text, err := scan.DecodeText(content)
	if err != nil {
		return content, fmt.Errorf("%s: %w", in.path(name), err)
	}
	return text, nil
}

// numbers is a JSON list in which null is an error, not 0.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	if bytes.Contains(text, []byte("null")) || json.Unmarshal(text, (*[]float64)(n)) != nil {
		return fmt.Errorf("%.40q is not a list of numbers", text)
	}
	return nil
}

// readJSON reads a file that holds an object. It leaves into as it is for any other JSON.
func (in *inbox) readJSON(name string, into any) error {
	text, err := in.text(name)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		return fmt.Errorf("%s: line %d is not JSON: %w", in.path(name), line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return nil
		}
		return fmt.Errorf("%s: %q cannot be a JSON %s", in.path(name), mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.path(name), err)
	}
	return nil
}
