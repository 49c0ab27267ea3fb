package train

import (
	"image"
	"math"
)

// Preview shows what the networks make of a scan now: the scan, its translation, the way back, and its mask.
func (t *Trainer) Preview(scan Example) ([]image.Image, error) {
	if t.preview == nil {
		t.preview = t.store.program(func(p *program, in []node) []node {
			tissue := toTissue(graphLayers{p}, t.settings, in[0])
			return []node{tissue, toScan(graphLayers{p}, t.settings, tissue)}
		})
	}
	size := t.settings.Size
	whole := func(plane *image.Gray) array {
		picture := newArray(1, 1, size, size)
		view{xx: 1, yy: 1}.sample(picture.Data, size, plane)
		return signed(picture)
	}
	input := whole(scan.planes[0])
	outputs, err := t.preview.run(input)
	if err != nil {
		return nil, err
	}
	return []image.Image{input.image(), outputs[0].image(), outputs[1].image(), whole(scan.lesions).image()}, nil
}

// image draws a batch of one grey or colour picture.
func (a array) image() *image.RGBA {
	channels, height, width := a.Dims[1], a.Dims[2], a.Dims[3]
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		for channel := range 3 {
			picture.Pix[4*i+channel] = uint8((a.Data[channel%channels*width*height+i]+1)/2*math.MaxUint8 + 0.5)
		}
		picture.Pix[4*i+3] = math.MaxUint8
	}
	return picture
}
