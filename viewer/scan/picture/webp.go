package picture

import (
	"encoding/binary"
	"image"
	"io"

	_ "golang.org/x/image/webp" // registers the format
)

func isWebP(head []byte) bool {
	return len(head) >= 12 && string(head[:4]) == "RIFF" && string(head[8:12]) == "WEBP"
}

// webpMetadata walks the file's chunks.
func webpMetadata(r *io.SectionReader) (lossy bool, turn orientation) {
	var head [8]byte
	for at := int64(12); ; {
		if _, err := r.ReadAt(head[:], at); err != nil {
			return lossy, turn
		}
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		switch string(head[:4]) {
		case "VP8 ":
			lossy = true
		case "EXIF":
			turn = tiffOrientation(io.NewSectionReader(r, at+8, length))
		}
		at += 8 + length + length%2
	}
}

// fromVideoRange mends a lossy WebP. Its black is 16 and its white 235, but the library hands it on as if it were JPEG's 0 to 255.
func fromVideoRange(img image.Image) image.Image {
	planes, ok := img.(*image.YCbCr)
	if clear, hasAlpha := img.(*image.NYCbCrA); hasAlpha {
		planes = &clear.YCbCr
	} else if !ok {
		return img
	}
	stretch := func(plane []uint8, from, to, span int) {
		for i, level := range plane {
			plane[i] = uint8(min(max(float64(to)+float64(int(level)-from)*255/float64(span)+0.5, 0), 255))
		}
	}
	stretch(planes.Y, 16, 0, 219)
	stretch(planes.Cb, 128, 128, 224)
	stretch(planes.Cr, 128, 128, 224)
	return img
}
