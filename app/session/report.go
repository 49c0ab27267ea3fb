package session

import (
	"context"
	"fmt"

	"sonolens/app/report/overview"
	"sonolens/app/report/pdf"
	"sonolens/app/study"
	"sonolens/viewer"
)

// ReportCase saves the current case's report as a PDF.
func (s *Session) ReportCase(path string) {
	s.edit(func() { s.report(path, []study.Case{s.shown.doc.Case}, s.FrameIndex()) })
}

// ReportStudy does so for the cases that are listed.
func (s *Session) ReportStudy(path string) {
	var cases []study.Case
	for _, index := range s.listed {
		cases = append(cases, s.Study().Cases[index])
	}
	if s.loader != nil {
		s.report(path, cases, 0)
	}
}

func (s *Session) report(path string, cases []study.Case, frameIndex int) {
	report, view := pdf.Report{Library: s.loader.library, Cases: cases}, s.view()
	s.runTask("Writing the report", func(ctx context.Context, progress progressFunc) (_ string, problems []error) {
		var err error
		if report.View, err = view(ctx); err == nil {
			if report.View.Frame = frameIndex; len(cases) > 1 {
				report.View.Look.Levels = viewer.FullLevels // those on screen are one scan's
			}
			problems, err = report.Write(ctx, path, progress)
		}
		if err != nil {
			return "", []error{err}
		}
		return fmt.Sprintf("Saved %s; cases: %d", path, len(cases)), problems
	}, nil)
}

// DescribeStudy finds out what the study's folders hold, and then calls show.
func (s *Session) DescribeStudy(show func(*overview.Overview)) {
	if s.loader == nil {
		s.Say("Open some scans first")
		return
	}
	described, labels := s.Study(), s.loader.library.Labels()
	if !s.private {
		described = described.WithRealNames()
	}
	var found *overview.Overview
	s.runTask("Reading the masks", func(ctx context.Context, progress progressFunc) (_ string, problems []error) {
		var err error
		if found, err = overview.Of(ctx, described, labels, progress); err != nil {
			problems = []error{err}
		}
		return "", problems
	}, func() {
		if found != nil {
			show(found)
		}
	})
}
