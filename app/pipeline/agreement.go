package pipeline

import (
	"context"
	"slices"
	"sync/atomic"

	"sonolens/app/batch"
	"sonolens/app/edit"
)

// CaseAgreement is how well two annotators agree on one frame.
type CaseAgreement struct {
	Case  string `json:"case"`
	Frame int    `json:"frame"`
	edit.Agreement
}

// Comparison asks how well a study's annotators agree.
type Comparison struct {
	Standard edit.Standard
	// Consensus, unless it is empty, is the reader who receives their majority.
	Consensus string
}

// Run scores every pair of annotators on every frame that both have worked on, and counts the masks that nobody has accepted.
func (c Comparison) Run(ctx context.Context, library *edit.Library, progress func(done, total int)) (agreements []CaseAgreement, leftOut int, problems []error) {
	if c.Consensus != "" {
		if err := library.CheckConsensusReader(c.Consensus); err != nil {
			return nil, 0, []error{err}
		}
	}
	cases := library.Study.Cases
	byCase := make([][]CaseAgreement, len(cases))
	var unaccepted atomic.Int64
	problems = batch.ForEach(ctx, len(cases), progress, func(i int) error {
		if len(library.Store.Annotators(cases[i])) < 2 {
			return nil
		}
		source, err := OpenSource(cases[i])
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		panel, err := library.Panel(cases[i], source.Size)
		if err != nil {
			return err
		}
		panel.Standard = c.Standard
		unaccepted.Add(int64(panel.LeftOut(cases[i])))
		for _, index := range panel.Frames() {
			opinions, err := panel.Opinions(cases[i], index)
			if err != nil {
				return err
			}
			for _, agreement := range opinions.Agreements(source.Size) {
				byCase[i] = append(byCase[i], CaseAgreement{cases[i].Alias, index, agreement})
			}
		}
		if c.Consensus != "" {
			_, err = library.SaveConsensus(cases[i], panel, c.Consensus)
		}
		return err
	})
	return append([]CaseAgreement{}, slices.Concat(byCase...)...), int(unaccepted.Load()), problems
}
