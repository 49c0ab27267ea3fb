package exchange

import (
	"cmp"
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

// matcher finds the case that an entry is for. Names match in any letter case and Unicode form.
type matcher struct {
	cases    []study.Case
	dirName  string
	exported map[string]int          // by the names that an export gives
	byBase   map[string][]int        // by file name, with and without extension
	folders  map[string]bool         // the names of the study's own
	byWords  map[string][]int        // by the words of their stems
	byUID    func() map[string][]int // by their own and that of their frame of reference
}

func newMatcher(s *study.Study, format Format, dir string) *matcher {
	m := &matcher{
		cases: s.Cases, dirName: study.NameKey(filepath.Base(output.Resolved(dir))),
		exported: map[string]int{}, byBase: map[string][]int{}, folders: map[string]bool{}, byWords: map[string][]int{},
	}
	for _, stems := range [][]string{s.WithRealNames().OutputStems(), s.OutputStems()} {
		if format == NNUNet {
			stems = nnUNetIdentifiers(stems)
		}
		for i, stem := range stems {
			m.exported[study.NameKey(filepath.ToSlash(stem))] = i
		}
	}
	for i, c := range s.Cases {
		for _, base := range slices.Compact(slices.Sorted(slices.Values([]string{
			study.NameKey(path.Base(c.Name)), study.NameKey(scan.Stem(c.Path)), plainStem(c.Path), study.NameKey(path.Base(c.Alias)), study.NameKey(scan.Stem(c.Alias)),
		}))) {
			m.byBase[base] = append(m.byBase[base], i)
		}
		for _, words := range slices.Compact([]string{wordsOf(scan.Stem(c.Path)), wordsOf(scan.Stem(c.Alias))}) {
			m.byWords[words] = append(m.byWords[words], i)
		}
		for _, folder := range append(foldersOf(c.Name), foldersOf(c.Alias)...) {
			m.folders[folder] = true
		}
	}
	m.byUID = sync.OnceValue(func() map[string][]int {
		instances := map[string][]int{}
		for i, c := range s.Cases {
			names := scan.NamesOf(c.Path)
			for _, uid := range []string{names.Instance, names.FrameOfReference} {
				instances[uid] = append(instances[uid], i)
			}
		}
		delete(instances, "")
		return instances
	})
	return m
}

func foldersOf(name string) []string {
	folders := strings.Split(study.NameKey(filepath.ToSlash(name)), "/")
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
	if uid := cmp.Or(e.dicom.Instance, e.dicom.FrameOfReference); uid != "" {
		if twins = m.byUID()[uid]; len(twins) == 1 {
			return twins[0], noFrame, nil
		}
	}
	for _, way := range []struct {
		find  func(name string) []int
		names []string
	}{{m.asExported, e.names}, {m.byFolders, e.names}, {m.withSameWords, beforeUpload(e.names)}} {
		for _, name := range way.names {
			name, firstFrame = study.NameKey(name), noFrame
			found := way.find(name)
			if parts := frameEnding.FindStringSubmatch(name); found == nil && parts != nil {
				found = way.find(parts[1])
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

// Roboflow makes scan.png into scan_png.rf.HASH.jpg, and Label Studio into HASH-scan.png.
var (
	roboflowName    = regexp.MustCompile(`(?i)^(.+?)(?:_(?:png|jpe?g|bmp|tiff?|webp))?\.rf\.[0-9a-z]{16,}$`)
	labelStudioName = regexp.MustCompile(`(?i)^[0-9a-f]{8}(?:-|__)(.+)$`)
	notInWord       = regexp.MustCompile(`[^\p{L}\p{N}]+`)
)

// beforeUpload gives the stems that those names had before such a service renamed them.
func beforeUpload(names []string) (stems []string) {
	for _, name := range names {
		for _, renaming := range []*regexp.Regexp{roboflowName, labelStudioName} {
			if parts := renaming.FindStringSubmatch(path.Base(name)); parts != nil {
				stems = append(stems, parts[1])
			}
		}
	}
	return stems
}

// wordsOf leaves out spaces and punctuation, which those services change.
func wordsOf(stem string) string {
	return strings.TrimSpace(notInWord.ReplaceAllString(study.NameKey(stem), " "))
}

func (m *matcher) withSameWords(stem string) []int { return m.byWords[wordsOf(stem)] }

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
