package train

import (
	"fmt"

	"sonolens/inference/internal/cue"
)

// The networks' names, which start the names of their weights in saved runs.
const (
	toTissueNet            = "to_tissue"
	toScanNet              = "to_scan"
	lesionNet              = "lesions"
	tissueDiscriminatorNet = "tissue_critic"
	scanDiscriminatorNet   = "scan_critic"
	projectionNet          = "projection"
	segmenterNet           = "segmenter"
	averagedNet            = "averaged" // the running average of the segmenter, which is what is exported
)

// headPart names the last layer of a network that learns from masks.
const headPart = "/head"

const (
	scanChannels   = 1
	tissueChannels = 3
	// sizeMultiple divides the height and width that every network accepts.
	sizeMultiple = 32
	// outlineCell is the side of the square of pixels that shares one of the segmenter's logits.
	outlineCell = 2
)

// A unit is a 3×3 convolution, normalisation and rectifier: what the U-shaped networks are made of.
type unit[T any] func(l layers[T], name string, x T, channels int) T

func plain3x3(channels int) convSpec {
	return convSpec{channels: channels, kernel: 3, stride: 1, padding: 1}
}

func instanceUnit[T any](l layers[T], name string, x T, channels int) T {
	return l.relu(l.norm(name, l.conv(name, x, plain3x3(channels))), 0)
}

// batchUnit is the better at telling whether there is a lesion at all: it does not stretch each picture's features to one spread.
func batchUnit[T any](l layers[T], name string, x T, channels int) T {
	return l.relu(l.batchNormConv(name, x, plain3x3(channels)), 0)
}

func pointwise(channels int) convSpec {
	return convSpec{channels: channels, kernel: 1, stride: 1, bias: true}
}

// level is one resolution of a U-shaped network; each has half the height and width of the one before.
type level struct{ channels, residuals int }

func uNet[T any](l layers[T], unit unit[T], name string, x T, levels []level) T {
	here := levels[0]
	x = unit(l, name+"/in", x, here.channels)
	for i := range here.residuals {
		x = l.add(x, unit(l, fmt.Sprint(name, "/residual", i), x, here.channels))
	}
	if x = l.tap(x); len(levels) == 1 {
		return x
	}
	context := uNet(l, unit, name+"/down", l.halve(x), levels[1:])
	context = l.double(l.conv(name+"/up", context, pointwise(here.channels)))
	return unit(l, name+"/out", l.add(x, context), here.channels)
}

// outlineLogits scores a picture, given the maps of a user's prompts, which may be nil. Its convolutions work at 1/4 of the
// picture's resolution or less. With an encoder, it also returns that one's features after each block.
func outlineLogits[T any](l layers[T], s Settings, unit unit[T], name string, picture T, prompts *T) (logits T, features []T) {
	const finer = cue.Cell / outlineCell
	x := l.fold(picture, cue.Cell)
	if prompts != nil {
		x = l.stack(x, *prompts)
	}
	if s.Encoder.Used() {
		features = encode(l, s.Encoder, name, picture, prompts, s.maskSize()/tokenCell)
		x = decode(l, name, features, x)
	} else {
		x = uNet(l, unit, name, x, []level{{32, 1}, {48, 1}, {80, 1}, {128, 2}})
	}
	// Lesions are rare, so an untrained network starts by doubting them.
	return l.affine(l.unfold(l.conv(name+headPart, x, pointwise(s.maskChannels()*finer*finer)), finer), 2, -2), features
}

// shrink brings a scan to the size that the lesion branch works at.
func shrink[T any](l layers[T], s Settings, scan T) T {
	if s.Encoder.Used() {
		return l.resize(scan, s.maskSize())
	}
	return l.halve(scan)
}

func lesionLogits[T any](l layers[T], s Settings, shrunk T) (logits T, features []T) {
	return outlineLogits(l, s, batchUnit[T], lesionNet, shrunk, nil)
}

// segmenterLogits scores a scan, given the maps of a user's prompts.
func segmenterLogits[T any](l layers[T], s Settings, name string, scan, maps T) T {
	const promptGain = 6
	unit := instanceUnit[T]
	if s.BatchNorm {
		unit = batchUnit[T]
	}
	logits, _ := outlineLogits(l, s, unit, name, scan, new(l.affine(maps, promptGain, 0)))
	return logits
}

// segmenterAnswer is the finished segmenter, as it is validated and exported.
func segmenterAnswer[T any](l layers[T], s Settings, scan, maps T) T {
	return gated(l, s, segmenterLogits(l, s, s.exportedSegmenter(), scan, maps), &maps)
}

// lesionShare turns logits into each pixel's share of lesion colour, with a steep step that gives a contour a rim to stop at.
func lesionShare[T any](l layers[T], logits T) T {
	const steepness, lean = 4, 0.5 // a contour stops a little short of the rim
	return l.sigmoid(l.affine(logits, steepness, steepness*lean))
}

// generator draws a picture with values from -1 to 1.
func generator[T any](l layers[T], s Settings, name string, x T, channels int) T {
	if x = l.tap(x); s.Architecture == ResNet {
		return l.tanh(resNet(l, name, x, channels, s.Kind == CUT))
	}
	if s.Architecture == Residual {
		return residual(l, name, x, channels)
	}
	const fold = 2
	features := uNet(l, instanceUnit[T], name, l.fold(x, fold), []level{{16, 0}, {24, 0}, {32, 0}, {48, 0}, {48, 1}})
	return l.tanh(l.unfold(l.conv(name+"/head", features, pointwise(channels*fold*fold)), fold))
}

