package exchange

import (
	"image"
	"io"

	"sonolens/app/annotation"
	"sonolens/viewer/scan"
)

func startPNG(e *export) writer {
	return writer{write: func(s *subject) error {
		return e.eachFrame(s, func(_, index int) error {
			return e.out.mask(s.Case, s.frameStem(s.stem, index), "_mask.png", func(w io.Writer) error {
				layers, facts := s.frames[index].Layers, s.facts()
				var img image.Image
				if facts.Labelled = len(layers) > 1 || len(layers) == 1 && layers[1] == nil; facts.Labelled {
					img = annotation.Paletted(layers, s.Size, s.labels)
				} else {
					img = layers.Of(1, s.Size).Gray()
				}
				return scan.EncodePNG(w, img, facts.Text())
			})
		})
	}}
}

func (s *subject) facts() scan.PNGFacts {
	return scan.PNGFacts{MMPerPixelX: s.mmX, MMPerPixelY: s.mmY, PixelAspect: s.PixelAspect, Synthetic: s.Synthetic}
}

// writePicture writes a cleaned frame as PNG, for the formats whose readers need the images too.
func (e *export) writePicture(s *subject, index int, name string) error {
	picture, err := e.picture(s, index)
	if err != nil {
		return err
	}
	return e.out.picture(name, func(w io.Writer) error { return scan.EncodePNG(w, picture.EightBit(), s.facts().Text()) })
}
