package session

import (
	"context"
	"image"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

// promptOf returns a source's clicks in slices of their own. source may be nil.
func promptOf(source *annotation.Source) (prompt inference.Prompt) {
	if source == nil {
		return prompt
	}
	for _, point := range source.Positive {
		prompt.Positive = append(prompt.Positive, point.Pixel())
	}
	for _, point := range source.Negative {
		prompt.Negative = append(prompt.Negative, point.Pixel())
	}
	box := source.Box
	prompt.Box = image.Rect(box[0], box[1], box[0]+box[2], box[1]+box[3])
	return prompt
}

func withPrompt(lesion annotation.Lesion, method outline.MethodName, prompt inference.Prompt) annotation.Lesion {
	lesion.Source = &annotation.Source{
		Method: method.String(), Positive: annotation.PointsOf(prompt.Positive), Negative: annotation.PointsOf(prompt.Negative),
		Box: [4]int{prompt.Box.Min.X, prompt.Box.Min.Y, prompt.Box.Dx(), prompt.Box.Dy()},
	}
	return lesion
}

// methodOf is empty for a lesion that did not come from clicks or the contour.
func methodOf(lesion annotation.Lesion) outline.MethodName {
	if lesion.Source == nil {
		return ""
	}
	return outline.MethodName(lesion.Source.Method)
}

// within leaves out what a change of the scan area has put outside it.
func within(p inference.Prompt, in *pipeline.Input) inference.Prompt {
	inside := func(points []image.Point) []image.Point {
		return slices.DeleteFunc(slices.Clone(points), func(point image.Point) bool { return !in.Contains(point) })
	}
	return inference.Prompt{Positive: inside(p.Positive), Negative: inside(p.Negative), Box: p.Box.Intersect(in.Area)}
}

// startOf is the pixel that a prompt points at.
func startOf(p inference.Prompt) image.Point {
	switch {
	case len(p.Positive) > 0:
		return p.Positive[0]
	case !p.Box.Empty():
		return p.Box.Min.Add(p.Box.Max).Div(2)
	}
	return nowhere
}

var nowhere = image.Pt(-1, -1)

func clicks(p *inference.Prompt, negative bool) *[]image.Point {
	if negative {
		return &p.Negative
	}
	return &p.Positive
}

// pressClick serves every tool that outlines from clicks with its method.
func (s *Session) pressClick(p Pointer) *gesture {
	if held, ok := s.holdClick(p); ok {
		return held
	}
	at, method := mask.Pixel(p.At), s.tool.Method
	if !s.shown.input.Contains(at) {
		s.Say("That is outside the scan area, which the Scan area tool can change")
		return nil
	}
	if under, ok := s.lesions.At(at); ok && (p.Secondary || under.Label == s.label) && !s.free(under) {
		return nil
	}
	if _, taken := s.lesions.At(at); !taken && !p.Secondary && s.clicksChooseClasses(method) {
		return s.addClick(s.lesions.New(s.label), method, p) // the find beside the selected lesion may be of another class
	}
	lesion, exists := s.target(at, !p.Secondary)
	if r := s.request; r != nil && r.lesion.Number == s.selected && (!exists || lesion.Number == s.selected) && s.isNear(r.lesion, at) {
		lesion, exists = r.lesion, true
	}
	inside := lesion.Pixels.Contains(at)
	switch {
	case p.Secondary && methodOf(lesion) == outline.Assistant:
		return s.addClick(lesion, outline.Assistant, p)
	case p.Secondary && !inside:
		s.Say("Right-click a part of a lesion to take it away")
	case p.Secondary, exists && !inside && methodOf(lesion) != method && method == outline.Assistant:
		s.nudge(lesion, at, !p.Secondary)
	case inside && lesion.Number != s.selected && edit.IsProtected(s.Origin()):
		s.choose(lesion) // somebody's work is not outlined anew by the click that picks it
	case exists && !inside && methodOf(lesion) != method:
		return s.addClick(s.lesions.New(s.label), method, p)
	default:
		return s.addClick(lesion, method, p)
	}
	return nil
}

// holdClick takes hold of one of the selected lesion's clicks, or with the right button removes it.
func (s *Session) holdClick(p Pointer) (*gesture, bool) {
	lesion, _ := s.latest(s.selected)
	prompt := promptOf(lesion.Source)
	for _, negative := range []bool{false, true} {
		points := clicks(&prompt, negative)
		held := slices.IndexFunc(*points, func(point image.Point) bool { return p.near(mask.Centre(point)) })
		switch {
		case held < 0:
			continue
		case !s.free(lesion):
			return nil, true
		case !p.Secondary:
			return s.dragClick(lesion, negative, held, &gestureID{}), true
		}
		if *points = slices.Delete(*points, held, held+1); startOf(prompt) == nowhere {
			s.commitByHand(s.lesions.OnlyPainted(lesion), "delete")
		} else {
			s.ask(s.fromSource(withPrompt(lesion, methodOf(lesion), prompt), &gestureID{}))
		}
		return nil, true
	}
	return nil, false
}

func (s *Session) addClick(lesion annotation.Lesion, method outline.MethodName, p Pointer) *gesture {
	var before inference.Prompt
	if methodOf(lesion) == method {
		before = promptOf(lesion.Source)
	}
	prompt, id := before, &gestureID{}
	points := clicks(&prompt, p.Secondary)
	*points = append(slices.Clip(*points), mask.Pixel(p.At))
	clicked := withPrompt(s.lesions.Overruled(lesion, mask.Pixel(p.At), !p.Secondary), method, prompt)
	if s.ask(s.fromSource(clicked, id)); p.Secondary || !method.Uses(outline.UsesAssistant) {
		return s.dragClick(clicked, p.Secondary, len(*points)-1, id)
	}
	// Once the pointer has moved far enough both ways, the click becomes a box.
	area := s.shown.input.Area
	return &gesture{move: func(to Pointer) {
		box := image.Rectangle{Min: clamp(p.At, area), Max: clamp(to.At, area)}.Canon()
		if float64(min(box.Dx(), box.Dy())) > p.Reach && box != before.Box {
			before.Box = box
			s.update(func() { s.ask(s.fromSource(withPrompt(lesion, method, before), id)) })
		}
	}}
}

func (s *Session) dragClick(lesion annotation.Lesion, negative bool, index int, id *gestureID) *gesture {
	prompt, area := promptOf(lesion.Source), s.shown.input.Area
	return &gesture{move: func(p Pointer) {
		if point, to := &(*clicks(&prompt, negative))[index], clamp(p.At, area); *point != to {
			*point = to
			s.update(func() { s.ask(s.fromSource(withPrompt(lesion, methodOf(lesion), prompt), id)) })
		}
	}}
}

// nudge has the assistant add or remove the part at a click, and leaves the rest of a lesion that it did not make as it is.
func (s *Session) nudge(lesion annotation.Lesion, at image.Point, add bool) {
	s.dropRequest()
	lesion, _ = s.lesions.Find(lesion.Number)
	anchor, found := s.lesions.Anchor(lesion, at)
	if !found && !add {
		s.choose(lesion)
		s.commitByHand(s.lesions.WithoutPiece(lesion, at), "click")
		return
	}
	var prompt inference.Prompt
	if found {
		prompt.Positive = []image.Point{anchor}
	}
	*clicks(&prompt, !add) = append(*clicks(&prompt, !add), at)
	s.ask(&request{
		lesion: lesion, tool: "click", gesture: &gestureID{},
		find: func(ctx context.Context, r outline.Request, assistant *assistantModel) (outline.Result, error) {
			r.Prompt = within(prompt, r.Input)
			return runMethod(ctx, outline.Assistant, r, assistant)
		},
		merge: func(lesions edit.Lesions, answer *mask.Mask) edit.Lesions {
			return lesions.Nudge(lesion, answer, at, add)
		},
	})
}

func promptLines(prompt inference.Prompt) []viewer.Line {
	var lines []viewer.Line
	if !prompt.Box.Empty() {
		lines = append(lines, viewer.Line{Points: boxLine(prompt.Box).Points, Color: viewer.WithAlpha(pipeline.HandleColor, 0.6)})
	}
	for _, point := range prompt.Positive {
		lines = append(lines, viewer.Line{Points: []r2.Vec{mask.Centre(point)}, Color: pipeline.HandleColor, Dots: true})
	}
	for _, point := range prompt.Negative {
		lines = append(lines, viewer.Line{Points: []r2.Vec{mask.Centre(point)}, Color: pipeline.ExtraColor, Dots: true})
	}
	return lines
}
