package codec

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
)

// BaselineJPEG decodes an 8-bit lossy frame into full-size planes, and says whether they are YCbCr.
// The stream's own markers outweigh a DICOM header that says RGB, which many scanners write regardless.
func BaselineJPEG(data []byte, header JPEGHeader, taggedRGB bool) (planes []byte, isYCbCr bool, err error) {
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, false, fmt.Errorf("%w: %w", errDamagedJPEG, err)
	}
	size := header.Size
	pixels := size.X * size.Y
	planes = make([]byte, pixels*header.Components)
	switch img := decoded.(type) {
	case *image.Gray:
		upsample(planes, size, img.Pix, img.Stride, image.Pt(1, 1))
	case *image.RGBA:
		for i := range pixels {
			planes[i], planes[pixels+i], planes[2*pixels+i] = img.Pix[4*i], img.Pix[4*i+1], img.Pix[4*i+2]
		}
	case *image.YCbCr:
		step := chromaSteps[img.SubsampleRatio]
		upsample(planes, size, img.Y, img.YStride, image.Pt(1, 1))
		upsample(planes[pixels:], size, img.Cb, img.CStride, step)
		upsample(planes[2*pixels:], size, img.Cr, img.CStride, step)
		isYCbCr = !taggedRGB || header.markedYCbCr || step != image.Pt(1, 1)
	default:
		return nil, false, errDamagedJPEG
	}
	return planes, isYCbCr, nil
}

var chromaSteps = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
}

// upsample fills a plane from one with a sample every step pixels. Halved chroma is interpolated,
// as the libjpeg inside other viewers does, so that the edges of colour flow look the same.
func upsample(dst []byte, size image.Point, src []byte, stride int, step image.Point) {
	width, height := (size.X+step.X-1)/step.X, (size.Y+step.Y-1)/step.Y
	for y := range size.Y {
		out, near := dst[y*size.X:][:size.X], src[y/step.Y*stride:][:width]
		switch {
		case step.X == 1:
			copy(out, near)
		case step == image.Pt(2, 1):
			interpolateRow(out, near, near, 4, 8)
		case step == image.Pt(2, 2):
			farY := min(max(y/2+y%2*2-1, 0), height-1)
			interpolateRow(out, near, src[farY*stride:][:width], 8, 7)
		default:
			for x := range out {
				out[x] = near[x/step.X]
			}
		}
	}
}

// interpolateRow weighs the nearer sample 3 to 1 both ways. The biases round alternately down and up.
func interpolateRow(out, near, far []byte, leftBias, rightBias uint32) {
	far = far[:len(near)]
	before := 3*uint32(near[0]) + uint32(far[0])
	out[0] = byte((4*before + leftBias) >> 4)
	for x := 1; x < len(near); x++ {
		here := 3*uint32(near[x]) + uint32(far[x])
		out[2*x-1] = byte((3*before + here + rightBias) >> 4)
		out[2*x] = byte((3*here + before + leftBias) >> 4)
		before = here
	}
	if len(out)%2 == 0 {
		out[len(out)-1] = byte((4*before + rightBias) >> 4)
	}
}
