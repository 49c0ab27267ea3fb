package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sonolens/app/output"
	"sonolens/app/study"
)

const recordSuffix = ".annotation.json"

// Store reads and writes one annotator's files. Goroutines may share it.
type Store struct {
	annotator string
	spare     string
	files     sync.Map // a *fileState by path
}

// NewStore returns an annotator's store. Files that cannot be written beside
// their scans go under spare, unless that is empty.
func NewStore(annotator, spare string) (*Store, error) {
	annotator = strings.TrimSpace(annotator)
	unusable := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) }
	if annotator == "" || len(annotator) > 100 || annotator[0] == '.' || strings.ContainsFunc(annotator, unusable) || output.CheckName(annotator+recordSuffix) != nil {
		return nil, fmt.Errorf("annotator %q cannot be part of a file name", annotator)
	}
	return &Store{annotator: annotator, spare: spare}, nil
}

// Annotator is the name that the store saves under.
func (s *Store) Annotator() string { return s.annotator }

// As returns a store for another annotator's files in the same places.
func (s *Store) As(annotator string) (*Store, error) { return NewStore(annotator, s.spare) }

// folderPlace is where the files about a folder of scans go.
func (s *Store) folderPlace(folder string) place {
	p := place{beside: filepath.Join(folder, study.AnnotationFolder)}
	if s.spare != "" {
		p.spare = filepath.Join(s.spare, filepath.Base(study.SpareFolder(folder)))
	}
	return p
}

// WritableFolder is where files about the whole study at root can go.
func (s *Store) WritableFolder(root string) string {
	p := s.folderPlace(root)
	_ = os.MkdirAll(p.beside, 0o777) // if it fails, so does the probe
	probe, err := os.CreateTemp(p.beside, ".sonolens-")
	if err != nil {
		return cmp.Or(p.spare, p.beside)
	}
	_, _ = probe.Close(), os.Remove(probe.Name())
	return p.beside
}

// casePlace is named after the scan's whole file name, so "a.png" and "a.jpg" differ, unless the study found its annotations elsewhere.
func (s *Store) casePlace(c study.Case) place {
	p := s.folderPlace(filepath.Dir(c.Path))
	p.beside, p.owner = cmp.Or(c.Annotations.Beside, filepath.Join(p.beside, filepath.Base(c.Path))), &c
	if p.spare != "" {
		p.spare = cmp.Or(c.Annotations.Spare, filepath.Join(p.spare, filepath.Base(c.Path)))
	}
	return p
}

// Load reads the annotator's record of a case whose scan has the given size; with none it returns an empty one.
// With ErrDamaged the record holds what could be recovered, and may be edited and saved.
// After any other error it is empty, and must not be saved.
func (s *Store) Load(c study.Case, size image.Point) (*Record, error) {
	fresh := func() *Record {
		return &Record{Annotator: s.annotator, Width: size.X, Height: size.Y, Frames: map[int]Frame{}}
	}
	record, parsed := fresh(), false
	path, err := s.load(s.casePlace(c), s.annotator+recordSuffix, record, &record.Header, func(path string) error {
		if err := record.Labels.validate(); err != nil {
			return damaged(path, err)
		}
		if record.Size() != size {
			return fmt.Errorf("%s is for a %d×%d scan but this one is %d×%d", path, record.Width, record.Height, size.X, size.Y)
		}
		parsed = true
		return readMasks(filepath.Dir(path), record)
	})
	switch {
	case errors.Is(err, ErrDamaged) && !parsed:
		record = fresh()
		s.recoverMasks(filepath.Dir(path), record)
	case err != nil && !errors.Is(err, ErrDamaged):
		record = fresh()
	}
	if t, needed := turnFor(c, record.Header); needed {
		t.record(record)
	}
	record.Annotator = s.annotator
	return record.Clone(), err
}

// Save writes a record's changed masks and then the record, whose renaming
// commits them. Masks that the previous record alone used are then removed.
func (s *Store) Save(c study.Case, record *Record) (Receipt, error) {
	name := s.annotator + recordSuffix
	return s.save(s.casePlace(c), name, func(folder string, header Header, foreign bool) error {
		path := filepath.Join(folder, name)
		var previous Record
		if foreign || readJSON(path, &previous) != nil {
			previous = Record{}
		}
		stored := record.Clone()
		stored.Header, stored.Annotator = header, s.annotator
		if err := s.writeMasks(folder, stored, &previous); err != nil {
			return err
		}
		if err := output.WriteJSON(path, stored); err != nil {
			return err
		}
		removeUnused(folder, &previous, stored)
		return nil
	})
}

// Summary is what a list of cases shows of a record.
type Summary struct {
	Review
	Frames       map[int]Frame `json:"frames"` // without their layers
	EarlierNotes []string      `json:"earlier_notes"`
}

// Summaries reads the annotator's records of many cases without their masks.
// Those that cannot be read are returned as errors, and left empty.
func (s *Store) Summaries(cases []study.Case) ([]Summary, []error) {
	summaries := make([]Summary, len(cases))
	var problems []error
	for i, c := range cases {
		if path := s.casePlace(c).newest(s.annotator + recordSuffix); path != "" {
			if err := readJSON(path, &summaries[i]); err != nil {
				summaries[i], problems = Summary{}, append(problems, err)
			}
		}
	}
	return summaries, problems
}

// Annotators lists everyone who has a record of a case.
func (s *Store) Annotators(c study.Case) []string {
	var names []string
	p := s.casePlace(c)
	for _, folder := range []string{p.beside, p.spare} {
		entries, _ := os.ReadDir(folder) // most cases have no folder
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), recordSuffix); ok && !strings.HasPrefix(name, ".") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Summary returns the record's summary.
func (r *Record) Summary() Summary {
	summary := Summary{r.Review, map[int]Frame{}, r.EarlierNotes}
	for index, f := range r.Frames {
		summary.Frames[index] = Frame{Origin: f.Origin, Certainty: f.Certainty}
	}
	return summary
}
