package exchange

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// maskFolder matches the folders in which a study may look for the masks of scans nearby.
var maskFolder = regexp.MustCompile(`(?i)^(mask|label|gt)`)

// destination is an export's folder. It refuses a file that would change what the study's cases are or came with.
type destination struct {
	dir      string
	root     string
	notices  *notices
	isSource func(path string) bool
	homes    map[string]bool        // folders that hold a scan or a mask of the study
	beside   map[place][]study.Case // by folder and stem
	below    map[place][]study.Case // by the folder above theirs
	written  sync.Map
}

type place struct{ folder, stem string }

func newDestination(s *study.Study, dir string, n *notices) (*destination, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	o := &destination{
		dir: dir, root: resolved(s.Root), notices: n, isSource: s.Sources(),
		homes: map[string]bool{}, beside: map[place][]study.Case{}, below: map[place][]study.Case{},
	}
	for _, c := range s.Cases {
		home, stem := resolved(filepath.Dir(c.Path)), plainStem(c.Path)
		here, above := place{home, stem}, place{filepath.Dir(home), stem}
		o.beside[here], o.below[above] = append(o.beside[here], c), append(o.below[above], c)
		o.homes[home] = true
		for _, path := range c.MaskPaths {
			o.homes[resolved(filepath.Dir(path))] = true
		}
	}
	return o, nil
}

// plainStem is the name under which a study looks for a scan's masks.
func plainStem(path string) string {
	return strings.TrimSuffix(strings.ToLower(scan.Stem(path)), nnUNetChannel)
}

// resolved gives one name to a folder that links give several. The folder need not exist.
func resolved(folder string) string {
	folder, _ = filepath.Abs(folder) // fails only without a working folder, and then so does every write
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		return target
	}
	if parent := filepath.Dir(folder); parent != folder {
		return filepath.Join(resolved(parent), filepath.Base(folder))
	}
	return folder
}

func (o *destination) file(name string, write func(io.Writer) error) error {
	path := filepath.Join(o.dir, name)
	if o.isSource(path) {
		return fmt.Errorf("%s came with the study and is never written to; export to another folder", path)
	}
	if _, taken := o.written.LoadOrStore(strings.ToLower(path), true); taken {
		return fmt.Errorf("%s would be the name of two cases' files; rename one of the scans", path)
	}
	return output.Write(path, write)
}

func (o *destination) wrote(name string) bool {
	_, ok := o.written.Load(strings.ToLower(filepath.Join(o.dir, name)))
	return ok
}

// mask writes a mask of case c. The study may find it as the mask that came with c only if c has none.
func (o *destination) mask(c study.Case, stem, ending string, write func(io.Writer) error) error {
	path := filepath.Join(o.dir, stem+ending)
	folder, key := resolved(filepath.Dir(path)), plainStem(stem+".png")
	finders := [][]study.Case{o.beside[place{folder, key}]}
	if above := (place{filepath.Dir(folder), key}); maskFolder.MatchString(filepath.Base(folder)) {
		finders = append(finders, o.beside[above], o.below[above])
	}
	for _, cases := range finders {
		for _, finder := range cases {
			if (finder.Path != c.Path || len(c.MaskPaths) > 0) && !o.isSource(path) {
				return fmt.Errorf("%s would pass for a mask that came with %s; export to another folder", path, finder.Name)
			}
		}
	}
	return o.file(stem+ending, write)
}

// picture writes a file that a study would list as a scan.
func (o *destination) picture(name string, write func(io.Writer) error) error {
	path := filepath.Join(o.dir, name)
	folder := resolved(filepath.Dir(path))
	if o.homes[folder] {
		return fmt.Errorf("%s would be a copy of a scan among the study's own files; export to another folder", path)
	}
	if relative, err := filepath.Rel(o.root, folder); err == nil && filepath.IsLocal(relative) {
		o.notices.notice("%s is inside the study's folder: move it, or its pictures will be opened as cases", o.dir)
	}
	o.notices.notice("the scanner's surround and the lettering that was found are gone from the pictures, but some text can be missed: look through them before sharing")
	return o.file(name, write)
}

func (o *destination) json(name string, content any) error {
	return o.file(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(content)
	})
}
