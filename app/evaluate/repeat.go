package evaluate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"sonolens/app/batch"
	"sonolens/app/outline"
	"sonolens/segmenter/mask"
)

const (
	// leastCorrelation is how alike two aligned scans must be to count as the same view.
	leastCorrelation = 0.9
	// maxGroup bounds a group, whose pairs grow with the square of its scans.
	maxGroup = 50
)

// Repeatability is how well each method agrees with itself on scans that show the same view, as in the paper's Figure 4.
type Repeatability struct {
	Recipe
	Twins    []Twins // every pair of scans with lesions within a group
	failures []string
	openJob  *openJob
}

// Twins is two scans of one group.
type Twins struct {
	Group  string `json:"group"`
	First  string `json:"first"`
	Second string `json:"second"`
	// Shift is where the second's corner lies in the first.
	Shift       image.Point `json:"shift"`
	Correlation float64     `json:"correlation"`
	// Dice is that of the two masks of each method, where the scans overlap. It is nil unless they show the same view.
	Dice map[outline.MethodName]Score `json:"dice,omitempty"`

	indices [2]int // in the study
}

// tracedScan is one scan of a group, with each method's mask of the whole frame.
type tracedScan struct {
	entry
	pyramid pyramid
	masks   map[outline.MethodName]*mask.Mask
}

// Repeatability outlines each scan of a group from its own clicks, lays the scans over each other and compares their masks.
func (j Job) Repeatability(ctx context.Context) (*Repeatability, error) {
	j.Cache, j.Protocol.Labels = nil, []string{AllLabels}
	b, err := j.open(ctx, "repeatability")
	if err != nil {
		return nil, err
	}
	if b.translatorErr != nil {
		return nil, fmt.Errorf("there is no translation: %w", b.translatorErr)
	}
	groups, err := b.groups()
	if err != nil {
		return nil, err
	}
	twins, failures := make([][]Twins, len(groups)), make([][]string, len(groups))
	problems := batch.ForEach(ctx, len(groups), j.Progress, func(i int) error {
		twins[i], failures[i] = b.compareGroup(ctx, groups[i])
		return nil
	})
	if len(problems) > 0 {
		return nil, problems[0]
	}
	return &Repeatability{b.recipe, slices.Concat(twins...), slices.Concat(failures...), b}, nil
}

// groups returns those that have more than one scan with a mask.
func (b *openJob) groups() (groups [][]entry, err error) {
	byName := map[string][]entry{}
	for _, c := range b.cases {
		if c.Group != "" && (len(c.MaskPaths) > 0 || b.Protocol.Reference != "") {
			byName[c.Group] = append(byName[c.Group], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if group := byName[name]; len(group) > maxGroup {
			return nil, fmt.Errorf("group %s has %d scans; repeatability takes at most %d in a group", name, len(group), maxGroup)
		} else if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	if len(groups) == 0 {
		return nil, errors.New("no two scans with masks are in one group; name the groups in a CSV with the columns file and group")
	}
	return groups, nil
}

func (b *openJob) compareGroup(ctx context.Context, group []entry) (twins []Twins, failures []string) {
	var scans []*tracedScan
	for _, c := range group {
		scan, err := b.traceScan(ctx, c)
		if err != nil {
			failures = append(failures, b.note(c, err))
		} else if scan != nil {
			for _, earlier := range scans {
				twins = append(twins, compareTwins(earlier, scan))
			}
			scans = append(scans, scan)
		}
	}
	return twins, failures
}

// traceScan returns nil for a scan without a lesion.
func (b *openJob) traceScan(ctx context.Context, c entry) (*tracedScan, error) {
	s, err := b.keySample(c)
	if err != nil || s.status != Scored {
		return nil, err
	}
	own, err := s.ownInput(c)
	if err != nil {
		return nil, err
	}
	found, err := b.masks(ctx, c, s)
	if err != nil {
		return nil, err
	}
	masks := map[outline.MethodName]*mask.Mask{tracer: s.whole(s.traced, s.size)}
	for _, method := range b.Protocol.Methods {
		if found[method] != nil {
			masks[method] = s.whole(found[method].union(), s.size)
		}
	}
	return &tracedScan{c, newPyramid(own.InFrame(own.Prepared)), masks}, nil
}

func compareTwins(first, second *tracedScan) Twins {
	twins := Twins{Group: first.GroupAlias, First: first.Alias, Second: second.Alias, indices: [2]int{first.index, second.index}}
	if twins.Shift, twins.Correlation = first.pyramid.align(second.pyramid); twins.Correlation < leastCorrelation {
		return twins
	}
	twins.Dice = map[outline.MethodName]Score{}
	shared := first.pyramid[0].Rect.Intersect(second.pyramid[0].Rect.Add(twins.Shift))
	for method, a := range first.masks {
		if b := second.masks[method]; b != nil {
			a, b = a.Crop(shared), b.Crop(shared.Sub(twins.Shift))
			// Finding nothing twice is no agreement on an outline.
			if twins.Dice[method] = Score(math.NaN()); !a.Empty() || !b.Empty() {
				twins.Dice[method] = Score(overlap(a, b)[Dice])
			}
		}
	}
	return twins
}

// Failures says what was wrong with each case that failed.
func (r *Repeatability) Failures() []string { return r.failures }

// Record returns what it takes to measure it again.
func (r *Repeatability) Record() Record { return Record{r.Recipe, batch.Digest(r.Twins...)} }
