package evaluate

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"slices"

	"sonolens/app/batch"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/viewer"
	"sonolens/viewer/frame"
)

const galleryWidth = 320

var (
	tracedColor = color.NRGBA{R: 0x40, G: 0xff, B: 0x80, A: 255}
	foundColor  = color.NRGBA{R: 0xe0, G: 0x20, B: 0xe0, A: 255}
)

// gallery shows cases as the paper's Figures 2 and 3 do, but picks them by rank rather than by eye.
func (r *Result) gallery(ctx context.Context) []report.GalleryRow {
	method := r.Protocol.Methods[0]
	ranked := slices.DeleteFunc(r.WorstFirst(Traced, method, Dice), func(c *Case) bool { return c.Comparison(Traced, method) == nil })
	normals := r.With(Normal)
	alarms := slices.DeleteFunc(slices.Clone(normals), func(c *Case) bool {
		return !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.FalseAlarm })
	})
	normals = slices.DeleteFunc(normals, func(c *Case) bool { return slices.Contains(alarms, c) })

	var reasons []string
	var shown []*Case
	add := func(why string, cases []*Case, places ...int) {
		for _, i := range places {
			if i >= 0 && i < len(cases) && !slices.Contains(shown, cases[i]) {
				shown, reasons = append(shown, cases[i]), append(reasons, why)
			}
		}
	}
	count := len(ranked)
	add("Best", ranked, count-1)
	add("Upper quartile", ranked, count*3/4)
	add("Median", ranked, count/2)
	add("Lower quartile", ranked, count/4)
	add("Worst", ranked, 0, 1)
	add("Normal", normals, 0)
	add("Normal, with a false alarm", alarms, 0)
	rows := make([]report.GalleryRow, len(shown))
	batch.ForEach(ctx, len(rows), nil, func(i int) error { // a row shows its own failure
		rows[i] = r.openJob.galleryRow(ctx, reasons[i], shown[i].Index)
		return nil
	})
	return rows
}

// galleryRow makes a case's masks again, since a run keeps only their scores.
func (b *openJob) galleryRow(ctx context.Context, why string, index int) report.GalleryRow {
	c := entry{Case: &b.Study.Cases[index], index: index}
	row := report.GalleryRow{Title: why + ": " + c.Alias}
	var err error
	if row.Pictures, err = b.galleryPictures(ctx, c); err != nil {
		row.Title += " cannot be shown: " + b.note(c, err)
	}
	return row
}

func (b *openJob) galleryPictures(ctx context.Context, c entry) ([]report.Picture, error) {
	s, err := b.keySample(c)
	if err != nil || s.status == NoMask {
		return nil, err
	}
	shared, err := sharedInput(c, s.frame)
	if err != nil {
		return nil, err
	}
	scan := shared.Prepared
	var translation *frame.Frame
	pictures := []report.Picture{s.tile("Scan", scan, nil, nil)}
	if len(s.frames) > 1 {
		pictures[0].Caption += fmt.Sprintf(", frame %d", s.frame)
	}
	if b.Protocol.translates() {
		shown, err := pipeline.Translate(b.translator, newSample(shared, b.Protocol).in)
		if err != nil {
			return nil, err
		}
		translation = shown.Picture.Crop(s.in.Area)
		pictures = append(pictures, s.tile("Translation (synthetic)", translation, nil, nil))
	}
	found, err := b.masks(ctx, c, s)
	if err != nil {
		return nil, err
	}
	for _, method := range b.Protocol.Methods {
		if found[method] == nil || method.Uses(outline.UsesClicks) && s.status != Scored {
			continue
		}
		caption, ground := method.Title(), scan
		if method.Translates(b.Protocol.On) {
			ground = translation
		}
		if s.status == Scored {
			caption += fmt.Sprintf(": Dice %.2f", b.frameDice(s, found[method]))
		}
		pictures = append(pictures, s.tile(caption, ground, s.truth, found[method]))
	}
	return pictures, nil
}

// frameDice is the mean over the labels of one frame by itself.
func (b *openJob) frameDice(s *sample, found parts) float64 {
	scoring := scorer{structures: b.recipe.structures()}
	scoring.add(s.truth, found, scale{})
	all, _, _ := scoring.result()
	return all.Scores[Dice]
}

// sharedInput is a case as other people may see it.
func sharedInput(c entry, frameIndex int) (*pipeline.Input, error) {
	source, setup, err := pipeline.OpenWithSetup(*c.Case)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	return source.Input(frameIndex, setup.ForSharing())
}

// tile draws a picture of the scan area in the scan's own proportions, with two masks outlined. Either may be nil.
func (s *sample) tile(caption string, ground *frame.Frame, traced, found parts) report.Picture {
	size := image.Pt(galleryWidth, min(max(galleryWidth*s.area.Dy()/s.area.Dx(), 1), 2*galleryWidth))
	var overlay viewer.Overlay
	for i, masks := range []parts{traced, found} {
		for _, m := range masks {
			overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: m.Crop(s.in.Area).Resize(size), Outline: []color.NRGBA{tracedColor, foundColor}[i]})
		}
	}
	var data bytes.Buffer
	drawn := viewer.Sheet{Panes: []image.Image{ground.Resize(size).EightBit()}, Area: image.Rectangle{Max: size}, Aspect: 1, Overlay: overlay}.Picture()
	err := jpeg.Encode(&data, drawn, &jpeg.Options{Quality: 92})
	return report.Picture{Caption: caption, MediaType: "image/jpeg", Data: func() ([]byte, error) { return data.Bytes(), err }}
}
