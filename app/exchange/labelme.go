package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// The fields of type any are written but not read.
type labelmeFile struct {
	Version   any            `json:"version"`
	Flags     any            `json:"flags"`
	Shapes    []labelmeShape `json:"shapes"`
	ImagePath string         `json:"imagePath"`
	ImageData unread         `json:"imageData"`
	Height    float64        `json:"imageHeight"`
	Width     float64        `json:"imageWidth"`
	Spacing   [2]float64     `json:"mm_per_pixel,omitzero"`
}

type labelmeShape struct {
	Label  string    `json:"label"`
	Points []numbers `json:"points"`
	Group  any       `json:"group_id"`
	Type   string    `json:"shape_type"`
	Flags  any       `json:"flags"`
	Mask   []byte    `json:"mask,omitempty"` // a PNG of the box between the two points
}

// unread is written as null, and takes no memory when read.
type unread struct{}

func (unread) MarshalJSON() ([]byte, error) { return []byte("null"), nil }
func (*unread) UnmarshalJSON([]byte) error  { return nil }

func startLabelme(e *export) writer {
	return writer{write: func(s *subject) error {
		return e.eachFrame(s, func(_, index int) error {
			stem, layers := s.frameStem(s.stem, index), s.frames[index].Layers
			file := labelmeFile{
				Version: "5.1.1", Flags: struct{}{}, Shapes: []labelmeShape{}, ImagePath: filepath.Base(stem) + ".png",
				Height: float64(s.Size.Y), Width: float64(s.Size.X), Spacing: [2]float64{s.mmX, s.mmY},
			}
			lesions := 0
			for _, id := range layers.IDs() {
				for _, piece := range layers[id].Pieces() {
					lesions++
					for _, corners := range outlines(piece, layers[id]) {
						file.Shapes = append(file.Shapes, labelmeShape{Label: s.labels.ByID(id).Name, Points: corners, Group: lesions, Type: "polygon", Flags: struct{}{}})
					}
				}
			}
			if err := e.writePicture(s, index, stem+".png"); err != nil {
				return err
			}
			return e.out.json(stem+".json", file)
		})
	}}
}

func listLabelme(in *inbox) []entry {
	var entries []entry
	for _, name := range in.endingIn(".json") {
		var file labelmeFile
		if err := in.readJSON(name, &file); err != nil {
			in.fail(err)
			continue
		}
		if in.ctx.Err() != nil {
			return nil
		}
		if file.Shapes == nil {
			continue
		}
		// The file's own name comes first: renaming a pair of files leaves the old name inside.
		e := entry{source: in.path(name), names: pictureNames(name)[1:]}
		if pictures := pictureNames(file.ImagePath); path.Base(pictures[1]) == path.Base(e.names[0]) {
			e.names = []string{e.names[0] + path.Ext(pictures[0]), e.names[0]}
		} else {
			e.names = append(e.names, pictures...)
		}
		e.read = func(target *pipeline.Source, firstFrame int) (*drawing, error) {
			d, err := file.draw(target.Scan, firstFrame, func(kind string) { in.notice("%s: a %s has no area, and was left out", e.source, kind) })
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.source, err)
			}
			return d, nil
		}
		entries = append(entries, e)
	}
	return entries
}

// draw paints the shapes in order, as labelme's own converters do.
func (f *labelmeFile) draw(target *scan.Scan, firstFrame int, leftOut func(kind string)) (*drawing, error) {
	d, frameIndex, err := startFrame(f.Width, f.Height, target, firstFrame)
	if err != nil {
		return nil, err
	}
	d.mmX, d.mmY = f.Spacing[0], f.Spacing[1]
	values := map[string]int{"_background_": 0, "__ignore__": 0}
	for i, shape := range f.Shapes {
		if slices.Contains([]string{"point", "points", "line", "linestrip"}, shape.Type) {
			leftOut(shape.Type)
			continue
		}
		m, err := shape.fill(target.Size)
		if err != nil {
			return nil, fmt.Errorf("shape %d: %w", i+1, err)
		}
		name := study.NameKey(strings.TrimSpace(shape.Label))
		if _, seen := values[name]; !seen {
			values[name] = len(d.labels) + 1
			d.labels[values[name]] = annotation.Label{Name: shape.Label}
		}
		d.paint(frameIndex, values[name], m)
	}
	return d, nil
}

// polygonTypes are the shapes that list all their corners. The last two are X-AnyLabeling's.
var polygonTypes = []string{"", "polygon", "oriented_rectangle", "rotation", "quadrilateral"}

// fill draws a shape as labelme does: a point is the pixel that holds it, and the outline belongs to the shape.
func (s labelmeShape) fill(size image.Point) (*mask.Mask, error) {
	if strings.TrimSpace(s.Label) == "" {
		return nil, errors.New("it has no label")
	}
	corners := make([]image.Point, len(s.Points))
	for i, point := range s.Points {
		if len(point) != 2 {
			return nil, errors.New("a point must be an x and a y")
		}
		if err := checkCoordinates(point); err != nil {
			return nil, err
		}
		corners[i] = image.Pt(int(point[0]), int(point[1]))
	}
	m := mask.New(size.X, size.Y)
	switch {
	case len(corners) > 2 && slices.Contains(polygonTypes, s.Type):
		fillThroughPixels(m, corners)
	case len(corners) > 1 && s.Type == "rectangle": // some programs give all four corners
		m.Rectangle(boxAround(corners...), true)
	case len(corners) == 2 && s.Type == "circle":
		x, y := s.Points[0][0], s.Points[0][1]
		radius := math.Hypot(s.Points[1][0]-x, s.Points[1][1]-y)
		fillEllipse(m, boxAround(image.Pt(int(x-radius), int(y-radius)), image.Pt(int(x+radius), int(y+radius))))
	case len(corners) == 2 && s.Type == "mask":
		for i, point := range s.Points { // the one shape that labelme rounds
			corners[i] = image.Pt(int(math.RoundToEven(point[0])), int(math.RoundToEven(point[1])))
		}
		return placePatch(s.Mask, boxAround(corners...), size)
	default:
		return nil, fmt.Errorf("a %q of %s is not a shape that labelme draws", s.Type, counted(len(corners), "point"))
	}
	return m, nil
}

func boxAround(pixels ...image.Point) image.Rectangle {
	var box image.Rectangle
	for _, p := range pixels {
		box = box.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
	}
	return box
}

func placePatch(encoded []byte, box image.Rectangle, size image.Point) (*mask.Mask, error) {
	config, err := png.DecodeConfig(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("its mask is not a PNG: %w", err)
	}
	// A box that was dragged to between pixels may be one longer than its mask.
	if spare := box.Size().Sub(image.Pt(config.Width, config.Height)); !spare.In(image.Rect(-1, -1, 2, 2)) || config.Width*config.Height > scan.MaxPixels {
		return nil, fmt.Errorf("its mask is %d×%d but its box is %d×%d", config.Width, config.Height, box.Dx(), box.Dy())
	}
	img, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("its mask is damaged: %w", err)
	}
	patch := frame.New(img).Gray(frame.Luma)
	return mask.FromFunc(config.Width, config.Height, func(x, y int) bool { return patch.GrayAt(x, y).Y > 0 }).Place(size, box.Min), nil
}
