package train

import "fmt"

// The full-resolution generator draws the scan as healthy tissue and as lesion, and then says how far to move the lesion's margin.
const (
	marginChannel  = 2 * tissueChannels
	detailChannels = marginChannel + 1
)

// drawsDetail reports whether the forward generator is the full-resolution one.
func (s Settings) drawsDetail() bool {
	return s.FullResolution && s.HasLesionBranch() && s.Architecture == Compact
}

// inputMultiple is what the height and width of the forward generator's input must be multiples of.
func (s Settings) inputMultiple() int {
	if s.drawsDetail() {
		return 1
	}
	return s.sizeMultiple()
}

// plainUnit has no normalisation. The generator needs to know how dark a place is, and a change in one part of a cine must not alter the rest.
func plainUnit[T any](l layers[T], name string, x T, channels int) T {
	const slope = 0.1
	return l.relu(l.conv(name, x, convSpec{channels: channels, kernel: 3, stride: 1, padding: 1, bias: true}), slope)
}

// detailLayers is the full-resolution generator, before its tanh. A U-shaped network reads the square,
// which is the whole scan at the run's size. What it finds guides a few thin layers on the scan's own pixels.
func detailLayers[T any](l layers[T], s Settings, scan, square T) T {
	const fold, thin, wide = 2, 16, 32
	const contrast = 3 // fibres are faint, and would take many steps to be noticed
	name := func(part string) string { return fmt.Sprint(toTissueNet, "/", part) }

	coarse := l.withDepth(l.fold(l.halve(square), fold), s.Size/2/fold)
	context := uNet(l, plainUnit[T], name("context"), l.affine(coarse, contrast, 0), []level{{wide, 0}, {32, 0}, {48, 0}, {48, 0}, {48, 1}})
	return l.atMultiple(scan, 2*fold, func(scan T) T {
		// Mirrored, since padding with mid-grey would draw a frame.
		cells := l.reflect(l.fold(l.affine(scan, contrast, contrast/2.0), fold), 3)
		fine := l.conv(name("fine"), cells, convSpec{channels: thin, kernel: 7, stride: 1, bias: true})
		middle := l.conv(name("middle"), l.halve(l.relu(fine, 0)), plain3x3(wide))
		middle = plainUnit(l, name("joined"), l.relu(l.add(middle, l.resizeLike(context, middle)), 0), wide)
		gain := l.double(l.conv(name("gain"), middle, pointwise(thin)))
		shift := l.double(l.conv(name("shift"), middle, pointwise(thin)))
		fine = l.add(l.mul(fine, l.sigmoid(gain)), shift)
		fine = plainUnit(l, name("out"), fine, wide)
		return l.interleave(l.conv(name("head"), fine, pointwise(detailChannels*fold*fold)))
	})
}

// inlay sets the lesion into the healthy tissue, where the logits say, and makes the picture.
// Within the logits' band of doubt the generator moves the margin to the scan's own edge.
func inlay[T any](l layers[T], drawings, logits T) T {
	const reach = 1.5                   // of the margin, in logits
	const creaseDepth, dark = 0.5, -1.3 // the flesh goes so far towards this level where it meets the lesion
	logits = l.resizeLike(logits, drawings)
	margin := l.affine(l.tanh(l.channels(drawings, marginChannel, detailChannels)), reach, 0)
	lesion := lesionShare(l, l.add(logits, margin))
	rest := l.affine(lesion, -1, 1)
	crease := l.mul(rest, l.affine(l.sigmoid(l.affine(logits, 1, 0.5)), creaseDepth, 0))
	healthy := l.add(rest, l.affine(crease, -1, 0))
	colours := l.add(l.mul(l.channels(drawings, 0, tissueChannels), healthy), l.mul(withEvenBlue(l, l.channels(drawings, tissueChannels, marginChannel)), lesion))
	return l.tanh(l.add(colours, l.affine(crease, dark, 0)))
}

// withEvenBlue leaves a drawing's structure to red and green. Contours run on blue, and MorphGAC
// follows the sign of a slope however faint, so it would stop around any speck near its seed.
func withEvenBlue[T any](l layers[T], drawing T) T {
	blue := l.channels(drawing, 2, 3)
	return l.stack(l.channels(drawing, 0, 2), l.add(l.affine(blue, 0, 0), l.meanOverPicture(blue)))
}
