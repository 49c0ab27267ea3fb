package scan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"sonolens/viewer/scan/dicom"
)

// A key first reads this many masks, spread over the study, or as many as it takes to reach this many pixels.
const sampledMasks, sampledPixels = 32, 32 << 20

// Key gives each grey, colour and name in a study's masks one label, whichever file it is in. It reads a sample of the
// masks when it is first needed, and all of them only on meeting a value that the sample lacks. Goroutines may share it.
type Key struct {
	// Ignore is a label's number that the study uses for "ignore", or 0. It is set before the key is used.
	Ignore int

	paths func() []string

	using      sync.Mutex
	own        map[string]bool // the study's masks
	unread     []string
	ids        map[identity]int
	background map[int]bool
	numbers    map[int]bool    // those that files have as such
	strangers  map[string]*Key // by path; nil in a key that is itself for strangers

	naming sync.Mutex // apart from using, so that asking for names never waits for files
	labels []Label

	metIgnored atomic.Bool
}

type identity struct {
	shade int
	name  string
}

func (v value) identity() identity {
	return identity{v.shade, strings.ToLower(norm.NFC.String(v.name))}
}

// NewKey takes a function that lists the study's mask files in a fixed order. It is called at most once.
func NewKey(paths func() []string) *Key { return &Key{paths: paths, strangers: map[string]*Key{}} }

// Labels lists the names that have been met so far.
func (k *Key) Labels() []Label {
	if k == nil {
		return nil
	}
	k.naming.Lock()
	defer k.naming.Unlock()
	return slices.Clone(k.labels)
}

// MetIgnored reports whether a mask that has been read marks any pixels as "ignore".
func (k *Key) MetIgnored() bool { return k != nil && k.metIgnored.Load() }

// Survey reads all the masks, so that Labels is complete.
func (k *Key) Survey() {
	if k == nil {
		return
	}
	k.using.Lock()
	defer k.using.Unlock()
	k.readSample()
	k.readRest()
}

// number gives the label of each of a file's values, which is negative for background, and the names that they have.
func (k *Key) number(path string, u usage) (ids []int, labels []Label, err error) {
	if k == nil {
		k = &Key{paths: func() []string { return nil }}
		k.readSample()
		k.learn([]usage{u})
	}
	k.using.Lock()
	defer k.using.Unlock()
	if slices.ContainsFunc(u.values, func(v value) bool { return !v.isNumber() }) {
		k.readSample()
	}
	ids, known := k.lookUp(u)
	if !known {
		k.readRest()
		ids, known = k.lookUp(u)
	}
	// A prediction of 255 on 0 is no "ignore", whatever 255 is in the study's own masks.
	isMisread := k.numbers[ignored] && slices.ContainsFunc(u.values, func(v value) bool { return v.shade == void })
	if (!known || isMisread) && k.strangers != nil && !k.own[path] {
		if k.strangers[path] == nil {
			k.expect(append(Alike(path, ""), path))
		}
		return k.strangers[path].number(path, u)
	} else if !known {
		k.learn([]usage{u}) // the file has changed since it was read
		if ids, known = k.lookUp(u); !known {
			return nil, nil, fmt.Errorf("its values are past the limit of %d labels in a study", math.MaxUint8)
		}
	}
	return ids, slices.DeleteFunc(k.Labels(), func(label Label) bool { return !slices.Contains(ids, label.ID) }), nil
}

// Expect names masks that belong together but not to the study, such as predictions. Where they have values that
// the study lacks, they are numbered among themselves. Any other such mask is numbered with those in its folder.
func (k *Key) Expect(paths []string) {
	if k == nil {
		return
	}
	k.using.Lock()
	defer k.using.Unlock()
	k.expect(paths)
}

func (k *Key) expect(paths []string) {
	theirs := &Key{paths: func() []string { return paths }}
	for _, path := range paths {
		k.strangers[path] = theirs
	}
}

// Alike lists the files in a mask's folder that are named as it is, but for their scans' own names.
func Alike(maskPath, scanStem string) (paths []string) {
	before, after, found := strings.Cut(filepath.Base(maskPath), scanStem)
	if !found || scanStem == "" {
		before, after = "", filepath.Ext(maskPath)
	}
	files, _ := os.ReadDir(filepath.Dir(maskPath)) // then the mask is judged alone
	for _, file := range files {
		if strings.HasPrefix(file.Name(), before) && strings.HasSuffix(file.Name(), after) && !strings.HasPrefix(file.Name(), ".") {
			paths = append(paths, filepath.Join(filepath.Dir(maskPath), file.Name()))
		}
	}
	return paths
}