// resNet is the generator of Zhu et al., "Unpaired Image-to-Image Translation using
// Cycle-Consistent Adversarial Networks" (2017): 64 filters and nine residual blocks.
// CUT's differs in resampling apart from its convolutions, without aliasing.
func resNet[T any](l layers[T], name string, x T, channels int, antialiased bool) T {
	const filters, blocks = 64, 9
	mirrored := func(name string, x T, channels, kernel int) T {
		return l.norm(name, l.conv(name, l.reflect(x, kernel/2), convSpec{channels: channels, kernel: kernel, stride: 1}))
	}
	x = l.relu(mirrored(name+"/in", x, filters, 7), 0)
	for i, width := range []int{2 * filters, 4 * filters} {
		layer := fmt.Sprint(name, "/down", i)
		if antialiased {
			x = l.tap(l.conv(layer, x, convSpec{channels: width, kernel: 3, stride: 1, padding: 1}))
			x = l.thin(l.relu(l.norm(layer, x), 0))
		} else {
			x = l.relu(l.norm(layer, l.conv(layer, x, convSpec{channels: width, kernel: 3, stride: 2, padding: 1})), 0)
		}
	}
	for i := range blocks {
		block := fmt.Sprint(name, "/block", i)
		inner := l.relu(mirrored(block+"/first", x, 4*filters, 3), 0)
		x = l.add(x, mirrored(block+"/second", inner, 4*filters, 3))
		if i == 0 || i == 4 {
			x = l.tap(x)
		}
	}
	for i, width := range []int{2 * filters, filters} {
		layer := fmt.Sprint(name, "/up", i)
		if antialiased {
			x = instanceUnit(l, layer, l.enlarge(x, 2), width)
		} else {
			x = l.relu(l.norm(layer, l.upConv(layer, x, width)), 0)
		}
	}
	return l.conv(name+"/head", l.reflect(x, 3), convSpec{channels: channels, kernel: 7, stride: 1, bias: true})
}

// discriminator is a PatchGAN discriminator: one score for each patch of the picture.
// Beside the ResNet it is CycleGAN's; the residual one is three quarters as wide, and the compact one a quarter, and a layer shorter.
func discriminator[T any](l layers[T], s Settings, name string, x T) T {
	const slope = 0.2
	filters, strides := 16, []int{2, 2}
	switch s.Architecture {
	case ResNet:
		filters, strides = 64, []int{2, 2, 1}
	case Residual:
		filters, strides = 48, []int{2, 2, 1}
	}
	// stage is a convolution and what follows it. Beside CUT's ResNet its stride is left to thin.
	stage := func(name string, x T, spec convSpec) T {
		thinned := s.Kind == CUT && s.Architecture == ResNet && spec.stride == 2
		if thinned {
			spec.stride = 1
		}
		if x = l.conv(name, x, spec); !spec.bias {
			x = l.norm(name, x)
		}
		if x = l.relu(x, slope); thinned {
			return l.thin(x)
		}
		return x
	}
	x = stage(name+"/in", x, convSpec{channels: filters, kernel: 4, stride: 2, padding: 1, bias: true})
	for i, stride := range strides {
		x = stage(fmt.Sprint(name, "/down", i), x, convSpec{channels: filters << (i + 1), kernel: 4, stride: stride, padding: 1})
	}
	return l.conv(name+"/head", x, convSpec{channels: 1, kernel: 4, stride: 1, padding: 1, bias: true})
}

// tissueLayers runs the forward generator. With guidance it draws the scan twice,
// as healthy tissue and as lesion, in six channels that blend joins.
func tissueLayers[T any](l layers[T], s Settings, scan T) T {
	if s.HasLesionBranch() {
		return generator(l, s, toTissueNet, scan, 2*tissueChannels)
	}
	return generator(l, s, toTissueNet, scan, s.targetChannels())
}

// mixed is a where the share is 0, and b where it is 1.
func mixed[T any](l layers[T], a, b, share T) T {
	return l.add(l.mul(a, l.affine(share, -1, 1)), l.mul(b, share))
}

func blend[T any](l layers[T], drawings, matte T) T {
	return mixed(l, l.channels(drawings, 0, tissueChannels), l.channels(drawings, tissueChannels, 2*tissueChannels), matte)
}

// look is what the lesion branch makes of a scan and its mirror image: the logits of each,
// in register, their mean, and the encoder's features of the pair.
type look[T any] struct {
	plain, mirrored, logits T
	features                []T
}

func lookTwice[T any](l layers[T], s Settings, scan T) look[T] {
	shrunk := shrink(l, s, scan)
	logits, features := lesionLogits(l, s, l.pair(shrunk, l.mirror(shrunk)))
	plain, mirrored := l.unpair(logits)
	mirrored = l.mirror(mirrored)
	return look[T]{plain, mirrored, l.affine(l.add(plain, mirrored), 0.5, 0), features}
}

// toTissue is the whole translation of a scan, as it is exported. Without a lesion branch its look is empty.
func toTissue[T any](l layers[T], s Settings, scan T) (picture T, seen look[T]) {
	if !s.HasLesionBranch() {
		return tissueLayers(l, s, scan), seen
	}
	square := scan
	if s.drawsDetail() {
		square = l.toSquare(scan, s.Size)
	}
	seen = lookTwice(l, s, square)
	logits := gated(l, s, seen.logits, nil)
	if s.Encoder.Used() {
		logits = l.halve(logits) // where it is unsure, its grid would show as dots
	}
	if s.drawsDetail() {
		return inlay(l, detailLayers(l, s, scan, square), logits), seen
	}
	return blend(l, tissueLayers(l, s, scan), lesionShare(l, l.resizeLike(logits, scan))), seen
}

func toScan[T any](l layers[T], s Settings, tissue T) T {
	return generator(l, s, toScanNet, tissue, scanChannels)
}
