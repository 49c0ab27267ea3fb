package exchange

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

var frameEnding = regexp.MustCompile(`^(.+)_frame(\d{1,6})$`)

// matcher finds the case that an entry is for. Names match in any letter case.
type matcher struct {
	cases     []study.Case
	dirName   string
	exported  map[string]int   // by the names that an export gives
	byBase    map[string][]int // by file name, with and without extension
	folders   map[string]bool  // the names of the study's own
	instances func() map[string][]int
}

func newMatcher(s *study.Study, format Format, dir string) *matcher {
	m := &matcher{
		cases: s.Cases, dirName: strings.ToLower(filepath.Base(output.Resolved(dir))),
		exported: map[string]int{}, byBase: map[string][]int{}, folders: map[string]bool{},
	}
	for _, stems := range [][]string{s.WithRealNames().OutputStems(), s.OutputStems()} {
		if format == NNUNet {
			stems = nnUNetIdentifiers(stems)
		}
		for i, stem := range stems {
			m.exported[strings.ToLower(filepath.ToSlash(stem))] = i
		}
	}
	for i, c := range s.Cases {
		for _, base := range slices.Compact(slices.Sorted(slices.Values([]string{
			strings.ToLower(path.Base(c.Name)), strings.ToLower(scan.Stem(c.Path)), plainStem(c.Path), strings.ToLower(path.Base(c.Alias)), strings.ToLower(scan.Stem(c.Alias)),
		}))) {
			m.byBase[base] = append(m.byBase[base], i)
		}
		for _, folder := range append(foldersOf(c.Name), foldersOf(c.Alias)...) {
			m.folders[folder] = true
		}
	}
	m.instances = sync.OnceValue(func() map[string][]int {
		instances := map[string][]int{}
		for i, c := range s.Cases {
			if uid := scan.InstanceUID(c.Path); uid != "" {
				instances[uid] = append(instances[uid], i)
			}
		}
		return instances
	})
	return m
}

func foldersOf(name string) []string {
	folders := strings.Split(strings.ToLower(filepath.ToSlash(name)), "/")
	return folders[:len(folders)-1]
}

func withoutExtension(name string) string { return path.Join(path.Dir(name), scan.Stem(name)) }

// pictureNames is what a scan may be called whose picture a JSON file names.
func pictureNames(file string) []string {
	file = path.Clean(strings.ReplaceAll(strings.TrimSpace(file), `\`, "/"))
	return []string{file, strings.TrimSuffix(file, path.Ext(file))}
}

// match returns the index of an entry's case, and the frame that its name gives.
func (m *matcher) match(e entry) (index, firstFrame int, err error) {
	var twins []int
	if e.instance != "" {
		if twins = m.instances()[e.instance]; len(twins) == 1 {
			return twins[0], noFrame, nil
		}
	}
	for _, find := range []func(name string) []int{m.asExported, m.byFolders} {
		for _, name := range e.names {
			name, firstFrame = strings.ToLower(name), noFrame
			found := find(name)
			if parts := frameEnding.FindStringSubmatch(name); found == nil && parts != nil {
				found = find(parts[1])
				firstFrame, _ = strconv.Atoi(parts[2]) // the pattern lets in only digits
			}
			if len(found) == 1 {
				return found[0], firstFrame, nil
			} else if len(found) > 1 {
				return 0, 0, m.ambiguous(e, found)
			}
		}
	}
	if len(twins) > 1 {
		return 0, 0, m.ambiguous(e, twins)
	}
	return 0, 0, fmt.Errorf("%s matches no case of the study", e.source)
}

func (m *matcher) ambiguous(e entry, cases []int) error {
	return fmt.Errorf("%s could be for %s or %s; name it after one, with its folder and extension", e.source, m.cases[cases[0]].Name, m.cases[cases[1]].Name)
}

func (m *matcher) asExported(name string) []int {
	if index, ok := m.exported[name]; ok {
		return []int{index}
	}
	return nil
}

// byFolders returns the cases with name's last part that share most of its folders.
// A file under another of the study's folders, such as another class, is for none of them.
func (m *matcher) byFolders(name string) []int {
	given := foldersOf(m.dirName + "/" + name)
	var best []int
	bestShared := 0
	for _, index := range m.byBase[path.Base(name)] {
		own, shared := append(foldersOf(m.cases[index].Path), foldersOf(m.cases[index].Alias)...), 0
		for _, folder := range given {
			if slices.Contains(own, folder) {
				shared++
			} else if m.folders[folder] {
				shared = -1
				break
			}
		}
		if shared > bestShared {
			best, bestShared = nil, shared
		}
		if shared == bestShared {
			best = append(best, index)
		}
	}
	return best
}
