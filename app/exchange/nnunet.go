package exchange

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/study"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const (
	nnUNetChannel = "_0000"
	nnUNetDataset = "dataset.json"
	nnUNetSplits  = "splits_final.json"
	nnUNetFolds   = 5
)

var notInIdentifier = regexp.MustCompile(`[^\p{L}\p{N}-]+`)

// nnUNetIdentifiers flattens the cases' paths into distinct plain names.
func nnUNetIdentifiers(stems []string) []string {
	identifiers, taken := make([]string, len(stems)), map[string]bool{}
	for i, stem := range stems {
		plain := cmp.Or(strings.Trim(notInIdentifier.ReplaceAllString(strings.TrimSuffix(stem, nnUNetChannel), "_"), "_"), "case")
		identifiers[i] = plain
		for n := 2; taken[strings.ToLower(identifiers[i])]; n++ {
			identifiers[i] = fmt.Sprintf("%s-%d", plain, n)
		}
		taken[strings.ToLower(identifiers[i])] = true
	}
	return identifiers
}

type nnUNet struct {
	*export
	identifiers []string
	ids         []int      // the labels in use; nnU-Net wants no gaps, so a label's value is its place here, from 1
	samples     [][]string // by case
}

func startNNUNet(e *export) writer {
	n := &nnUNet{export: e, identifiers: nnUNetIdentifiers(e.stems), samples: make([][]string, len(e.stems))}
	var adding sync.Mutex
	e.eachCase(nil, func(s *subject) error { // a case that fails is reported when it is written
		adding.Lock()
		defer adding.Unlock()
		for _, label := range s.labels {
			n.ids = append(n.ids, label.ID)
		}
		return nil
	})
	slices.Sort(n.ids)
	if n.ids = slices.Compact(n.ids); len(n.ids) == 0 {
		n.ids = []int{1}
	}
	return writer{n.write, n.finish}
}

// write makes a sample of each volume, or of each frame of anything else, that has a mask.
func (n *nnUNet) write(s *subject) error {
	depth, grid := max(s.Slices, 1), scan.PlainGrid(s.Size, 1)
	if s.Slices > 0 {
		grid = s.Grid.FirstVolume()
	}
	grid = grid.WithSpacing(s.mmX, s.mmY)
	starts := s.masked()
	for i := range starts {
		starts[i] -= starts[i] % depth
	}
	starts = slices.Compact(starts)
	n.samples[s.index] = make([]string, len(starts))
	return cmp.Or(batch.ForEach(n.ctx, len(starts), nil, func(i int) error {
		name := n.identifiers[s.index]
		if depth < s.Frames {
			name = s.frameStem(name, starts[i])
		}
		n.samples[s.index][i] = name
		return n.writeSample(s, name, grid, starts[i])
	})...)
}

func (n *nnUNet) writeSample(s *subject, name string, grid *scan.Grid, start int) error {
	part := "Tr"
	if s.Case.In(study.Test) {
		part = "Ts"
	}
	pictures := scan.Volume{Grid: grid, Synthetic: s.Synthetic, Slice: func(i int) (*image.Gray, error) {
		picture, err := n.picture(s, start+i)
		if err != nil {
			return nil, err
		}
		return picture.Gray(frame.Luma), n.ctx.Err()
	}}
	labels := scan.Volume{Grid: grid, Labelled: true, Slice: func(i int) (*image.Gray, error) {
		renumbered := annotation.Layers{}
		for id, m := range s.frames[start+i].Layers {
			if !slices.Contains(n.ids, id) {
				return nil, fmt.Errorf("%s gained a label during the export", s.Case.Name)
			}
			renumbered[slices.Index(n.ids, id)+1] = m
		}
		return renumbered.Map(s.Size), nil
	}}
	err := n.out.picture(filepath.Join("images"+part, name+nnUNetChannel+niftiExtension), func(w io.Writer) error { return scan.WriteNIfTI(w, pictures) })
	if err != nil {
		return err
	}
	return n.out.mask(s.Case, filepath.Join("labels"+part, name), niftiExtension, func(w io.Writer) error { return scan.WriteNIfTI(w, labels) })
}

