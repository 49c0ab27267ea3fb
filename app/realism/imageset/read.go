package imageset

import (
	"cmp"
	"context"
	"slices"

	"sonolens/app/batch"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// Picture is one frame of a scan.
type Picture struct {
	*study.Case
	Frame int
}

// framesPerFile keeps a long cine from outweighing the other scans.
const framesPerFile = 16

// Pictures lists each still, and evenly spaced frames of each cine or volume. It tells warn of files that cannot be opened.
func (s *Set) Pictures(ctx context.Context, warn func(string)) ([]Picture, error) {
	byCase := make([][]Picture, len(s.Cases))
	problems := batch.ForEach(ctx, len(s.Cases), nil, func(i int) error {
		file, err := scan.Open(s.Cases[i].Path)
		if err != nil {
			return err
		}
		count := min(file.Frames, framesPerFile)
		for n := range count {
			byCase[i] = append(byCase[i], Picture{&s.Cases[i], n * file.Frames / count})
		}
		return file.Close()
	})
	pictures := slices.Concat(byCase...)
	return pictures, WarnOnly(ctx, problems, len(pictures), warn)
}

// WarnOnly turns a batch's failures into warnings, unless it was cancelled or nothing came of it.
func WarnOnly(ctx context.Context, problems []error, good int, warn func(string)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if good == 0 && len(problems) > 0 {
		return problems[0]
	}
	for _, problem := range problems {
		warn("left out " + problem.Error())
	}
	return nil
}

// Reading says how pictures are prepared, beyond each case's stored setup.
type Reading struct {
	// HideText also fills in the lettering that is found.
	HideText bool
	// Area overrides the scan area.
	Area     pipeline.AreaChoice
	Progress func(done, total int) // may be nil
}

// Read calls use, from several goroutines, with the place and the pixels of each picture. It returns the failures.
func (r Reading) Read(ctx context.Context, pictures []Picture, use func(i int, in *pipeline.Input) error) []error {
	var files [][]int // each is opened once
	places := map[*study.Case]int{}
	for i, picture := range pictures {
		if _, known := places[picture.Case]; !known {
			places[picture.Case], files = len(files), append(files, nil)
		}
		files[places[picture.Case]] = append(files[places[picture.Case]], i)
	}
	return batch.ForEach(ctx, len(files), r.Progress, func(n int) error {
		source, setup, err := pipeline.OpenWithSetup(*pictures[files[n][0]].Case)
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		if setup = r.Area.Apply(setup, source.Size); r.HideText {
			setup = setup.ForSharing()
		}
		for _, i := range files[n] {
			in, err := source.Input(pictures[i].Frame, setup)
			if err != nil {
				return err
			}
			if err := cmp.Or(ctx.Err(), use(i, in)); err != nil {
				return err
			}
		}
		return nil
	})
}
