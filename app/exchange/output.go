package exchange

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// maskFolder matches the folders in which a study may look for the masks of scans nearby.
var maskFolder = regexp.MustCompile(`(?i)^(mask|label|gt)`)

// destination is an export's folder. It refuses a file that would change what the study's cases are or came with.
type destination struct {
	*output.Folder
	root    string
	notices *notices
	homes   map[string]bool        // folders that hold a scan or a mask of the study
	beside  map[place][]study.Case // by folder and stem
	below   map[place][]study.Case // by the folder above theirs
}

type place struct{ folder, stem string }

func newDestination(s *study.Study, folder *output.Folder, n *notices) *destination {
	o := &destination{
		Folder: folder, root: output.Resolved(s.Root), notices: n,
		homes: map[string]bool{}, beside: map[place][]study.Case{}, below: map[place][]study.Case{},
	}
	for _, c := range s.Cases {
		home, stem := output.Resolved(filepath.Dir(c.Path)), plainStem(c.Path)
		here, above := place{home, stem}, place{filepath.Dir(home), stem}
		o.beside[here], o.below[above] = append(o.beside[here], c), append(o.below[above], c)
		o.homes[home] = true
		for _, path := range c.MaskPaths {
			o.homes[output.Resolved(filepath.Dir(path))] = true
		}
	}
	return o
}

// plainStem is the name under which a study looks for a scan's masks.
func plainStem(path string) string {
	return strings.TrimSuffix(study.NameKey(scan.Stem(path)), nnUNetChannel)
}

func (o *destination) file(name string, write output.Content) error {
	return o.Write(name, output.DataSet, write)
}

// mask writes a mask of case c. The study may find it as the mask that came with c only if c has none.
func (o *destination) mask(c study.Case, stem, ending string, write func(io.Writer) error) error {
	path := o.Join(stem + ending)
	folder, key := output.Resolved(filepath.Dir(path)), plainStem(stem+".png")
	finders := [][]study.Case{o.beside[place{folder, key}]}
	if above := (place{filepath.Dir(folder), key}); maskFolder.MatchString(filepath.Base(folder)) {
		finders = append(finders, o.beside[above], o.below[above])
	}
	for _, cases := range finders {
		for _, finder := range cases {
			isOther := func(supplied string) bool { return !output.Same(supplied, path) }
			if finder.Path != c.Path || slices.ContainsFunc(c.MaskPaths, isOther) {
				return fmt.Errorf("%s would pass for a mask that came with %s; export to another folder", path, finder.Name)
			}
		}
	}
	return o.file(stem+ending, write)
}

// picture writes a file that a study would list as a scan.
func (o *destination) picture(name string, write func(io.Writer) error) error {
	path := o.Join(name)
	folder := output.Resolved(filepath.Dir(path))
	if o.homes[folder] {
		return fmt.Errorf("%s would be a copy of a scan among the study's own files; export to another folder", path)
	}
	if output.Within(o.root, folder) {
		o.notices.notice("%s is inside the study's folder: move it, or its pictures will be opened as cases", o.Path)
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
