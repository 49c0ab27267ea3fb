// Package track follows an outlined object through a cine.
//
// A mesh over the object is fitted to each frame: block matching finds it, and optical flow deforms it. The frame is
// compared with the key frame and with a running mean of the frames since, in which speckle averages out. The key frame's
// share keeps errors from adding up, and a mask is always moved from the key frame, so it does not wear.
package track

import (
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Loss is a way of losing an object.
type Loss string

func (l Loss) Error() string { return string(l) }

// The losses.
const (
	Left     Loss = "it has left the scan"
	Unlike   Loss = "nothing there looks like it"
	Faded    Loss = "it no longer stands out from its surroundings"
	Deformed Loss = "its size has changed too much"
)

const (
	surroundings = 1.6 // the patch's side over the object's
	keyShare     = 0.3 // of the reference
	renewal      = 0.3 // the newest frame's share of the running mean
)

// Picture is a frame's scan. All of one cine have the same size.
type Picture struct {
	Scan *frame.Frame
	Seen *mask.Mask // the pixels that hold echoes; nil for all
}

func (p Picture) echoesAround(at image.Point, reach int) bool {
	return p.Seen == nil || p.Seen.At(at.X-reach, at.Y) && p.Seen.At(at.X+reach, at.Y) && p.Seen.At(at.X, at.Y-reach) && p.Seen.At(at.X, at.Y+reach)
}

// Tracker follows one object from its key frame. It serves one goroutine at a time.
type Tracker struct {
	step          float64 // pixels from one sample to the next
	resting, mesh mesh
	key, recent   *view
	// Weights for the object, for the band around it, and for both as they count in matching.
	inside, around, near patch
}

// New starts from an object's mask, which must not be empty.
func New(key Picture, object *mask.Mask) *Tracker {
	bounds := object.Bounds()
	t := &Tracker{step: max(surroundings*float64(max(bounds.Dx(), bounds.Dy()))/side, 1)}
	middle := bounds.Min.Add(bounds.Max)
	t.resting = restingMesh(r2.Vec{X: math.Round(float64(middle.X)/2/t.step) - side/2, Y: math.Round(float64(middle.Y)/2/t.step) - side/2})
	t.mesh = t.resting
	t.key = t.look(t.reduce(key))
	t.recent = new(*t.key)

	small := mask.New(side, side)
	for run := range object.Runs() {
		from := mask.Pixel(r2.Sub(r2.Scale(1/t.step, mask.Centre(image.Pt(run.X0, run.Y))), t.resting[0]))
		small.SetRun(mask.Run{Y: from.Y, X0: from.X, X1: int((float64(run.X1)-0.5)/t.step-t.resting[0].X) + 1}, true)
	}
	t.inside, t.around = patchOf(small), patchOf(small.Grow(6).Subtract(small))
	length := max(small.Bounds().Dx(), small.Bounds().Dy())
	t.near = patchOf(small.Grow(8 + max(side/2-length, 0)/2)) // a small object needs more of its surroundings
	t.near.blur(3)
	return t
}

func patchOf(m *mask.Mask) (p patch) {
	for run := range m.Runs() {
		for x := run.X0; x < run.X1; x++ {
			p[run.Y*side+x] = 1
		}
	}
	return p
}

// reduced is a picture with about one pixel to a sample.
type reduced struct {
	Picture
	grey *image.Gray
}

func (t *Tracker) reduce(p Picture) reduced {
	size := p.Scan.Size()
	size = image.Pt(max(int(float64(size.X)/t.step), 2), max(int(float64(size.Y)/t.step), 2))
	return reduced{p, frame.New(p.Scan.Gray(frame.Luma)).Resize(size).Gray(frame.Luma)}
}

// look samples a picture under the mesh.
func (t *Tracker) look(p reduced) *view {
	v, bounds, size := &view{}, p.Scan.Bounds(), p.grey.Rect.Size()
	scaleX, scaleY := float64(size.X)/float64(bounds.Dx()), float64(size.Y)/float64(bounds.Dy())
	// A sample at the rim of the echoes is mixed with the black beyond.
	rim := int(t.step) + 1
	for i := range ties {
		at := r2.Scale(t.step, t.mesh.at(&ties[i]))
		pixel := mask.Pixel(at)
		if !pixel.In(bounds) || !p.echoesAround(pixel, rim) {
			continue
		}
		x, y := at.X*scaleX-0.5, at.Y*scaleY-0.5
		left, top := min(int(x), size.X-2), min(int(y), size.Y-2)
		across, down := x-float64(left), y-float64(top)
		upper, lower := p.grey.Pix[top*size.X+left:], p.grey.Pix[(top+1)*size.X+left:]
		v.level[i] = (1-down)*((1-across)*float64(upper[0])+across*float64(upper[1])) + down*((1-across)*float64(lower[0])+across*float64(lower[1]))
		v.seen[i] = 1
	}
	return v
}

// Follow finds the object in the next frame, or returns a Loss.
func (t *Tracker) Follow(next Picture) error {
	picture, last := t.reduce(next), t.mesh
	reference := new(*t.recent)
	reference.takeIn(t.key, keyShare)
	t.mesh.shift(reference.smoothed(1), t.look(picture).smoothed(1), &t.near)
	for _, radius := range []int{2, 2, 1, 1, 1, 1} {
		t.mesh.deform(reference.smoothed(radius), t.look(picture).smoothed(radius), &t.near, &t.resting, &last)
	}
	found := t.look(picture)
	err := t.judge(found)
	t.recent.takeIn(found, renewal)
	return err
}

// takeIn mixes a share of another view into v, or all of it where v has seen nothing.
func (v *view) takeIn(other *view, share float64) {
	for i, seen := range other.seen {
		if v.seen[i] == 0 {
			v.level[i], v.seen[i] = other.level[i], seen
		} else {
			v.level[i] += share * seen * (other.level[i] - v.level[i])
		}
	}
}

func (t *Tracker) judge(seen *view) error {
	const (
		leastSeen           = 0.6       // of what the key frame showed of the object
		likeRecent, likeKey = 0.84, 0.5 // correlations
		mostGrowth          = 5         // in area, either way
		distinct            = 0.5       // a contrast, in standard deviations, that is worth watching
		leastRemain         = 0.6       // of that contrast
	)
	// Likeness is judged through a wide blur, so that new speckle on faint tissue is no loss.
	likeness := func(v *view) float64 { return compare(v.smoothed(3), seen.smoothed(3), &t.near).correlation() }
	key, found := t.key.smoothed(1), seen.smoothed(1)
	keySpread, spread := compare(key, found, &t.near).spreads()
	keyInside, inside := compare(key, found, &t.inside).means()
	keyAround, around := compare(key, found, &t.around).means()
	keyContrast, contrast := (keyInside-keyAround)/keySpread, (inside-around)/spread
	growth := r2.Cross(t.mesh.axes())
	switch {
	case compare(key, found, &t.inside).weight < leastSeen*compare(key, key, &t.inside).weight:
		return Left
	case likeness(t.recent) < likeRecent || likeness(t.key) < likeKey:
		return Unlike
	case growth > mostGrowth || growth < 1.0/mostGrowth:
		return Deformed
	case math.Abs(keyContrast) > distinct && contrast/keyContrast < leastRemain:
		return Faded
	}
	return nil
}

// Move takes a mask of the key frame, at or close to the object, to the frame last followed.
func (t *Tracker) Move(m *mask.Mask) *mask.Mask { return warp(m, &t.resting, &t.mesh, t.step) }
