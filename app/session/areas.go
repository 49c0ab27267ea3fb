package session

import (
	"context"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
)

type areaState struct {
	measuring      *background.Job
	wantsAreas     bool
	measured       areaKey
	measuredLabels annotation.Labels
	areas          []pipeline.Area
	areaPlot       *plots.Figure
	areaCursor     int
}

// areaKey is what the areas follow from, beside the labels.
type areaKey struct {
	source     *pipeline.Source
	record     *annotation.Record
	mmPerPixel float64
	slice      int
}

// ShowsAreas reports whether the plot of area over time has its place on screen.
func (s *Session) ShowsAreas() bool {
	return s.wantsAreas && s.shown != nil && s.shown.source.Frames > 1
}

// ToggleAreas shows or hides that plot.
func (s *Session) ToggleAreas() {
	s.edit(func() {
		if s.shown.source.Frames < 2 {
			s.Say("Area over time is for a cine or a volume")
			return
		}
		s.wantsAreas = !s.wantsAreas
	})
}

// Areas are those of the current case's frames, while they are shown.
func (s *Session) Areas() []pipeline.Area { return s.areas }

// AreaPlot is nil while there are no areas. It is the same figure until something in it changes.
func (s *Session) AreaPlot() *plots.Figure { return s.areaPlot }

// SaveAreaPlot writes the plot, without the mark at the current frame.
func (s *Session) SaveAreaPlot(path string) {
	areas := s.areas
	s.runTask("Saving the plot", func(context.Context, progressFunc) (string, []error) {
		if err := report.SavePlot(path, report.AreaPlot(areas, 1, -1), plots.Page{DPI: plots.PrintDPI}); err != nil {
			return "", []error{err}
		}
		return "Saved " + path, nil
	}, nil)
}

func (s *Session) syncAreas() {
	var wanted areaKey
	var labels annotation.Labels
	if s.ShowsAreas() {
		wanted = areaKey{s.shown.source, s.shown.doc.Record(), s.Setup().MMPerPixel, s.FrameIndex() % s.TimeStep()}
		labels = s.loader.library.Labels()
	}
	if wanted != s.measured || !slices.Equal(labels, s.measuredLabels) {
		s.measureAreas(wanted, labels)
	}
	cursor := s.FrameIndex()
	if s.Playing() {
		cursor = -1
	}
	if len(s.areas) == 0 {
		s.areaPlot = nil
	} else if s.areaPlot == nil || cursor != s.areaCursor {
		s.areaPlot, s.areaCursor = new(report.AreaPlot(s.areas, 1, cursor)), cursor
	}
}

func (s *Session) measureAreas(wanted areaKey, labels annotation.Labels) {
	if wanted.source != s.measured.source {
		s.areas = nil
	}
	if s.measured, s.measuredLabels = wanted, labels; wanted.source == nil {
		s.measuring.Drop()
		return
	}
	doc := s.shown.doc
	s.measuring.Start(func(context.Context) func() {
		areas, err := wanted.source.Areas(doc, labels, wanted.slice)
		return func() {
			s.update(func() { s.areas, s.areaPlot = areas, nil })
			s.Warn(err)
		}
	})
}
