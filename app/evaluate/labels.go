package evaluate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// AllLabels asks for every label merged into one.
const AllLabels = "all"

// Structure is what gets scores of its own: one label, or several that are merged. The zero value is all of them.
type Structure struct {
	Name string `json:"name"`
	IDs  []int  `json:"ids"`
	// Theirs, if set, are the labels that it has in the masks that are scored.
	Theirs []int `json:"scored_ids,omitempty"`
}

// structures is never empty.
type structures []Structure

var merged = structures{{}}

func (all structures) areMerged() bool { return all[0].IDs == nil }

func pick(layers annotation.Layers, ids []int, size image.Point) *mask.Mask {
	picked := mask.New(size.X, size.Y)
	for id, m := range layers {
		if ids == nil || slices.Contains(ids, id) {
			picked.Union(m)
		}
	}
	return picked
}

// parts is one frame's mask of each structure. They may overlap.
type parts []*mask.Mask

// inReference takes a reference's labels apart.
func (all structures) inReference(layers annotation.Layers, size image.Point) (p parts) {
	for _, structure := range all {
		p = append(p, pick(layers, structure.IDs, size))
	}
	return p
}

// inFound takes apart the labels of a mask that is scored.
func (all structures) inFound(layers annotation.Layers, size image.Point) (p parts) {
	for _, structure := range all {
		if structure.Theirs != nil {
			structure.IDs = structure.Theirs
		}
		p = append(p, pick(layers, structure.IDs, size))
	}
	return p
}

// union is nil for a method that has no mask. It may be shared.
func (p parts) union() *mask.Mask {
	if len(p) == 0 {
		return nil
	}
	union := p[0]
	for _, m := range p[1:] {
		union = union.Clone().Union(m)
	}
	return union
}

func (p parts) each(change func(*mask.Mask) *mask.Mask) (changed parts) {
	for _, m := range p {
		changed = append(changed, change(m))
	}
	return changed
}

// eachLabel makes a structure of each label. One that is alone is merged with whatever number a method gives it.
func eachLabel(ids []int, names annotation.Labels) (all structures) {
	if len(ids) < 2 {
		return merged
	}
	isNamed := slices.ContainsFunc(ids, func(id int) bool { return names.ByID(id).Name != annotation.DefaultLabel(id).Name })
	for _, id := range ids {
		name := names.ByID(id).Name
		if !isNamed {
			name = numbered(id) // among several, label 1 need be no lesion
		}
		all = append(all, Structure{Name: name, IDs: []int{id}})
	}
	return all
}

func numbered(id int) string { return "label " + strconv.Itoa(id) }

// chooseStructures reads what --label asks for, given the labels that the masks have.
func chooseStructures(asked []string, present []int, names annotation.Labels) (structures, error) {
	known := eachLabel(present, names)
	if len(asked) == 0 {
		return known, nil
	}
	if len(present) == 1 {
		known = structures{{Name: names.ByID(present[0]).Name, IDs: present}}
	}
	var chosen structures
	for _, text := range asked {
		items := strings.Split(text, ",")
		if known.index(text) >= 0 {
			items = []string{text}
		}
		for _, item := range items {
			if strings.EqualFold(item, AllLabels) && len(asked)+len(items) == 2 {
				return merged, nil
			}
			structure, err := known.parse(item)
			if err != nil {
				return nil, err
			} else if slices.ContainsFunc(chosen, func(other Structure) bool { return other.Name == structure.Name }) {
				return nil, fmt.Errorf("%s is asked for twice", structure.Name)
			}
			chosen = append(chosen, structure)
		}
	}
	return chosen, nil
}

// index finds a structure of one label by its name or number, or gives −1.
func (all structures) index(text string) int {
	text = strings.TrimSpace(text)
	return slices.IndexFunc(all, func(s Structure) bool {
		return s.IDs != nil && (strings.EqualFold(s.Name, text) || strconv.Itoa(s.IDs[0]) == text)
	})
}

