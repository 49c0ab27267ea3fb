// Package study finds the cases in files and folders, with the masks and facts that came with them.
package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/viewer/scan"
)

// AnnotationFolder is the name of the folder, beside the scans, that holds Sonolens's own files.
const AnnotationFolder = "annotations.sonolens"

// Study is the cases that were opened together. It is not changed once made.
type Study struct {
	Root     string // the deepest folder that holds every case
	Cases    []Case
	Warnings []string // what was passed over, and why
}

// Case is one scan.
type Case struct {
	Path      string // absolute
	Name      string // Path from the study's root, with forward slashes
	MaskPaths []string

	// From a table or from folder names; empty where unknown. They are in lower case.
	Class, Split, Group string
	MMPerPixel          float64
}

// Open lists the scans in the given files and folders, in natural order. It reads no pixels.
func Open(paths ...string) (*Study, error) {
	s := &Study{}
	folders := newListing()
	for _, path := range paths {
		if err := s.add(path, folders); err != nil {
			if len(paths) == 1 {
				return nil, err
			}
			s.Warnings = append(s.Warnings, err.Error())
		}
	}
	if len(s.Cases) == 0 {
		return nil, errors.New(strings.Join(append([]string{"no scans in " + strings.Join(paths, ", ")}, s.Warnings...), "; "))
	}
	for i := range s.Cases {
		relative, _ := filepath.Rel(s.Root, s.Cases[i].Path) // Root holds every case
		s.Cases[i].Name = filepath.ToSlash(relative)
	}
	slices.SortFunc(s.Cases, func(a, b Case) int { return compareNatural(a.Name, b.Name) })
	s.Cases = slices.CompactFunc(s.Cases, func(a, b Case) bool { return a.Path == b.Path })
	s.describeFromFolders()
	if err := s.describeFromTables(folders); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Study) add(given string, folders *listing) error {
	path, err := filepath.Abs(given)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", given, pathErr.Err)
	}
	if info.IsDir() {
		s.widenRoot(path)
		s.walk(path, folders, map[string]bool{})
		return nil
	}
	s.widenRoot(filepath.Dir(path))
	s.Cases = append(s.Cases, Case{Path: path, MaskPaths: folders.masksOf(path)})
	return nil
}

func (s *Study) widenRoot(folder string) {
	if s.Root == "" {
		s.Root = folder
	}
	for {
		relative, err := filepath.Rel(s.Root, folder)
		if err != nil || filepath.IsLocal(relative) || s.Root == filepath.Dir(s.Root) {
			return
		}
		s.Root = filepath.Dir(s.Root)
	}
}

// walk follows links to folders too; visited stops a loop of them.
func (s *Study) walk(path string, folders *listing, visited map[string]bool) {
	target, _ := filepath.EvalSymlinks(path)
	if visited[target] {
		return
	}
	visited[target] = true
	here := folders.read(path)
	if here.err != nil {
		s.Warnings = append(s.Warnings, here.err.Error())
	}
	for _, name := range here.scans {
		file := filepath.Join(path, name)
		s.Cases = append(s.Cases, Case{Path: file, MaskPaths: folders.masksOf(file)})
	}
	for _, name := range here.orphans {
		s.Warnings = append(s.Warnings, filepath.Join(path, name)+": a mask without a scan")
	}
	for _, name := range here.folders {
		if !folders.holdsMasksOfSibling(filepath.Join(path, name)) {
			s.walk(filepath.Join(path, name), folders, visited)
		}
	}
}

// OutputStems gives each case a relative path, without extension, for files made from it.
// Cases that differ only in extension or letter case get distinct ones.
func (s *Study) OutputStems() []string {
	stems := make([]string, len(s.Cases))
	uses := map[string]int{}
	for i, c := range s.Cases {
		stems[i] = filepath.Join(filepath.Dir(filepath.FromSlash(c.Name)), scan.Stem(c.Path))
		uses[strings.ToLower(stems[i])]++
	}
	for i, c := range s.Cases {
		if uses[strings.ToLower(stems[i])] == 1 {
			continue
		}
		full := filepath.FromSlash(c.Name)
		stems[i] = full
		for n := 2; uses[strings.ToLower(stems[i])] > 0; n++ {
			stems[i] = fmt.Sprintf("%s-%d", full, n)
		}
		uses[strings.ToLower(stems[i])] = 2
	}
	return stems
}

// Sources returns a test for whether a path is one of the study's scans or masks, which are never written to.
func (s *Study) Sources() func(path string) bool {
	bySize := map[int64][]os.FileInfo{}
	for _, c := range s.Cases {
		for _, path := range append([]string{c.Path}, c.MaskPaths...) {
			if info, err := os.Stat(path); err == nil {
				bySize[info.Size()] = append(bySize[info.Size()], info)
			}
		}
	}
	return func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && slices.ContainsFunc(bySize[info.Size()], func(source os.FileInfo) bool { return os.SameFile(source, info) })
	}
}

// OpenFile is Open for a command that takes one scan and no folder.
func OpenFile(path string) (*Study, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name one scan", path)
	}
	return Open(path)
}

// Index returns the place of the case with a path, or −1.
func (s *Study) Index(path string) int {
	return slices.IndexFunc(s.Cases, func(c Case) bool { return c.Path == path })
}

// Without returns the study without the cases in one of its subfolders, such as that of an earlier run's output.
func (s *Study) Without(subfolder string) *Study {
	subfolder, err := filepath.Abs(subfolder)
	if err != nil || !strings.HasPrefix(subfolder, s.Root+string(filepath.Separator)) {
		return s
	}
	rest := *s
	rest.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool {
		return strings.HasPrefix(c.Path, subfolder+string(filepath.Separator))
	})
	return &rest
}
