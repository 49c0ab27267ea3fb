package pipeline

import (
	"maps"

	"sonolens/app/annotation"
	"sonolens/app/edit"
)

// CurrentFrames gives every frame that was edited, or came with a mask that is not empty.
func CurrentFrames(doc *edit.Document) (map[int]annotation.Frame, error) {
	supplied, err := edit.SuppliedFrames(doc.Case, doc.Size)
	frames := map[int]annotation.Frame{}
	for index, layers := range supplied {
		if len(layers) > 0 {
			frames[index] = annotation.Frame{Layers: layers}
		}
	}
	maps.Copy(frames, doc.Record().Frames)
	return frames, err
}

// Area is that of one label in one frame.
type Area struct {
	Frame   int               `json:"frame"`
	Place   int               `json:"-"`       // in its Series
	Seconds *float64          `json:"seconds"` // nil unless the file records its rate
	Label   annotation.Label  `json:"-"`
	Name    string            `json:"label"`
	Pixels  int               `json:"area_px"`
	MM2     *float64          `json:"area_mm2"` // nil unless calibrated
	Origin  annotation.Origin `json:"origin"`
}

// Areas measures each label in the frames of a Series that have it.
func (s *Source) Areas(doc *edit.Document, labels annotation.Labels, frameIndex int) ([]Area, error) {
	frames, err := CurrentFrames(doc)
	if err != nil {
		return nil, err
	}
	areas, setup := []Area{}, doc.Setup()
	for place, index := range s.Series(frameIndex) {
		f := frames[index]
		for _, id := range f.Layers.IDs() {
			label := labels.ByID(id)
			area := Area{Frame: index, Place: place, Label: label, Name: label.Name, Pixels: f.Layers[id].Area(), Origin: f.Origin}
			if f.Origin == annotation.Supplied {
				area.Origin = "supplied"
			}
			if s.FrameRate > 0 && s.Slices != s.Frames {
				area.Seconds = new(float64(place) / s.FrameRate)
			}
			if mmX, mmY := s.PixelSize(setup, f.Layers[id]); mmX > 0 {
				area.MM2 = new(float64(area.Pixels) * mmX * mmY)
			}
			areas = append(areas, area)
		}
	}
	return areas, nil
}
