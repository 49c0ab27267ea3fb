package train

import (
	"fmt"

	"sonolens/inference/internal/cue"
)

// Encoder says how much of a pretrained vision transformer a lesion branch or a segmenter starts from.
// The zero value is none.
type Encoder struct {
	// Blocks is how many of its first blocks are used, and Frozen how many of those stay as they are.
	Blocks int `json:"blocks"`
	Frozen int `json:"frozen"`
	// Rate is the other blocks' highest learning rate.
	Rate float64 `json:"rate"`
	// Width is set by Trainer.Import.
	Width int `json:"-"`
}

// DefaultEncoder suits DINOv2's small model on a CPU.
func DefaultEncoder() Encoder { return Encoder{Blocks: 8, Frozen: 3, Rate: 2e-5} }

// Used reports whether there is an encoder.
func (e Encoder) Used() bool { return e != Encoder{} }

// DINOv2's proportions, which are the same at every width.
const (
	patchSide    = 14
	headWidth    = 64
	hiddenFactor = 4
	tokenEpsilon = 1e-6
)

// tokenCell is the side of the square of a picture's pixels that becomes one token.
const tokenCell = 16

// A weight's name says how it learns: never, or gently because it is pretrained.
const frozenPart, tunedPart = "/frozen/", "/tuned/"

const positionsPart = frozenPart + "positions"

// blockNames returns what the names of a block's fixed and learned weights start with. They go on as timm's do.
func (e Encoder) blockNames(network string, block int) (fixed, learned string) {
	fixed = fmt.Sprint(network, frozenPart, "blocks.", block, ".")
	if block < e.Frozen {
		return fixed, fixed
	}
	return fixed, fmt.Sprint(network, tunedPart, "blocks.", block, ".")
}

// embed cuts a picture into side×side patches, and returns their tokens after a class token.
func embed[T any](l layers[T], e Encoder, network string, picture T, side int) T {
	patches := convSpec{channels: e.Width, kernel: patchSide, stride: patchSide, bias: true}
	tokens := l.tokens(l.conv(network+frozenPart+"patches", l.resize(picture, side*patchSide), patches))
	return l.add(tokens, l.constant(network+positionsPart, 1, 1+side*side, e.Width))
}

// transformerBlock is that of Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision" (2023).
func transformerBlock[T any](l layers[T], e Encoder, network string, block int, x T) T {
	fixed, learned := e.blockNames(network, block)
	perChannel := func(name string) T { return l.constant(fixed+name, 1, 1, e.Width) }
	norm := func(name string, x T) T {
		return l.add(l.mul(l.layerNorm(x), perChannel(name+".weight")), perChannel(name+".bias"))
	}
	attended := l.attention(l.dense(learned+"attn.qkv", norm("norm1", x), 3*e.Width))
	x = l.add(x, l.mul(l.dense(learned+"attn.proj", attended, e.Width), perChannel("ls1.gamma")))
	hidden := l.gelu(l.dense(learned+"mlp.fc1", norm("norm2", x), hiddenFactor*e.Width))
	return l.add(x, l.mul(l.dense(learned+"mlp.fc2", hidden, e.Width), perChannel("ls2.gamma")))
}

// encode returns the patches' features after each block, as pictures of side×side. Prompts, which may be nil,
// join after the frozen blocks, so that no gradient has to pass through those.
func encode[T any](l layers[T], e Encoder, network string, picture T, prompts *T, side int) []T {
	x := embed(l, e, network, picture, side)
	var features []T
	for block := range e.Blocks {
		if block == e.Frozen && prompts != nil {
			const gain = 0.05 // an untrained projection must not drown the pretrained features
			hint := l.conv(network+"/prompts", l.fold(*prompts, tokenCell/cue.Cell), pointwise(e.Width))
			x = l.add(x, l.tokens(l.affine(hint, gain, 0)))
		}
		x = transformerBlock(l, e, network, block, x)
		features = append(features, l.grid(l.layerNorm(x), side))
	}
	return features
}

// decode brings the encoder's middle and last features up to the resolution of the cells, whose own detail places the rim.
func decode[T any](l layers[T], network string, features []T, cells T) T {
	const fineWidth, middleWidth, coarseWidth = 32, 48, 96
	fine := batchUnit(l, network+"/fine", cells, fineWidth)
	middle := batchUnit(l, network+"/middle", l.halve(fine), middleWidth)
	x := l.stack(features[(len(features)-1)/2], features[len(features)-1])
	x = l.relu(l.batchNormConv(network+"/features", x, convSpec{channels: coarseWidth, kernel: 1, stride: 1}), 0)
	x = batchUnit(l, network+"/coarse", x, coarseWidth)
	x = l.unfold(l.conv(network+"/coarse/up", x, pointwise(4*middleWidth)), 2)
	x = batchUnit(l, network+"/middle/out", l.add(middle, x), middleWidth)
	x = l.double(l.conv(network+"/middle/up", x, pointwise(fineWidth)))
	return batchUnit(l, network+"/fine/out", l.add(fine, x), fineWidth)
}
