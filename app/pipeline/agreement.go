package pipeline

import (
	"context"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
)

// CaseAgreement is how well two annotators agree on one frame.
type CaseAgreement struct {
	Case  string `json:"case"`
	Frame int    `json:"frame"`
	edit.Agreement
}

// CompareAnnotators scores every pair of annotators on every frame that both have worked on.
// With saveConsensus, the library's own annotator has no vote, and receives the others' majority.
func CompareAnnotators(ctx context.Context, library *edit.Library, saveConsensus bool, progress func(done, total int)) ([]CaseAgreement, []error) {
	cases := library.Study.Cases
	byCase := make([][]CaseAgreement, len(cases))
	problems := batch.ForEach(ctx, len(cases), progress, func(i int) error {
		if len(library.Store.Annotators(cases[i])) < 2 {
			return nil
		}
		return VisitCase(library, cases[i], func(source *Source, doc *edit.Document) error {
			panel, err := library.Panel(doc.Case, doc.Size)
			if err != nil {
				return err
			}
			if saveConsensus {
				delete(panel, library.Store.Annotator())
			}
			consensus := map[int]annotation.Layers{}
			for _, index := range panel.Frames() {
				opinions, err := panel.Opinions(doc.Case, index)
				if err != nil {
					return err
				}
				for _, agreement := range opinions.Agreements(source.Size) {
					byCase[i] = append(byCase[i], CaseAgreement{doc.Case.Alias, index, agreement})
				}
				if saveConsensus && len(opinions) > 1 {
					consensus[index] = opinions.Consensus(source.Size)
				}
			}
			if len(consensus) > 0 {
				_, err = doc.SetFrames(consensus, annotation.Consensus, edit.ConsensusEvent(slices.Collect(maps.Keys(panel)), 0))
			}
			return err
		})
	})
	return append([]CaseAgreement{}, slices.Concat(byCase...)...), problems
}
