package pipeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"time"

	"sonolens/app"
	"sonolens/inference"
	"sonolens/viewer/frame"
)

// Translation is a network's picture of one frame.
type Translation struct {
	Picture *frame.Frame // of the whole frame's size, and black outside the scan
	Model   inference.Model
	Took    time.Duration
	Signs   inference.Signs
}

// Translator is the part of *inference.Translator that draws.
type Translator interface {
	Draw(*frame.Frame) (*frame.Frame, inference.Signs, error)
	Model() inference.Model
}

// Translate shows the network a frame's scan area alone.
func Translate(translator Translator, in *Input) (*Translation, error) {
	start := time.Now()
	shown := in.ShownTo(translator.Model())
	releaseAfterLarge(in.Frame)
	picture, signs, err := translator.Draw(shown.Frame)
	if err != nil {
		return nil, err
	}
	kept := cmp.Or(in.Footprint, shown.Seen)
	if in.Footprint != nil && shown.Seen != nil {
		kept = in.Footprint.Clone().Intersect(shown.Seen)
	}
	return &Translation{in.inFrame(picture, kept), translator.Model(), time.Since(start), signs}, nil
}

// SyntheticMark is what the metadata of a model's pictures says.
func SyntheticMark(model inference.Model) string {
	return fmt.Sprintf("translated by Sonolens with model %s (SHA-256 %.12s); not for diagnosis", model.Name, model.SHA256)
}

// translationKey is a digest of all that decides a frame's translation.
func translationKey(model inference.Model, in *Input) string {
	key := fmt.Append(nil, app.Version, model.SHA256, model.Range(), in.Frame.Size(), in.Area, PixelDigest(in.Prepared))
	if model.OutputRange() != model.Range() {
		key = fmt.Append(key, model.OutputRange())
	}
	if in.Footprint != nil {
		key, _ = binary.Append(key, binary.LittleEndian, in.Footprint.Words) // fails only for a type without a fixed size
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(key))
}

// PixelDigest is the same for frames that a network is given alike.
func PixelDigest(f *frame.Frame) [sha256.Size]byte {
	if rgba, ok := f.Image.(*image.RGBA); ok {
		return sha256.Sum256(rgba.Pix)
	}
	return sha256.Sum256(f.Gray(frame.Luma).Pix)
}