func (k *Key) lookUp(u usage) (ids []int, known bool) {
	for _, v := range u.values {
		id, ok := k.idOf(v)
		switch {
		case u.isUniform && (k.background[v.shade] || !ok && v.shade != white):
			id = -1
		case u.isUniform && !ok:
			id = 1
		case !ok:
			return nil, false
		case v.isNumber() && id == k.Ignore:
			id = ignored
		}
		if ids = append(ids, id); id == ignored {
			k.metIgnored.Store(true)
		}
	}
	return ids, true
}

func (k *Key) idOf(v value) (id int, ok bool) {
	switch {
	case v.isNumber():
		return v.number, true
	case v.shade == void && k.numbers[ignored]:
		return ignored, true
	case v.shade > 0 && v.shade <= white && (k.numbers[v.shade] || v.shade < white && k.hasSeveralNumbers()):
		return v.shade, true // a file with only one of the study's numbers
	}
	if id, ok = k.ids[v.identity()]; ok || !v.rough {
		return id, ok
	}
	for _, other := range slices.SortedFunc(maps.Keys(k.ids), func(a, b identity) int { return k.ids[a] - k.ids[b] }) {
		if other.shade != noShade && apart(other.shade, v.shade) <= roughness {
			return k.ids[other], true
		}
	}
	return 0, false
}

func (k *Key) hasSeveralNumbers() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(k.numbers)), func(number int) bool { return number > 1 })
}

func (k *Key) readSample() {
	if k.ids != nil {
		return
	}
	k.own, k.ids, k.background, k.numbers = map[string]bool{}, map[identity]int{}, map[int]bool{}, map[int]bool{}
	paths := k.paths()
	var sample []usage
	pixels := 0
	for i, path := range paths {
		if k.own[path] = true; pixels >= sampledPixels || i*sampledMasks%len(paths) >= sampledMasks {
			k.unread = append(k.unread, path)
			continue
		}
		u, read := usageOf(path)
		sample, pixels = append(sample, u), pixels+read
	}
	k.learn(sample)
}

func (k *Key) readRest() {
	usages := make([]usage, len(k.unread))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range k.unread {
		reading.Go(func() error {
			usages[i], _ = usageOf(path)
			return nil
		})
	}
	_ = reading.Wait() // none fails
	k.learn(usages)
	k.unread = nil
}

// usageOf is zero for a file that cannot be read, which is reported when it is asked for.
func usageOf(path string) (u usage, pixels int) {
	s, err := Open(path)
	if errors.Is(err, ErrNoImage) {
		segments, _ := readFile(path, dicom.ReadSegments)
		return usageOfSegments(segments), 0
	} else if err != nil {
		return u, 0
	}
	defer func() { _ = s.Close() }()
	if c, err := s.findCoding(); err == nil {
		u = c.usage
	}
	return u, s.Space().voxels()
}

// learn numbers the values that are new: as they wish where they can, and else greys from dark to light, then red, green and blue.
func (k *Key) learn(usages []usage) {
	var values []value
	for _, u := range usages {
		if u.isUniform {
			continue
		}
		k.background[u.background] = true
		for _, v := range u.values {
			if v.isNumber() {
				k.numbers[v.number] = true
			} else {
				values = append(values, v)
			}
		}
	}
	values = slices.DeleteFunc(values, func(v value) bool { _, known := k.idOf(v); return known })
	isLone := len(k.ids) == 0 && !slices.ContainsFunc(values, func(v value) bool {
		return v.name != "" || v.shade != values[0].shade && (!v.rough || apart(v.shade, values[0].shade) > roughness)
	})
	rank := func(v value) int {
		if v.shade >= colour {
			return 3*colour - v.shade
		}
		return v.shade
	}
	slices.SortStableFunc(values, func(a, b value) int {
		return cmp.Or(compareBools(a.rough, b.rough), rank(a)-rank(b), a.number-b.number)
	})
	for _, v := range values {
		if isLone {
			k.ids[values[0].identity()] = 1
		} else if v.number > 0 {
			k.assign(v, v.number)
		}
	}
	for _, v := range values {
		for id := 1; id <= math.MaxUint8 && !k.assign(v, id); {
			id++
		}
	}
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

// assign reports whether a value has a label, after giving it this one if that is free.
func (k *Key) assign(v value, id int) bool {
	if _, known := k.idOf(v); known {
		return true
	}
	if id > math.MaxUint8 || slices.Contains(slices.Collect(maps.Values(k.ids)), id) {
		return false
	}
	k.ids[v.identity()] = id
	label := Label{ID: id, Name: v.name, Color: v.color}
	if v.name == "" && v.number == 0 {
		label.Name = describeShade(v.shade)
	}
	if v.shade >= colour {
		label.Color = describeShade(v.shade)
	}
	if label.Name != "" {
		k.naming.Lock()
		defer k.naming.Unlock()
		k.labels = append(k.labels, label)
	}
	return true
}
