package session

import (
	"image"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

type frameID struct {
	path  string
	index int
}

// prompt is the clicks and box on the frame on screen. They wait there until accepted
// or cancelled. Its slices are shared with running jobs, and so never changed.
func (s *Session) prompt() inference.Prompt {
	if s.shown == nil {
		return inference.Prompt{}
	}
	return s.prompts[frameID{s.shown.key.path, s.shown.key.index}]
}

func (s *Session) setPrompt(prompt inference.Prompt) {
	id := frameID{s.shown.key.path, s.shown.key.index}
	if s.prompts == nil {
		s.prompts = map[frameID]inference.Prompt{}
	}
	if s.prompts[id] = prompt; isEmpty(prompt) {
		delete(s.prompts, id)
	}
	s.fromMask = false
	s.endReplay()
	s.outline()
	s.notify(OverlayChanged | ControlsChanged)
}

func isEmpty(p inference.Prompt) bool { return len(p.Positive)+len(p.Negative) == 0 && p.Box.Empty() }

func clonePrompt(p inference.Prompt) inference.Prompt {
	return inference.Prompt{Positive: slices.Clone(p.Positive), Negative: slices.Clone(p.Negative), Box: p.Box}
}

// within leaves out what a change of the scan area has put outside it.
func within(p inference.Prompt, in *pipeline.Input) inference.Prompt {
	outside := func(point image.Point) bool { return !in.Contains(point) }
	p = clonePrompt(p)
	return inference.Prompt{Positive: slices.DeleteFunc(p.Positive, outside), Negative: slices.DeleteFunc(p.Negative, outside), Box: p.Box.Intersect(in.Area)}
}

// shortened takes back a correction before a seed, and the box last.
func shortened(p inference.Prompt) inference.Prompt {
	switch p = clonePrompt(p); {
	case len(p.Negative) > 0:
		p.Negative = p.Negative[:len(p.Negative)-1]
	case len(p.Positive) > 0:
		p.Positive = p.Positive[:len(p.Positive)-1]
	default:
		p.Box = image.Rectangle{}
	}
	return p
}

func clicks(p *inference.Prompt, negative bool) *[]image.Point {
	if negative {
		return &p.Negative
	}
	return &p.Positive
}

func (s *Session) pressSeed(p Pointer) *gesture {
	before, prompt, assisted := s.prompt(), clonePrompt(s.prompt()), s.contour.Method.Uses(outline.UsesAssistant)
	for _, negative := range []bool{false, true} {
		points := clicks(&prompt, negative)
		held := slices.IndexFunc(*points, func(point image.Point) bool { return p.near(mask.Centre(point)) })
		if held >= 0 && p.Secondary {
			*points = slices.Delete(*points, held, held+1)
			s.setPrompt(prompt)
			return nil
		} else if held >= 0 {
			return s.dragClick(negative, held)
		}
	}
	if p.Secondary && !assisted {
		return nil
	}
	if !s.shown.input.Contains(mask.Pixel(p.At)) {
		s.Say("That is outside the scan area, which can be changed under Measure")
		return nil
	}
	points := clicks(&prompt, p.Secondary)
	*points = append(*points, mask.Pixel(p.At))
	if s.setPrompt(prompt); assisted && !p.Secondary {
		return s.dragBox(before, p)
	}
	return s.dragClick(p.Secondary, len(*points)-1)
}

func (s *Session) dragClick(negative bool, index int) *gesture {
	return &gesture{move: func(p Pointer) {
		prompt, to := clonePrompt(s.prompt()), clamp(p.At, s.shown.input.Area)
		if points := *clicks(&prompt, negative); points[index] != to {
			points[index] = to
			s.setPrompt(prompt)
		}
	}}
}

// dragBox turns the click that start made into a box, once the pointer has moved far enough both ways.
func (s *Session) dragBox(before inference.Prompt, start Pointer) *gesture {
	return &gesture{move: func(p Pointer) {
		area := s.shown.input.Area
		box := image.Rectangle{Min: clamp(start.At, area), Max: clamp(p.At, area)}.Canon()
		if float64(min(box.Dx(), box.Dy())) > start.Reach && box != s.prompt().Box {
			before.Box = box
			s.setPrompt(before)
		}
	}}
}

func promptLines(prompt inference.Prompt) []viewer.Line {
	var lines []viewer.Line
	if !prompt.Box.Empty() {
		lines = append(lines, viewer.Line{Points: boxLine(prompt.Box).Points, Color: viewer.WithAlpha(pipeline.PreviewColor, 0.6)})
	}
	for _, point := range prompt.Positive {
		lines = append(lines, viewer.Line{Points: []r2.Vec{mask.Centre(point)}, Color: pipeline.PreviewColor, Dots: true})
	}
	for _, point := range prompt.Negative {
		lines = append(lines, viewer.Line{Points: []r2.Vec{mask.Centre(point)}, Color: pipeline.ExtraColor, Dots: true})
	}
	return lines
}
