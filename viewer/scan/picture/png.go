package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	pngMagic      = "\x89PNG\r\n\x1a\n"
	pngHeaderEnd  = len(pngMagic) + 25 // after the IHDR chunk
	maxTextLength = 64 << 10
	// Between the key and the text of an iTXt chunk: not compressed, no language, no translated key.
	plainUTF8 = "\x00\x00\x00\x00"
)

var pngEncoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoderPool{}}

type encoderPool struct{ pool sync.Pool }

func (p *encoderPool) Put(buffer *png.EncoderBuffer) { p.pool.Put(buffer) }

func (p *encoderPool) Get() *png.EncoderBuffer {
	buffer, _ := p.pool.Get().(*png.EncoderBuffer)
	return buffer
}

// EncodePNG writes img with one text chunk for each entry of text.
func EncodePNG(w io.Writer, img image.Image, text map[string]string) error {
	var chunks []byte
	for _, key := range slices.Sorted(maps.Keys(text)) {
		if key == "" || len(key) > 79 || !isASCII(key) {
			return fmt.Errorf("%q cannot be a PNG text key", key)
		}
		if isASCII(text[key]) {
			chunks = appendChunk(chunks, "tEXt", key+"\x00"+text[key])
		} else {
			chunks = appendChunk(chunks, "iTXt", key+"\x00"+plainUTF8+text[key])
		}
	}
	if rgba, ok := img.(*image.RGBA); ok && !rgba.Rect.Empty() && rgba.Opaque() {
		return encodeColour(w, rgba, chunks)
	}
	if paletted, ok := img.(*image.Paletted); ok {
		img = withByteIndices(paletted)
	}
	var encoded bytes.Buffer
	if err := pngEncoder.Encode(&encoded, img); err != nil {
		return err
	}
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(slices.Concat(encoded.Next(pngHeaderEnd), chunks)), &encoded))
	return err
}

// withByteIndices lengthens a short palette, whose indices the library would pack into bits one pixel at a time.
func withByteIndices(img *image.Paletted) *image.Paletted {
	const shortest = 17
	longer := *img
	longer.Palette = slices.Concat(img.Palette, slices.Repeat(color.Palette{color.Black}, max(shortest-len(img.Palette), 0)))
	return &longer
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == 0 || r > unicode.MaxASCII })
}

func appendChunk[Data string | []byte](file []byte, kind string, data Data) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// pngMetadata reads the chunks before the pixels.
func pngMetadata(r *io.SectionReader) (facts Facts, turn orientation) {
	var head [8]byte
	for at := int64(pngHeaderEnd); ; {
		if _, err := r.ReadAt(head[:], at); err != nil || string(head[4:]) == "IDAT" {
			return facts, turn
		}
		length := int64(binary.BigEndian.Uint32(head[:]))
		chunk := io.NewSectionReader(r, at+8, min(length, maxTextLength))
		switch string(head[4:]) {
		case "eXIf":
			turn = tiffOrientation(chunk)
		case "tEXt", "iTXt":
			data, _ := io.ReadAll(chunk) // the decoder reports a damaged file
			key, value, _ := strings.Cut(string(data), "\x00")
			facts.read(key, strings.TrimPrefix(value, plainUTF8))
		}
		at += length + 12
	}
}
