package study

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sonolens/app/output"
)

// finder is a study in the making.
type finder struct {
	*Study
	*listing
	walked  []*folder
	derived map[string]string // why a scan is listed only where there are no others, by its path
	reasons map[string]Skipped
}

const ownMaskReason = "made by Sonolens, and so no reference; sonolens import takes it as your own mask"

// skip notes why a file is not used, unless it turns out to be.
func (f *finder) skip(path, reason string, notable bool) {
	f.reasons[path] = Skipped{path, reason, notable}
}

var errTwoDrives = errors.New("the scans of one study must be on one drive")

func (f *finder) add(given string) error {
	path, err := filepath.Abs(given)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", given, pathErr.Err)
	}
	// Windows finds a file in any letter case, but masks and annotations go by its own name.
	if spelling := output.Resolved(path); runtime.GOOS == "windows" && strings.EqualFold(spelling, path) {
		path = spelling
	}
	if f.Root != "" && !strings.EqualFold(filepath.VolumeName(f.Root), filepath.VolumeName(path)) {
		return fmt.Errorf("%s: %w", given, errTwoDrives)
	}
	if info.IsDir() {
		f.widenRoot(path)
		f.addFolder(path)
		return nil
	}
	f.widenRoot(filepath.Dir(path))
	f.addCase(f.read(filepath.Dir(path)), filepath.Base(path))
	return nil
}

func (f *finder) widenRoot(folder string) {
	f.Root = cmp.Or(f.Root, folder)
	for !output.Within(f.Root, folder) && f.Root != filepath.Dir(f.Root) {
		f.Root = filepath.Dir(f.Root)
	}
}

func (f *finder) addCase(home *folder, name string) {
	f.Cases = append(f.Cases, Case{Path: home.join(name), MaskPaths: f.pair(home.path).masks[name]})
}

// visit is a folder as a walk finds it.
type visit struct {
	*folder
	role role
	// besideScans is set below a folder named for masks alone that lies beside scans, or a folder named for them.
	besideScans bool
	exported    bool
}

// walk follows links to folders too; visited stops a loop of them.
func (f *finder) walk(here visit, visited map[string]bool) []visit {
	target := output.Resolved(here.path)
	if visited[target] {
		return nil
	}
	visited[target] = true
	visits := []visit{here}
	hasScans := slices.ContainsFunc(here.pictures, func(name string) bool { return here.marks[name] != output.Result }) ||
		slices.ContainsFunc(here.folders, func(name string) bool { return f.parse(name).role == imageRole })
	for _, name := range here.folders {
		below, parsed := here, f.parse(name)
		below.folder = f.read(here.join(name))
		if parsed.role != noRole {
			below.role, below.besideScans = parsed.role, parsed.role == maskRole && parsed.isStructure() && hasScans
		}
		below.exported = here.exported || output.IsExport(below.path)
		visits = append(visits, f.walk(below, visited)...)
	}
	return visits
}

func (f *finder) addFolder(path string) {
	visits := f.walk(visit{folder: f.read(path)}, map[string]bool{})
	// A folder named for masks holds scans after all, unless other scans lay claim to it.
	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Compare(a.role/maskRole, b.role/maskRole) })
	ofMasks, passedOver := map[string]bool{}, map[string]string{}
	for _, v := range visits {
		f.walked = append(f.walked, v.folder)
		holdsMasks := v.besideScans || ofMasks[v.path]
		if f.explain(v.folder, holdsMasks); holdsMasks {
			continue
		}
		p := f.pair(v.path)
		for _, place := range p.maskFolders {
			ofMasks[place] = true
		}
		maps.Copy(passedOver, p.passedOver)
		for _, name := range p.scans {
			f.addCase(v.folder, name)
			if mark := v.marks[name]; !canBeReference(mark) {
				f.derived[v.join(name)] = f.reasons[v.join(name)].Reason
			} else if v.exported && mark == output.DataSet {
				f.derived[v.join(name)] = "part of an export, which opens as a study of its own"
			}
		}
	}
	for path, reason := range passedOver {
		f.skip(path, reason, true)
	}
}

// explain gives every file of a folder the reason that holds if it becomes neither a scan nor a mask.
func (f *finder) explain(here *folder, holdsMasks bool) {
	if here.err != nil {
		f.skip(here.path, "a folder that cannot be read: "+errors.Unwrap(here.err).Error(), true)
	}
	for _, name := range here.pictures {
		switch mark := here.marks[name]; {
		case canBeReference(mark):
			f.skip(here.join(name), "a mask without a scan", true)
		case holdsMasks || maskKeys(name) != nil:
			f.skip(here.join(name), ownMaskReason, true)
		default:
			f.skip(here.join(name), fmt.Sprintf("a %s made by Sonolens, and no scan", mark), mark == output.Copy)
		}
	}
	for _, name := range here.others {
		if slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(name))) {
			f.skip(here.join(name), "a spreadsheet, which is read only if saved as CSV", true)
		} else {
			f.skip(here.join(name), "neither a picture nor a table", false)
		}
	}
}

// dropDerived keeps Sonolens's own pictures only in a study that has no others, which the user must then have meant.
func (f *finder) dropDerived() {
	isDerived := func(c Case) bool { return f.derived[c.Path] != "" }
	if !slices.ContainsFunc(f.Cases, func(c Case) bool { return !isDerived(c) }) {
		return
	}
	for _, c := range f.Cases {
		if reason := f.derived[c.Path]; reason != "" && reason != f.reasons[c.Path].Reason {
			for _, path := range append([]string{c.Path}, c.MaskPaths...) {
				f.skip(path, reason, true)
			}
		}
	}
	f.Cases = slices.DeleteFunc(f.Cases, isDerived)
}

// listSkipped lists the files that were not used, and warns once of each notable reason.
func (f *finder) listSkipped() {
	for _, c := range f.Cases {
		delete(f.reasons, c.Path)
		for _, path := range c.MaskPaths {
			delete(f.reasons, path)
		}
	}
	f.Skipped = slices.SortedFunc(maps.Values(f.reasons), func(a, b Skipped) int { return compareNatural(a.Path, b.Path) })
	counts := map[string]int{}
	for _, skipped := range f.Skipped {
		counts[skipped.Reason]++
	}
	for _, skipped := range f.Skipped {
		if count := counts[skipped.Reason]; skipped.notable && count == 1 {
			f.warn("%s: %s", skipped.Path, skipped.Reason)
		} else if skipped.notable && count > 1 {
			f.warn("%s and %d more files, which sonolens study lists: %s", skipped.Path, count-1, skipped.Reason)
			counts[skipped.Reason] = 0
		}
	}
}

func (f *finder) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}
