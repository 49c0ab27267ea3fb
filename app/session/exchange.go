package session

import (
	"context"
	"errors"
	"fmt"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/exchange"
	"sonolens/app/output"
)

// ExportStudy writes every case's true mask into a folder.
func (s *Session) ExportStudy(format exchange.Format, folder string, standard edit.Standard) {
	if s.loader == nil {
		return
	}
	library := s.loader.library
	s.runTask("Exporting", func(ctx context.Context, progress progressFunc) (string, []error) {
		result, err := exchange.Export(ctx, library, standard, format, folder, progress)
		outcome := fmt.Sprintf("Exported %v, of the study's %d, as %v to %s", result, len(library.Study.Cases), format, output.Resolved(folder))
		return outcomeOf(outcome, result, err)
	}, nil)
}

// Import takes the masks in a folder as the annotator's own.
func (s *Session) Import(format exchange.Format, folder string, options exchange.ImportOptions) {
	if s.loader == nil {
		return
	}
	library := s.loader.library
	var summaries []annotation.Summary
	s.runTask("Importing", func(ctx context.Context, progress progressFunc) (string, []error) {
		result, err := exchange.Import(ctx, library, format, folder, options, progress)
		err = errors.Join(err, library.Flush())
		summaries, _ = library.Store.Summaries(library.Study.Cases) // the import has named the unreadable ones
		return outcomeOf(fmt.Sprintf("Imported %v from %s", result, output.Resolved(folder)), result, err)
	}, func() {
		for index, summary := range summaries {
			s.noteChanged(library, index, summary)
		}
	})
}

func outcomeOf(outcome string, result exchange.Result, err error) (string, []error) {
	if err != nil {
		return "", []error{err}
	}
	for _, notice := range result.Notices {
		result.Problems = append(result.Problems, errors.New(notice))
	}
	return outcome, result.Problems
}
