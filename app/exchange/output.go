package exchange

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// destination is an export's folder. It refuses a file that would change what the study's cases are or came with.
type destination struct {
	*output.Folder
	notices *notices
	homes   map[string]bool // folders that hold a scan or a mask of the study
	seekers func(maskPath string) []*study.Case
}

func newDestination(s *study.Study, folder *output.Folder, n *notices) *destination {
	o := &destination{Folder: folder, notices: n, homes: map[string]bool{}}
	homes, places := map[string]bool{}, map[string]bool{folder.Join("labelsTr"): true, folder.Join("labelsTs"): true}
	for _, c := range s.Cases {
		places[folder.Join(filepath.Dir(c.Alias))] = true
		for _, path := range append([]string{c.Path}, c.MaskPaths...) {
			homes[filepath.Dir(path)] = true
		}
	}
	for home := range homes {
		o.homes[output.Resolved(home)] = true
	}
	o.seekers = s.MaskSeekers(slices.Collect(maps.Keys(places))...)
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
	isOther := func(supplied string) bool { return !output.Same(supplied, path) }
	for _, seeker := range o.seekers(path) {
		if seeker.Path != c.Path || slices.ContainsFunc(c.MaskPaths, isOther) {
			return fmt.Errorf("%s would pass for a mask that came with %s; export to another folder", path, seeker.Name)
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
	o.notices.notice("the scanner's frame and the burned-in text that was found are gone from the images, but some text can be missed: look through them before sharing")
	return o.file(name, write)
}

func (o *destination) json(name string, content any) error {
	return o.file(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(content)
	})
}
