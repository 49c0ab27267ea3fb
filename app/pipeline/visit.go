package pipeline

import (
	"sonolens/app/edit"
	"sonolens/app/study"
)

// VisitCase opens a case's file and annotations for a job over a whole study. Unsound annotations are an error.
func VisitCase(library *edit.Library, c study.Case, use func(*Source, *edit.Document) error) error {
	source, err := OpenSource(c)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	return library.Visit(c, source.Size, func(doc *edit.Document) error {
		if doc.Problem != nil {
			return doc.Problem
		}
		return use(source, doc)
	})
}