// parse reads A, A+B or all, which may be followed by =N or =N+M.
func (all structures) parse(text string) (s Structure, err error) {
	if i := all.index(text); i >= 0 {
		return all[i], nil
	}
	own, theirs, renumbered := strings.Cut(text, "=")
	var names []string
	for term := range strings.SplitSeq(own, "+") {
		found := all
		if i := all.index(term); i >= 0 {
			found = all[i : i+1]
		} else if !strings.EqualFold(term, AllLabels) || all.areMerged() {
			return s, fmt.Errorf("no mask has the label %q; they have %s", term, all)
		}
		for _, label := range found {
			s.IDs, names = append(s.IDs, label.IDs[0]), append(names, label.Name)
		}
	}
	if s.Name = strings.Join(names, " + "); !renumbered {
		return s, nil
	}
	for term := range strings.SplitSeq(theirs, "+") {
		id, err := strconv.Atoi(strings.TrimSpace(term))
		if err != nil || id < 1 || id > annotation.MaxLabel {
			return s, fmt.Errorf("after = comes the number that the label has in the masks that are scored, not %q", term)
		}
		s.Theirs = append(s.Theirs, id)
	}
	return s, nil
}

func (all structures) String() string {
	if all.areMerged() {
		return "none"
	}
	names := make([]string, len(all))
	for i, s := range all {
		if names[i] = s.Name; len(s.IDs) == 1 && s.Name != numbered(s.IDs[0]) {
			names[i] += fmt.Sprintf(" (%d)", s.IDs[0])
		}
		if s.Theirs != nil {
			names[i] += fmt.Sprintf(" against their %s", strings.Trim(fmt.Sprint(s.Theirs), "[]"))
		}
	}
	return strings.Join(names, ", ")
}

func (r Recipe) structures() structures {
	if r.Structures == nil {
		return merged
	}
	return r.Structures
}

// statingLabels is a sentence for a run's statement, or empty for a study of one label.
func (r Recipe) statingLabels() string {
	unprompted := r.Assistant != nil && slices.Contains(r.Protocol.Methods, outline.Automatic)
	switch {
	case len(r.Structures) > 1:
		text := fmt.Sprintf(" A case's score is the mean over those labels that either mask has, of: %s.", r.structures())
		if unprompted && isUnlabelled(*r.Assistant) {
			text += " The network gives one mask, which counts as label 1; --label names another, or all."
		}
		return text
	case len(r.Structures) == 1:
		return fmt.Sprintf(" Only %s is scored.", r.structures())
	case len(r.Protocol.Labels) > 0:
		return " All labels are merged."
	case unprompted && r.Assistant.SeveralClasses():
		return " The study has one label, so the network's classes are merged; --label takes that one alone."
	}
	return ""
}

// chooseLabels reads every reference beforehand, since what a mask's labels mean depends on those of the others.
func (b *openJob) chooseLabels(ctx context.Context) error {
	if slices.Equal(b.Protocol.Labels, []string{AllLabels}) {
		return nil
	}
	found := make([][]int, len(b.cases))
	batch.ForEach(ctx, len(b.cases), nil, func(i int) error {
		found[i] = b.Cache.labelsOf(b, b.cases[i])
		return nil
	})
	store, err := annotation.OpenStore(b.Protocol.Reference)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	b.labels = edit.NewReader(b.Study, store).Labels()
	chosen, err := chooseStructures(b.Protocol.Labels, slices.Compact(slices.Sorted(slices.Values(slices.Concat(found...)))), b.labels)
	if err == nil && !chosen.areMerged() {
		b.recipe.Structures = chosen
	}
	return err
}

// labelsOf lists those of a case's reference. What cannot be read here fails the case when it is scored.
func (b *openJob) labelsOf(c entry) []int {
	source, err := pipeline.OpenSource(*c.Case)
	if err != nil {
		return nil
	}
	defer func() { _ = source.Close() }()
	truth, _ := readTruth(source, b.Protocol)
	present := map[int]bool{}
	for _, f := range truth.Frames {
		addLabels(present, f.Layers)
	}
	return slices.Sorted(maps.Keys(present))
}

func addLabels(present map[int]bool, layers annotation.Layers) {
	for id, m := range layers {
		if !m.Empty() {
			present[id] = true
		}
	}
}
