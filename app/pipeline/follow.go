package pipeline

import (
	"context"
	"errors"
	"slices"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/track"
)

// A refiner is heard only while its outline and the tracked one have these Dice, and then has this share of the say.
const (
	agreesOnKey, agreesLater = 0.85, 0.9
	refinerShare             = 0.3
)

// object is a part of one label's mask that moves as a whole. Its masks are of the scan area.
type object struct {
	tracker *track.Tracker
	key     *mask.Mask
	refined *mask.Mask // the refiner's outline in the key frame, or nil if it saw something else there
}

// objectsOf divides a mask into the lesions that lie apart. Specks go with the largest, so that losing one stops nothing.
func objectsOf(m *mask.Mask) (objects []*mask.Mask) {
	const gap, speck, most = 4, 40, 12
	for i, piece := range m.Grow(gap).Pieces() {
		part := mask.New(m.W, m.H)
		part.SetPiece(piece, true)
		if part.Intersect(m); i == 0 || part.Area() > speck && i < most {
			objects = append(objects, part)
		} else {
			objects[0].Union(part)
		}
	}
	return objects
}

func newObject(picture track.Picture, key *mask.Mask, refine reoutline) (object, error) {
	o := object{tracker: track.New(picture, key), key: key}
	if refine == nil {
		return o, nil
	}
	refined, err := refine(key)
	if err == nil && track.Agreement(refined, key) >= agreesOnKey {
		o.refined = refined
	}
	return o, err
}

// follow returns the object's mask in the next frame. Only the change in the refiner's outline since the key frame is
// taken, so that where it draws a rim otherwise than the user does, the user's way stays.
func (o object) follow(picture track.Picture, refine reoutline) (*mask.Mask, error) {
	if err := o.tracker.Follow(picture); err != nil {
		return nil, err
	}
	tracked := o.tracker.Move(o.key)
	if tracked.Empty() {
		return nil, track.Faded
	} else if o.refined == nil || refine == nil {
		return tracked, nil
	}
	expected := o.tracker.Move(o.refined)
	refined, err := refine(tracked)
	if err != nil || track.Agreement(refined, expected) < agreesLater {
		return tracked, err
	}
	return track.Nudge(tracked, expected, refined, refinerShare), nil
}

// trail is one label's masks on the frames after a key frame, as far as it could be followed.
type trail struct {
	masks []*mask.Mask
	lost  track.Loss // why it ends early, if it does
}

// follower tracks masks through one case.
type follower struct {
	source   *Source
	setup    annotation.Setup
	refiner  Refiner
	advanced func() // called for each frame
}

func (f follower) open(ctx context.Context, index int) (in *Input, picture track.Picture, refine reoutline, err error) {
	if err = ctx.Err(); err != nil {
		return nil, picture, nil, err
	}
	if in, err = f.source.Input(index, f.setup); err == nil && f.refiner != nil {
		refine, err = f.refiner.outlinerOf(ctx, in)
	}
	if err != nil {
		return nil, picture, nil, err
	}
	picture = track.Picture{Scan: in.Prepared, Seen: in.Footprint}
	if in.Prepared.IsColor() {
		picture.Scan = in.Echoes().Frame // Doppler's colour moves with the blood, not with the walls
	}
	return in, picture, refine, nil
}

// resume is trails for a mask that was itself carried, along lead and from the masks in start. It follows those again, since
// a mask that is moved on frame by frame frays and drifts. It does not if they no longer arrive at the mask.
func (f follower) resume(ctx context.Context, lead []int, start, key annotation.Layers, frames []int) (map[int]trail, error) {
	const same = 0.9 // Dice
	passed := len(lead) - 1
	if passed > 0 && slices.Equal(start.IDs(), key.IDs()) {
		trails, err := f.trails(ctx, lead[0], start, slices.Concat(lead[1:], frames), passed)
		if err != nil {
			return nil, err
		}
		arrived := 0
		for id, t := range trails {
			if len(t.masks) >= passed && track.Agreement(t.masks[passed-1], key[id]) >= same {
				trails[id], arrived = trail{t.masks[passed:], t.lost}, arrived+1
			}
		}
		if arrived == len(key) {
			return trails, nil
		}
	}
	return f.trails(ctx, lead[passed], key, frames, 0)
}

// trails follows each label of a key frame through some frames, of which the first few are only passed and not refined.
func (f follower) trails(ctx context.Context, keyIndex int, key annotation.Layers, frames []int, passed int) (map[int]trail, error) {
	if len(key) == 0 {
		return nil, nil
	}
	in, picture, refine, err := f.open(ctx, keyIndex)
	if err != nil {
		return nil, err
	}
	trails, following := map[int]trail{}, map[int][]object{}
	for id, m := range key {
		trails[id] = trail{lost: track.Left} // unless some of it is in the scan area
		for _, part := range objectsOf(m.Crop(in.Area)) {
			o, err := newObject(picture, part, refine)
			if err != nil {
				return nil, err
			}
			trails[id], following[id] = trail{}, append(following[id], o)
		}
	}
	for i, index := range frames {
		if len(following) == 0 {
			break
		}
		opener := f
		if i < passed {
			opener.refiner = nil
		} else {
			f.advanced()
		}
		if in, picture, refine, err = opener.open(ctx, index); err != nil {
			return nil, err
		}
		for id, objects := range following {
			t := trails[id]
			switch m, err := followAll(objects, picture, refine); {
			case errors.As(err, &t.lost):
				delete(following, id)
			case err != nil:
				return nil, err
			default:
				t.masks = append(t.masks, m.Place(in.Frame.Size(), in.Area.Min))
			}
			trails[id] = t
		}
	}
	return trails, nil
}

func followAll(objects []object, picture track.Picture, refine reoutline) (*mask.Mask, error) {
	all := mask.New(picture.Scan.Size().X, picture.Scan.Size().Y)
	for _, o := range objects {
		m, err := o.follow(picture, refine)
		if err != nil {
			return nil, err
		}
		all.Union(m)
	}
	return all, nil
}
