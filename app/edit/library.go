package edit

import (
	"errors"
	"image"
	"slices"
	"sync"
	"weak"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Library hands out the documents of one study and saves their changes in the background.
// Goroutines may share it.
type Library struct {
	Study *study.Study
	Store *annotation.Store
	// Problem is what was wrong with the study's stored labels, if anything.
	Problem error

	saver    *annotation.Saver
	readOnly error
	release  func()
	isShard  bool

	slots sync.Map // by path

	keeping sync.Mutex
	edited  []*Document // those that keep their undo steps, latest last

	labelling sync.Mutex
	labels    annotation.Labels
}

// NewLibrary claims a study for editing. If another window has it, the library is read-only.
// report, which may be nil, hears of each save from any goroutine.
func NewLibrary(s *study.Study, store *annotation.Store, report func(annotation.SaveStatus)) *Library {
	return newLibrary(s, store, report).claim(store.Lock)
}

// NewShard is NewLibrary for one of several processes that each edit other cases. It does not store the
// study's labels, which they share; each record has its own copy of them.
func NewShard(s *study.Study, store *annotation.Store, report func(annotation.SaveStatus)) *Library {
	l := newLibrary(s, store, report).claim(store.LockShared)
	l.isShard = true
	return l
}

func (l *Library) claim(lock func(root string) (func(), error)) *Library {
	if release, err := lock(l.Study.Root); err == nil {
		l.release = release
	} else {
		l.readOnly = err
	}
	return l
}

// NewReader returns a library that only reads, and so needs no claim.
func NewReader(s *study.Study, store *annotation.Store) *Library {
	l := newLibrary(s, store, nil)
	l.readOnly = errors.New("the study was opened for reading")
	return l
}

func newLibrary(s *study.Study, store *annotation.Store, report func(annotation.SaveStatus)) *Library {
	if report == nil {
		report = func(annotation.SaveStatus) {}
	}
	l := &Library{Study: s, Store: store, saver: annotation.NewSaver(report), release: func() {}}
	l.labels, l.Problem = store.LoadLabels(s)
	return l
}

// ReadOnly says why nothing can be changed, or is nil.
func (l *Library) ReadOnly() error { return l.readOnly }

// A slot makes sure that a case has one document at a time.
type slot struct {
	sync.Mutex
	doc weak.Pointer[Document] // so that a case that was only looked at costs no memory
}

func (l *Library) lock(c study.Case) *slot {
	value, _ := l.slots.LoadOrStore(c.Path, &slot{})
	s := value.(*slot)
	s.Lock()
	return s
}

// Open returns the one document of a case whose scan has the given size.
func (l *Library) Open(c study.Case, size image.Point) *Document {
	s := l.lock(c)
	defer s.Unlock()
	d := s.doc.Value()
	if d == nil {
		d = l.load(c, size, l.queue)
		s.doc = weak.Make(d)
	}
	return d
}

// Visit runs use on a case's document. It is for jobs over a whole study: unless the
// document is open already, its changes are written before Visit returns and it is not kept.
func (l *Library) Visit(c study.Case, size image.Point, use func(*Document) error) error {
	s := l.lock(c)
	if d := s.doc.Value(); d != nil {
		s.Unlock()
		return use(d)
	}
	defer s.Unlock() // nobody loads the case until it is written
	var saveErr error
	err := use(l.load(c, size, func(d *Document, record *annotation.Record, setup *annotation.Setup) {
		_, err := l.write(d, record, setup)
		saveErr = errors.Join(saveErr, err)
	}))
	return errors.Join(err, saveErr)
}

func (l *Library) load(c study.Case, size image.Point, saved func(*Document, *annotation.Record, *annotation.Setup)) *Document {
	d := &Document{Case: c, Size: size, readOnly: l.readOnly, saved: saved}
	var recordErr, setupErr error
	d.record, recordErr = l.Store.Load(c, size)
	d.setup, setupErr = l.Store.LoadSetup(c)
	d.Problem = errors.Join(recordErr, setupErr)
	for _, err := range []error{recordErr, setupErr} {
		if err != nil && !errors.Is(err, annotation.ErrDamaged) {
			d.readOnly = err
		}
	}
	// The record may have been made with a folder above or below this study's open.
	l.labelling.Lock()
	defer l.labelling.Unlock()
	l.labels = l.labels.Merge(d.record.Labels)
	return d
}

func (l *Library) queue(d *Document, record *annotation.Record, setup *annotation.Setup) {
	l.keep(d)
	key := "record " + d.Case.Path
	if setup != nil {
		key = "setup " + d.Case.Path
	}
	l.saver.Queue(key, func() (annotation.Receipt, error) { return l.write(d, record, setup) })
}

// keep lets go of the document that was edited longest ago. The saver holds it until it is written.
func (l *Library) keep(d *Document) {
	l.keeping.Lock()
	defer l.keeping.Unlock()
	others := slices.DeleteFunc(l.edited, func(other *Document) bool { return other == d })
	l.edited = append(slices.Delete(others, 0, max(len(others)+1-MaxUndoCases, 0)), d)
}

// write saves the setup if there is one, and else the record.
func (l *Library) write(d *Document, record *annotation.Record, setup *annotation.Setup) (annotation.Receipt, error) {
	if setup != nil {
		return l.Store.SaveSetup(d.Case, *setup)
	}
	labelled := record.Clone()
	labelled.Labels = l.Labels()
	return l.Store.Save(d.Case, labelled)
}

// Labels returns the study's labels.
func (l *Library) Labels() annotation.Labels {
	l.labelling.Lock()
	defer l.labelling.Unlock()
	return withSuppliedNames(l.labels, l.Study.MaskKey)
}

// SetLabel adds a label to the study, or changes the one with its ID.
func (l *Library) SetLabel(label annotation.Label) error {
	if l.readOnly != nil {
		return l.readOnly
	}
	if errors.Is(l.Problem, annotation.ErrNewer) {
		return l.Problem
	}
	l.labelling.Lock()
	defer l.labelling.Unlock()
	labels, err := l.labels.With(label)
	if err != nil {
		return err
	}
	if l.labels = labels; !l.isShard {
		l.saver.Queue("labels", func() (annotation.Receipt, error) { return l.Store.SaveLabels(l.Study.Root, labels) })
	}
	return nil
}

// Bookmark has the study reopen at a case.
func (l *Library) Bookmark(c study.Case) {
	if l.readOnly == nil {
		l.saver.Queue("bookmark", func() (annotation.Receipt, error) {
			_ = l.Store.SaveBookmark(l.Study.Root, c.Name) // no work is lost with it
			return annotation.Receipt{}, nil
		})
	}
}

// Unsaved counts the files that are waiting to be written.
func (l *Library) Unsaved() int { return l.saver.Unsaved() }

// Flush writes what is waiting now.
func (l *Library) Flush() error { return l.saver.Flush() }

// Close writes what is waiting and gives up the claim.
func (l *Library) Close() error {
	defer l.release()
	return l.saver.Close()
}
