package evaluate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

func (p Protocol) standard() edit.Standard {
	return edit.Standard{Finished: p.Reference != "", Unaccepted: p.Unaccepted}
}

// referenceStore is nil where the masks that came with the study are the reference.
func (p Protocol) referenceStore() (*annotation.Store, error) {
	if p.Reference == "" {
		return nil, nil
	}
	return annotation.OpenStore(p.Reference)
}

// readTruth has no frames for a case of which nothing is known.
func readTruth(source *pipeline.Source, protocol Protocol) (edit.Truth, error) {
	record := &annotation.Record{Width: source.Size.X, Height: source.Size.Y}
	store, err := protocol.referenceStore()
	if store != nil {
		record, err = store.Load(source.Case, source.Size)
	}
	if err != nil {
		return edit.Truth{}, err
	}
	return protocol.standard().TruthOf(source.Case, record, source.Frames)
}

func lesionsOf(m *mask.Mask) (lesions []*mask.Mask) {
	for _, piece := range m.Pieces() {
		lesion := mask.New(m.W, m.H)
		for _, run := range piece {
			lesion.SetRun(run, true)
		}
		lesions = append(lesions, lesion)
	}
	return lesions
}

// chooseReference falls back on the user's finished annotations in a study that came with no masks, and counts what is left out.
func (b *openJob) chooseReference() error {
	cases, p := b.Study.Cases, &b.Protocol
	if p.Reference == "" && !slices.ContainsFunc(cases, func(c study.Case) bool { return len(c.MaskPaths) > 0 }) {
		store, err := annotation.OpenStore("")
		if err != nil {
			return err
		}
		known, leftOut := edit.Standard{Finished: true, Unaccepted: p.Unaccepted}.KnownAmong(store, cases)
		if len(known)+leftOut > 0 && p.Annotator != store.Annotator() {
			p.Reference = store.Annotator()
		}
	}
	store, err := p.referenceStore()
	switch {
	case store == nil && err == nil && p.Unaccepted:
		return errors.New("--include-unaccepted has no effect where the reference is the masks that came with the study")
	case store == nil:
		return err
	case p.Annotator == p.Reference:
		return fmt.Errorf("the annotations by %s would be scored against themselves; name another annotator for one side", p.Reference)
	}
	known, leftOut := p.standard().KnownAmong(store, b.Study.Part(p.Split))
	if b.unaccepted = leftOut; len(known) == 0 {
		return errors.New(strings.TrimSuffix(fmt.Sprintf("%s has marked no case of split %s done, so there is no reference; %s", p.Reference, p.Split, edit.LeftOutMessage(leftOut)), "; "))
	}
	return nil
}

// recordStamp changes with an annotator's masks of a case, whose files are named after their content.
func recordStamp(store *annotation.Store, c study.Case) any {
	if store == nil {
		return nil
	}
	summaries, problems := store.Summaries([]study.Case{c})
	return []any{store.Annotator(), summaries[0].State, summaries[0].Frames, len(problems)}
}
