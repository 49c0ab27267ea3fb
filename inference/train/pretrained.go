package train

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/image/draw"
)

// pretrained reads a safetensors file's weights. After the first that is amiss, it keeps the error and gives zeros.
type pretrained struct {
	file safetensors.SafeTensors
	err  error
}

// read returns a tensor that must have the given shape.
func (p *pretrained) read(name string, dims ...int) array {
	values := newArray(dims...)
	tensor, found := p.file.Tensor(name)
	switch {
	case p.err != nil:
	case !found:
		p.err = fmt.Errorf("it has no tensor %s", name)
	case !slices.Equal(shapeOf(tensor), dims):
		p.err = fmt.Errorf("its %s has shape %v, not %v", name, tensor.Shape(), dims)
	case tensor.DType() != safetensors.F32:
		p.err = fmt.Errorf("its %s is %s, not F32", name, tensor.DType())
	default:
		_, p.err = binary.Decode(tensor.Data(), binary.LittleEndian, values.Data)
	}
	return values
}

func (p *pretrained) has(name string) bool {
	_, found := p.file.Tensor(name)
	return found
}

func shapeOf(tensor safetensors.TensorView) (dims []int) {
	for _, size := range tensor.Shape() {
		dims = append(dims, int(size))
	}
	return dims
}

// Import gives a new trainer's encoder its weights, from a safetensors file of DINOv2 as timm names them.
func (t *Trainer) Import(content []byte) error {
	file, err := safetensors.Deserialize(content)
	if err != nil {
		return fmt.Errorf("not a safetensors file, or a damaged one: %w", err)
	}
	if err := t.importEncoder(&pretrained{file: file}); err != nil {
		return fmt.Errorf("%w; the encoder must be DINOv2 as timm stores it, such as timm/vit_small_patch14_dinov2.lvd142m", err)
	}
	t.data += fmt.Sprintf("+%x", sha256.Sum256(content))
	return nil
}

// encoderWidth is the length of DINOv2's tokens.
func (p *pretrained) encoderWidth() int {
	tensor, _ := p.file.Tensor("pos_embed")
	shape := shapeOf(tensor)
	switch {
	case len(shape) != 3 || shape[1] < 2 || shape[2] == 0 || shape[2]%headWidth != 0:
		p.err = errors.New("it is not a vision transformer with timm's names")
	case p.has("reg_token"):
		p.err = errors.New("it has register tokens")
	default:
		return shape[2]
	}
	return 0
}

func (t *Trainer) importEncoder(p *pretrained) error {
	network, width := t.settings.maskNetwork(), p.encoderWidth()
	if p.err != nil {
		return p.err
	}
	t.settings.Encoder.Width = width
	kernel, bias := forGrey(p.read("patch_embed.proj.weight", width, 3, patchSide, patchSide), p.read("patch_embed.proj.bias", width))
	t.store.set(network+frozenPart+"patches/kernel", kernel.tensor())
	t.store.set(network+frozenPart+"patches/bias", bias.tensor())
	p.copyTransformer(t.store, t.settings.Encoder, network, t.settings.maskSize()/tokenCell)
	return p.err
}

// copyTransformer stores the encoder's blocks, and its positions for a square with so many tokens a side.
func (p *pretrained) copyTransformer(to *store, e Encoder, network string, tokens int) {
	set := func(name string, values array) { to.set(name, values.tensor()) }
	tensor, _ := p.file.Tensor("pos_embed")
	side, width := int(math.Sqrt(float64(tensor.Shape()[1]-1))), e.Width
	positions := resizePositions(p.read("pos_embed", 1, 1+side*side, width), side, tokens)
	for i, value := range p.read("cls_token", 1, 1, width).Data {
		positions.Data[i] += value
	}
	set(network+positionsPart, positions)

	hidden := hiddenFactor * width
	for block := 0; block < e.Blocks && p.err == nil; block++ {
		theirs := fmt.Sprint("blocks.", block, ".")
		fixed, learned := e.blockNames(network, block)
		for _, name := range []string{"norm1.weight", "norm1.bias", "norm2.weight", "norm2.bias", "ls1.gamma", "ls2.gamma"} {
			set(fixed+name, array{Dims: []int{1, 1, width}, Data: p.read(theirs+name, width).Data})
		}
		for name, dims := range map[string][]int{
			"attn.qkv": {3 * width, width}, "attn.proj": {width, width}, "mlp.fc1": {hidden, width}, "mlp.fc2": {width, hidden},
		} {
			set(learned+name+".weight", p.read(theirs+name+".weight", dims...))
			set(learned+name+".bias", p.read(theirs+name+".bias", dims[0]))
		}
	}
}

// The colours' normalisation that DINOv2 was trained with.
var imageNetMean, imageNetDeviation = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

// forGrey turns a convolution of RGB under ImageNet's normalisation into the same one of grey values from -1 to 1.
func forGrey(kernel, bias array) (greyKernel, greyBias array) {
	const taps = patchSide * patchSide
	greyKernel = newArray(kernel.Dims[0], 1, patchSide, patchSide)
	for i, weight := range kernel.Data {
		output, colour := i/(3*taps), i/taps%3
		greyKernel.Data[output*taps+i%taps] += weight * 0.5 / imageNetDeviation[colour]
		bias.Data[output] += weight * (0.5 - imageNetMean[colour]) / imageNetDeviation[colour]
	}
	return greyKernel, bias
}

// resizePositions resamples the patches' position embeddings as timm does: bicubic, without aliasing.
func resizePositions(positions array, from, to int) array {
	width := positions.Dims[2]
	scale := float64(from) / float64(to)
	shares := make([][]float64, to)
	for i := range shares {
		total := 0.0
		for j := range from {
			share := 0.0
			if distance := math.Abs(float64(j)+0.5-(float64(i)+0.5)*scale) / max(scale, 1); distance < draw.CatmullRom.Support {
				share = draw.CatmullRom.At(distance)
			}
			shares[i], total = append(shares[i], share), total+share
		}
		for j := range from {
			shares[i][j] /= total
		}
	}
	resized := newArray(1, 1+to*to, width)
	copy(resized.Data, positions.Data[:width])
	for i := range to * to {
		token := resized.Data[(1+i)*width:][:width]
		for j := range from * from {
			if share := float32(shares[i/to][j/from] * shares[i%to][j%from]); share != 0 {
				for channel, value := range positions.Data[(1+j)*width:][:width] {
					token[channel] += share * value
				}
			}
		}
	}
	return resized
}
