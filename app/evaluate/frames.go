package evaluate

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// extent is the frames on which a case is scored.
type extent struct {
	frames []int
	key    int // the place among them of the one with the largest reference, which stands for the case in pictures
}

// caseReader makes the samples of one case.
type caseReader struct {
	*openJob
	extent
	source  *pipeline.Source // nil if nothing is known of the case
	setup   annotation.Setup
	truth   edit.Truth
	ignored map[int]*mask.Mask
	slices  int // a volume's, or 0
}

func (b *openJob) openCase(c entry) (*caseReader, error) {
	r := &caseReader{openJob: b}
	source, setup, err := pipeline.OpenWithSetup(*c.Case)
	if errors.Is(err, scan.ErrNoImage) && len(c.MaskPaths) == 0 { // a DICOM report among the scans
		return r, nil
	} else if err != nil {
		return nil, err
	}
	if r.truth, err = readTruth(source, b.Protocol); err == nil && len(r.truth.Frames) > 0 {
		r.ignored, err = edit.Ignored(*c.Case, source.Size)
	}
	if err != nil || len(r.truth.Frames) == 0 {
		_ = source.Close()
		return r, err
	}
	r.source, r.setup = source, setup
	r.chooseFrames()
	return r, nil
}

func (r *caseReader) close() {
	if r != nil && r.source != nil {
		_ = r.source.Close() // it was only read
	}
}

// chooseFrames takes a cine's annotated frames, and every slice of each annotated volume.
func (r *caseReader) chooseFrames() {
	r.frames = r.truth.Outlined()
	if r.Protocol.FirstFrame {
		r.frames = []int{0}
	} else if r.source.Slices > 1 {
		r.slices = r.source.Slices
		r.frames = wholeVolumes(r.frames, r.slices)
	}
	largest := 0
	for place, frame := range r.frames {
		if area := r.traced(frame).union().Area(); area > largest {
			r.key, largest = place, area
		}
	}
}

// wholeVolumes lists every slice of the volumes that some rising frames lie in.
func wholeVolumes(frames []int, depth int) (all []int) {
	for _, frame := range frames {
		if len(all) > 0 && frame <= all[len(all)-1] {
			continue
		}
		for slice := range depth {
			all = append(all, frame/depth*depth+slice)
		}
	}
	return all
}

func (r *caseReader) traced(frame int) parts {
	return r.recipe.structures().inReference(r.truth.Frames[frame].Layers, r.source.Size)
}

// sliceSpacing is in millimetres, or 0 if the file has no calibration of its own.
func sliceSpacing(grid *scan.Grid, calibrated bool) float64 {
	if grid == nil || !calibrated {
		return 0
	}
	return r3.Norm(grid.Steps[2])
}

// sample prepares the frame at a place in the extent.
func (r *caseReader) sample(place int) (*sample, error) {
	if r.source == nil {
		return &sample{status: NoMask}, nil
	}
	frame := r.frames[place]
	own, err := r.source.Input(frame, r.setup)
	if err != nil {
		return nil, err
	}
	tracings, err := r.tracings(frame)
	if err != nil {
		return nil, err
	}
	if err := own.CheckCovers(slices.Concat(tracings...)...); err != nil {
		return nil, err
	}
	s := newSample(own, r.Protocol)
	s.extent, s.frame, s.origin = r.extent, frame, r.truth.Frames[frame].Origin
	if s.click(tracings); s.status == Normal && place == r.key && !r.traced(frame).union().Empty() {
		return nil, fmt.Errorf("nothing is left of its mask in the scan area at %d×%d", s.in.Area.Dx(), s.in.Area.Dy())
	}
	if ignored := r.ignored[frame]; ignored != nil && s.origin == annotation.Supplied {
		s.ignored = s.working(ignored)
	}
	s.calibrate(r.source.Scale(r.setup))
	_, _, calibrated := r.source.Calibration()
	s.scale.slices, s.scale.sliceMM = r.slices, sliceSpacing(r.source.Grid, calibrated)
	return s, nil
}

// tracings are each structure's lesions, which get a click each: one for each file that came with the case, or else its pieces.
func (r *caseReader) tracings(frame int) ([][]*mask.Mask, error) {
	traced, c := r.traced(frame), r.source.Case
	inFiles := frame == 0 && r.truth.Frames[frame].Origin == annotation.Supplied
	if inFiles && len(c.MaskPaths) > 1 && r.recipe.structures().areMerged() {
		tracings, err := edit.Tracings(c, r.source.Size)
		return [][]*mask.Mask{tracings}, err
	}
	tracings := make([][]*mask.Mask, len(traced))
	for i, m := range traced {
		if tracings[i] = []*mask.Mask{m}; !inFiles || len(c.MaskPaths) > 1 {
			tracings[i] = lesionsOf(m)
		}
	}
	return tracings, nil
}

// keySample prepares the frame that stands for a case.
func (b *openJob) keySample(c entry) (*sample, error) {
	r, err := b.openCase(c)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.sample(r.key)
}

// eachSample calls use on each frame of a case in turn, from the cache if it is there.
func (b *openJob) eachSample(c entry, use func(*sample) error) (err error) {
	files := ""
	if b.Cache != nil {
		files = b.stamp(c)
	}
	var reader *caseReader
	defer func() { reader.close() }()
	for place, count := 0, 1; place < count && err == nil; place++ {
		name := fmt.Sprintln(c.Path, place)
		s := b.Cache.find(name, files)
		if s == nil && reader == nil {
			reader, err = b.openCase(c)
		}
		if s == nil && err == nil {
			s, err = reader.sample(place)
		}
		if err == nil {
			count, err = len(s.frames), use(s)
			b.Cache.keep(name, files, s)
		}
	}
	return err
}
