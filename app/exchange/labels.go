package exchange

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// numberedName is what Sonolens and ITK-SNAP call a label that nobody has named.
var numberedName = regexp.MustCompile(`(?i)^label (\d{1,3})$`)

// labeller finds the study's label for each of a file's values, and adds those that it lacks.
type labeller struct {
	lib      *edit.Library
	legend   annotation.Labels
	notices  *notices
	supplied func() map[int]bool
	blank    bool         // the study had no mask, so its first label means nothing yet
	given    map[int]bool // the IDs handed out so far
}

func newLabeller(ctx context.Context, lib *edit.Library, legend annotation.Labels, n *notices) *labeller {
	hasMask := func(c study.Case) bool { return len(c.MaskPaths) > 0 || len(lib.Store.Annotators(c)) > 0 }
	blank := lib.Unsaved() == 0 && !slices.ContainsFunc(lib.Study.Cases, hasMask)
	supplied := sync.OnceValue(func() map[int]bool { return suppliedIDs(ctx, lib.Study.Cases) })
	return &labeller{supplied: supplied, lib: lib, legend: legend, notices: n, blank: blank, given: map[int]bool{}}
}

// describe completes what a file says of a value from the folder's legend.
func (l *labeller) describe(value int, said annotation.Label) annotation.Label {
	if said.Name = strings.TrimSpace(said.Name); said.Name == "" {
		if lists(l.legend, value) {
			return l.legend.ByID(value)
		}
		return annotation.Label{ID: value}
	}
	if listed, ok := l.legend.Named(said.Name); ok {
		return listed
	}
	return said
}

// id matches a label by name, or by number if it has no name.
func (l *labeller) id(value int, said annotation.Label) (int, error) {
	label := l.describe(value, said)
	if _, isKnown := l.lib.Labels().Named(label.Name); !isKnown && label.Name != "" {
		l.supplied() // which may have the name
	}
	labels := l.lib.Labels()
	known, isKnown := labels.Named(label.Name)
	if number := numberedName.FindStringSubmatch(label.Name); number != nil && !isKnown {
		label.ID, _ = strconv.Atoi(number[1]) // the pattern lets in only digits
		label.Name = ""
	}
	switch {
	case isKnown:
		label.ID, label.Name = known.ID, known.Name
	case label.Name == "":
		label.Name = labels.ByID(label.ID).Name
	case !l.isUnlisted(label.ID) || l.supplied()[label.ID]:
		label.ID = l.freeID()
	}
	if label.ID < 1 || label.ID > annotation.MaxLabel {
		return 0, fmt.Errorf("%q does not fit: a study has labels 1 to %d", label.Name, annotation.MaxLabel)
	}
	label.Color = cmp.Or(label.Color, annotation.DefaultLabel(label.ID).Color)
	if l.isUnlisted(label.ID) && !slices.Contains(labels, label) {
		if err := l.lib.SetLabel(label); err != nil {
			return 0, err
		}
		if !isKnown {
			l.notices.notice("added label %d, %q", label.ID, label.Name)
		}
	}
	l.given[label.ID] = true
	return label.ID, nil
}

// isUnlisted reports whether an ID has no name and colour that anyone relies on.
func (l *labeller) isUnlisted(id int) bool {
	labels := l.lib.Labels()
	untouched := l.blank && labels.ByID(id) == annotation.DefaultLabel(id)
	return id >= 1 && id <= annotation.MaxLabel && !l.given[id] && (untouched || !lists(labels, id))
}

func lists(labels annotation.Labels, id int) bool {
	return slices.ContainsFunc(labels, func(label annotation.Label) bool { return label.ID == id })
}

// suppliedIDs finds the labels of the masks that came with a study, which a new name must not take over.
func suppliedIDs(ctx context.Context, cases []study.Case) map[int]bool {
	var adding sync.Mutex
	ids := map[int]bool{}
	batch.ForEach(ctx, len(cases), nil, func(i int) error { // an unreadable mask shows no label
		file, err := scan.Open(cases[i].Path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		frames, err := edit.SuppliedFrames(cases[i], file.Size)
		adding.Lock()
		defer adding.Unlock()
		for _, layers := range frames {
			for id := range layers {
				ids[id] = true
			}
		}
		return err
	})
	return ids
}

// freeID leaves the legend's numbers to its own labels. With none left it is past the highest.
func (l *labeller) freeID() int {
	id := 1
	for id <= annotation.MaxLabel && (!l.isUnlisted(id) || l.supplied()[id] || lists(l.legend, id)) {
		id++
	}
	return id
}
