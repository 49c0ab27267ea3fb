package study

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/batch"
	"sonolens/app/output"
)

// Annotations are the folders of a case's annotations: beside the scan, and among the user's own files.
// An empty path stands for the usual folder, which is named after the scan.
type Annotations struct {
	Beside, Spare string
	// OfAnother holds annotations under the scan's name that were made on a picture that is now nowhere in the study.
	OfAnother string
}

// storedFolder is one scan's folder of annotations.
type storedFolder struct {
	path  string
	scan  string // the path that it is named after
	id    identity
	owner *Case
}

// secondName ends the name of a folder whose usual one was taken.
var secondName = regexp.MustCompile(`~\d+$`)

// findAnnotations gives each case the annotations that were made on its picture, under whatever name.
func (f *finder) findAnnotations() {
	homes := map[string]bool{}
	for _, c := range f.Cases {
		homes[filepath.Dir(c.Path)] = true
	}
	for _, walked := range f.walked {
		homes[walked.path] = true
	}
	beside := func(home string) string { return filepath.Join(home, AnnotationFolder) }
	f.settle(slices.Sorted(maps.Keys(homes)), beside, func(c *Case) *string { return &c.Annotations.Beside })
	f.settle(slices.Sorted(maps.Keys(homes)), SpareFolder, func(c *Case) *string { return &c.Annotations.Spare })
}

// settle does so in one of the two places, which base gives for each folder of scans.
func (f *finder) settle(homes []string, base func(home string) string, folderOf func(*Case) *string) {
	var stored []*storedFolder
	byPath, bases := map[string]*storedFolder{}, map[string]string{}
	for _, home := range homes {
		bases[home] = base(home)
		entries, _ := os.ReadDir(bases[home]) // most have none
		for _, entry := range entries {
			if entry.IsDir() {
				s := &storedFolder{path: filepath.Join(bases[home], entry.Name()), scan: filepath.Join(home, secondName.ReplaceAllString(entry.Name(), ""))}
				stored, byPath[s.path] = append(stored, s), s
			}
		}
	}
	if len(stored) == 0 {
		return
	}
	usual := func(c *Case) string { return filepath.Join(bases[filepath.Dir(c.Path)], filepath.Base(c.Path)) }
	batch.ForEach(context.Background(), len(f.Cases), nil, func(i int) error {
		if own := byPath[usual(&f.Cases[i])]; own != nil {
			own.id = readIdentity(own.path)
			own.offer(&f.Cases[i])
		}
		return nil
	})
	var wanting []*Case
	for i := range f.Cases {
		if own := byPath[usual(&f.Cases[i])]; own == nil || own.owner == nil {
			wanting = append(wanting, &f.Cases[i])
		}
	}
	strays := slices.DeleteFunc(stored, func(s *storedFolder) bool { return s.owner != nil })
	moveHome(matchStrays(strays, wanting), usual)
	for _, s := range strays {
		if s.owner != nil {
			*folderOf(s.owner) = s.path
		} else if len(f.walked) > 0 && !exists(s.scan) {
			f.skip(s.path, "the annotations of a scan that is not here", true)
		}
	}
	for _, c := range wanting {
		if *folderOf(c) != "" || !exists(usual(c)) {
			continue
		}
		for n := 2; *folderOf(c) == "" || exists(*folderOf(c)); n++ {
			*folderOf(c) = fmt.Sprintf("%s~%d", usual(c), n)
		}
		if old := byPath[usual(c)]; old != nil && old.owner == nil && !f.hasOwnerBeside(old) {
			c.Annotations.OfAnother = old.path
			f.warn("%s was changed or replaced after it was annotated, so those annotations are not used; %s", c.Path, c.Annotations.Remedy())
		}
	}
}

// hasOwnerBeside looks among the scans that were not opened, as when one file is.
func (f *finder) hasOwnerBeside(s *storedFolder) bool {
	home := f.read(filepath.Dir(s.scan))
	return slices.ContainsFunc(home.pictures, func(name string) bool {
		info, err := os.Stat(home.join(name))
		if err != nil || info.Size() != s.id.Bytes || glance(home.join(name)).sample != s.id.sample {
			return false
		}
		_, fits := s.id.fits(home.join(name))
		return fits
	})
}

// Remedy says how to settle what OfAnother is.
func (a Annotations) Remedy() string {
	return fmt.Sprintf("if it is the same scan, delete %s, and otherwise move that folder away", filepath.Join(a.OfAnother, identityFile))
}

// offer makes a case the owner if it shows the picture, and then notes how to know it quickly.
func (s *storedFolder) offer(c *Case) bool {
	id, fits := s.id.fits(c.Path)
	if fits {
		if s.owner = c; id != s.id && isWritable(s.path) {
			_ = output.WriteJSON(filepath.Join(s.path, identityFile), id) // else the next opening takes longer
		}
	}
	return fits
}

// matchStrays finds the scans that were renamed, moved or saved in another format, and returns their folders.
func matchStrays(strays []*storedFolder, wanting []*Case) (matched []*storedFolder) {
	if len(wanting) == 0 {
		return nil
	}
	sizes := map[int64]bool{}
	for _, s := range strays {
		if s.id = readIdentity(s.path); s.id.Version > 0 {
			sizes[s.id.Bytes] = true
		}
	}
	if len(sizes) == 0 {
		return nil
	}
	withoutExtension := func(path string) string { return strings.TrimSuffix(path, extension(path)) }
	bySample, byStem, served := map[sample][]*Case{}, map[string][]*Case{}, map[*Case]bool{}
	for _, c := range wanting {
		byStem[withoutExtension(c.Path)] = append(byStem[withoutExtension(c.Path)], c)
		if info, err := os.Stat(c.Path); err == nil && sizes[info.Size()] || isDetached(c.Path) && sizes[0] {
			found := glance(c.Path).sample
			bySample[found] = append(bySample[found], c)
		}
	}
	for _, s := range strays {
		candidates := slices.Concat(byStem[withoutExtension(s.scan)], bySample[s.id.sample])
		if s.id.Version != identityVersion || len(candidates) == 0 {
			continue
		}
		// The scan that it is named after may only be outside the study, as when one file is opened.
		if _, atHome := s.id.fits(s.scan); atHome {
			candidates = slices.DeleteFunc(candidates, func(c *Case) bool { return c.Path != s.scan })
		}
		if slices.ContainsFunc(candidates, func(c *Case) bool { return !served[c] && s.offer(c) }) {
			matched, served[s.owner] = append(matched, s), true
		}
	}
	return matched
}

// moveHome renames folders after their scans where it can, so that they are also found when one scan is opened alone.
func moveHome(folders []*storedFolder, usual func(*Case) string) {
	for moved := true; moved; {
		moved = false
		for _, s := range folders {
			home := usual(s.owner)
			if !exists(home) && isWritable(filepath.Dir(s.path)) && os.MkdirAll(filepath.Dir(home), 0o777) == nil {
				_ = os.Rename(s.path, home) // it serves where it is, too
			}
			if s.path != home && !exists(s.path) && exists(home) { // another process may have moved it
				s.path, moved = home, true
			}
		}
	}
}
