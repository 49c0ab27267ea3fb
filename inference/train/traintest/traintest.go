// Package traintest makes a stand-in for pretrained weights.
package traintest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
)

// Blocks is how many the Encoder has.
const Blocks = 2

// Encoder returns a safetensors file of a small DINOv2 with random weights, under timm's names.
func Encoder(tb testing.TB) []byte {
	tb.Helper()
	const width = 128
	shapes := map[string][]uint64{
		"cls_token": {1, 1, width}, "pos_embed": {1, 1 + 7*7, width},
		"patch_embed.proj.weight": {width, 3, 14, 14}, "patch_embed.proj.bias": {width},
		"norm.weight": {width}, "norm.bias": {width},
	}
	for block := range Blocks {
		prefix := fmt.Sprint("blocks.", block, ".")
		shapes[prefix+"ls1.gamma"], shapes[prefix+"ls2.gamma"] = []uint64{width}, []uint64{width}
		for name, shape := range map[string][]uint64{
			"norm1": {width}, "attn.qkv": {3 * width, width}, "attn.proj": {width, width},
			"norm2": {width}, "mlp.fc1": {4 * width, width}, "mlp.fc2": {width, 4 * width},
		} {
			shapes[prefix+name+".weight"], shapes[prefix+name+".bias"] = shape, shape[:1]
		}
	}
	tensors, random := map[string]safetensors.TensorView{}, rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		count, mean := uint64(1), 0.0
		for _, size := range shapes[name] {
			count *= size
		}
		if len(shapes[name]) == 1 && !strings.HasSuffix(name, "bias") {
			mean = 0.8
		}
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(mean + 0.08*random.NormFloat64())
		}
		data, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for a type without a fixed size
		var err error
		if tensors[name], err = safetensors.NewTensorView(safetensors.F32, shapes[name], data); err != nil {
			tb.Fatal(err)
		}
	}
	content, err := safetensors.Serialize(tensors, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return content
}