func (n *nnUNet) finish(written []*outcome, labels annotation.Labels) (annotation.Labels, error) {
	var renumbered annotation.Labels
	values := map[string]int{"background": 0}
	for i, id := range n.ids {
		label := labels.ByID(id)
		if label.ID = i + 1; label.Name == "background" || label.Name == "ignore" {
			label.Name = strings.ToUpper(label.Name) // nnU-Net gives these two a meaning of its own
		}
		renumbered, values[label.Name] = append(renumbered, label), label.ID
	}
	groups, training := n.groups(written), 0
	for _, g := range groups {
		training += len(g.samples)
	}
	err := n.out.json(nnUNetDataset, map[string]any{
		"channel_names": map[string]string{"0": "US"}, "labels": values, "numTraining": training,
		"file_ending": niftiExtension, "overwrite_image_reader_writer": "SimpleITKIO",
	})
	if folds := makeFolds(groups); err == nil && folds != nil {
		if err = n.out.json(nnUNetSplits, folds); len(groups) < nnUNetFolds {
			n.notice("with %s of training cases, some of the five folds are the same", counted(len(groups), "group"))
		}
	} else if err == nil {
		n.notice("%s needs at least two groups of training cases, and was not written", nnUNetSplits)
	}
	return renumbered, cmp.Or(err, n.checkStrays())
}

// checkStrays finds files from elsewhere, which nnU-Net would train on.
func (n *nnUNet) checkStrays() error {
	for _, folder := range []string{"imagesTr", "labelsTr"} {
		files, _ := os.ReadDir(n.out.Join(folder)) // there may be no training case
		for _, file := range files {
			if name := filepath.Join(folder, file.Name()); strings.HasSuffix(name, niftiExtension) && !n.out.Lists(name) {
				return fmt.Errorf("%s is not of this export, but nnU-Net would train on it; export to an empty folder", n.out.Join(name))
			}
		}
	}
	return nil
}

// A group is training samples that must not be parted, such as one patient's or one cine's.
type group struct {
	samples    []string
	validation bool
}

func (n *nnUNet) groups(written []*outcome) []*group {
	var groups []*group
	byName := map[string]*group{}
	for _, o := range written {
		name := o.Unit()
		if o.In(study.Test) {
			continue
		}
		if byName[name] == nil {
			byName[name] = &group{}
			groups = append(groups, byName[name])
		}
		g := byName[name]
		g.samples, g.validation = append(g.samples, n.samples[o.index]...), g.validation || o.In(study.Validation)
	}
	return groups
}

type fold struct {
	Train []string `json:"train"`
	Val   []string `json:"val"`
}

// makeFolds gives five folds of about equal size, of which the first is the study's own validation split if it has one.
// With too few groups some repeat: for a fold that is missing, nnU-Net would part the groups at random.
func makeFolds(groups []*group) []fold {
	if len(groups) < 2 {
		return nil
	}
	isOwn := func(g *group) bool { return g.validation }
	rest, first := slices.DeleteFunc(slices.Clone(groups), isOwn), 1
	if len(rest) == 0 || len(rest) == len(groups) {
		rest, first = groups, 0
	}
	folds, home := make([]fold, min(nnUNetFolds, first+len(rest))), map[*group]int{}
	sizes := make([]int, len(folds)-first)
	slices.SortStableFunc(rest, func(a, b *group) int { return len(b.samples) - len(a.samples) })
	for _, g := range rest {
		smallest := slices.Index(sizes, slices.Min(sizes))
		home[g], sizes[smallest] = first+smallest, sizes[smallest]+len(g.samples)
	}
	for i := range folds {
		for _, g := range groups {
			folds[i].add(g, home[g] == i)
		}
	}
	return slices.Repeat(folds, nnUNetFolds)[:nnUNetFolds]
}

func (f *fold) add(g *group, validation bool) {
	if validation {
		f.Val = append(f.Val, g.samples...)
	} else {
		f.Train = append(f.Train, g.samples...)
	}
}

// listNNUNet reads a data set's labelsTr and labelsTs, or a folder of predictions.
func listNNUNet(in *inbox) []entry {
	text, err := in.text(nnUNetDataset)
	if err != nil {
		in.fail(err)
		return nil
	}
	labels := map[int]annotation.Label{}
	for value, name := range study.NNUNetLabels(text) {
		labels[value] = annotation.Label{ID: value, Name: name}
	}
	if len(labels) == 0 {
		in.fail(fmt.Errorf(`%s has no "labels" from names to numbers, as nnU-Net v2 writes them`, in.path(nnUNetDataset)))
		return nil
	}
	var entries []entry
	for _, name := range in.endingIn(niftiExtension, ".nii", ".nrrd", ".mha", ".png", ".tif", ".tiff", ".bmp") {
		if folder := path.Dir(name); folder == "." || folder == "labelsTr" || folder == "labelsTs" {
			e := in.maskFile(name, labels)
			e.names, e.further = []string{scan.Stem(name)}, false
			entries = append(entries, e)
		}
	}
	return entries
}
