package augment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/app/study"
	"sonolens/inference/synth/heart"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// sample is a labelled picture. Its pixels are read again when they are needed.
type sample struct {
	imageset.Picture
	truth   *mask.Mask // in the whole frame
	area    image.Rectangle
	pixels  [sha256.Size]byte
	digest  string // of pixels and truth
	patient string // of a real picture, once patients who share one are joined
}

// source is a set's labelled pictures.
type source struct {
	*imageset.Set
	label   int
	samples []*sample
}

func pictures(samples []*sample) []imageset.Picture {
	all := make([]imageset.Picture, len(samples))
	for i, s := range samples {
		all[i] = s.Picture
	}
	return all
}

// findLabelled finds the pictures of a set that have a mask.
func findLabelled(ctx context.Context, set *imageset.Set, label int, warn func(string)) (*source, error) {
	store, err := annotation.OpenStore("")
	if err != nil {
		return nil, err
	}
	var alsoLabel int
	if label == 0 {
		labels, err := store.LoadLabels(set.Study)
		if err != nil {
			return nil, err
		}
		cavity, _ := labels.Named(heart.LV.String())
		label = max(cavity.ID, 1)
		// Cardiologists close the cavity at the mitral annulus, so the leaflets lie inside it.
		if leaflets, _ := labels.Named(heart.MitralValve.String()); cavity.ID != 0 {
			alsoLabel = leaflets.ID
		}
	}
	byCase := make([][]*sample, len(set.Cases))
	problems := batch.ForEach(ctx, len(set.Cases), nil, func(i int) (err error) {
		byCase[i], err = labelledFrames(store, &set.Cases[i], label, alsoLabel)
		return err
	})
	s := &source{set, label, slices.Concat(byCase...)}
	if err := imageset.WarnOnly(ctx, problems, len(s.samples), warn); err != nil {
		return nil, err
	}
	if _, leftOut := (edit.Standard{}).KnownAmong(store, set.Cases); leftOut > 0 {
		warn(set.Root + ": " + edit.LeftOutMessage(leftOut))
	}
	switch unlabelled := len(set.Cases) - len(problems) - len(slices.DeleteFunc(byCase, func(s []*sample) bool { return s == nil })); {
	case len(s.samples) == 0:
		return nil, fmt.Errorf("%s has no masks", set.Root)
	case !slices.ContainsFunc(s.samples, func(s *sample) bool { return !s.truth.Empty() }):
		return nil, fmt.Errorf("no mask in %s has label %d; say which label is the structure's", set.Root, label)
	case unlabelled > 0:
		warn(fmt.Sprintf("%s: left out %d of %d scans, which have no mask", set.Root, unlabelled, len(set.Cases)))
	}
	return s, nil
}

func labelledFrames(store *annotation.Store, c *study.Case, label, alsoLabel int) ([]*sample, error) {
	scan, setup, err := pipeline.OpenWithSetup(*c)
	if err != nil {
		return nil, err
	}
	defer func() { _ = scan.Close() }()
	record, err := store.Load(*c, scan.Size)
	if err != nil {
		return nil, err
	}
	truth, err := edit.Standard{}.TruthOf(*c, record, scan.Frames)
	if err != nil {
		return nil, err
	}
	var samples []*sample
	for _, i := range truth.Outlined() {
		in, err := scan.Input(i, setup)
		if err != nil {
			return nil, err
		}
		layers := truth.Frames[i].Layers
		s := &sample{Picture: imageset.Picture{Case: c, Frame: i}, truth: layers.Of(label, scan.Size).Clone().Union(layers.Of(alsoLabel, scan.Size)), area: in.Area}
		s.pixels = sha256.Sum256(in.Prepared.Gray(frame.Luma).Pix)
		s.digest = fmt.Sprintf("%x %v %x", s.pixels, in.Area, sha256.Sum256(s.truth.Gray().Pix))
		samples = append(samples, s)
	}
	return samples, nil
}
