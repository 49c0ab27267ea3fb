package train

import (
	"image"
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// Panels names the pictures of a Preview.
func (s Settings) Panels() []string {
	switch {
	case s.Kind == UNet && s.Prompts:
		return []string{"scan", "found unprompted", "found from one click", "mask"}
	case s.Kind == UNet:
		return []string{"scan", "found", "mask"}
	case s.Kind == CUT:
		return []string{"scan", "translation", "mask"}
	}
	return []string{"scan", "translation", "the way back", "mask"}
}

// Preview shows what the networks make of a scan now, as Settings.Panels says.
func (t *Trainer) Preview(scan Example) ([]image.Image, error) {
	if t.preview == nil {
		t.preview = t.store.program(func(p *program, in []node) []node { return t.previewPanels(graphLayers{p}, in[0], in[1]) })
	}
	input, lesions := scan.whole(t.settings.Size), whole(scan.lesions, t.settings.Size)
	click, _ := t.clickOn(lesions.above(0))
	outputs, err := t.preview.run(input, click)
	if err != nil {
		return nil, err
	}
	panels := []image.Image{input.image()}
	for _, output := range outputs {
		panels = append(panels, output.image())
	}
	return append(panels, t.wholeMasks(scan).image()), nil
}

func (t *Trainer) previewPanels(l graphLayers, scan, click node) []node {
	s := t.settings
	if s.Kind == UNet {
		answer := func(maps node) node {
			return l.affine(l.sigmoid(l.enlarge(segmenterAnswer[node](l, s, scan, maps), outlineCell)), 2, -1)
		}
		if s.Prompts {
			return []node{answer(graph.ZerosLike(click)), answer(click)}
		}
		return []node{answer(click)}
	}
	tissue, _ := toTissue(l, s, scan)
	if s.Kind == CUT {
		return []node{tissue}
	}
	return []node{tissue, toScan(l, s, tissue)}
}

// image draws a batch of one grey or colour picture. Further channels, as of classes, are red, green and blue again.
func (a array) image() *image.RGBA {
	channels, height, width := a.Dims[1], a.Dims[2], a.Dims[3]
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		for channel := range max(channels, 3) {
			level := &picture.Pix[4*i+channel%3]
			*level = max(*level, uint8((a.Data[channel%channels*width*height+i]+1)/2*math.MaxUint8+0.5))
		}
		picture.Pix[4*i+3] = math.MaxUint8
	}
	return picture
}
