package evaluate

import (
	"image"
	"sync"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/inference"
	"sonolens/viewer/frame"
)

// The most that a Cache holds, in bytes. Cases beyond that are made afresh for each run.
const (
	pictureBudget  = 384 << 20
	gradientBudget = 256 << 20
	// gradientBytes is what an outliner takes for a pixel: its plane, and about half of its tiles.
	gradientBytes = 14
)

// Cache keeps a study's scans, translations and gradients from one run to the next.
// Runs that share it take turns. The zero value is ready, and nil keeps nothing.
type Cache struct {
	turn   sync.Mutex
	tried  atomic.Pointer[string] // the SHA-256 of the last model that passed its trial
	labels sync.Map               // keptLabels by path

	guard               sync.Mutex
	loading             loading
	kept                map[string]keptSample // by path and frame
	pictures, gradients int
}

// loading is the part of a protocol that every part of a sample depends on.
type loading struct {
	size    int
	channel frame.Channel
	scored  string // the structures and frames
}

type keptSample struct {
	*sample
	stamp               string
	pictures, gradients int
}

func (c *Cache) tryOnce(model inference.Model, trial func() error) error {
	if c == nil {
		return trial()
	}
	if tried := c.tried.Load(); tried != nil && *tried == model.SHA256 {
		return nil
	}
	err := trial()
	if err == nil {
		c.tried.Store(&model.SHA256)
	}
	return err
}

// begin waits for the cache's turn, and returns the function that ends it.
func (c *Cache) begin(recipe Recipe) (end func()) {
	if c == nil {
		return func() {}
	}
	c.turn.Lock()
	if now := (loading{recipe.Protocol.Size, recipe.Protocol.ScanChannel, batch.Digest[any](recipe.Structures, recipe.Protocol.FirstFrame)}); now != c.loading {
		c.loading, c.kept, c.pictures, c.gradients = now, map[string]keptSample{}, 0, 0
	}
	return c.turn.Unlock
}

// find returns a case's sample, unless there is none or its files have changed.
func (c *Cache) find(path, stamp string) *sample {
	if c == nil {
		return nil
	}
	c.guard.Lock()
	defer c.guard.Unlock()
	if kept := c.kept[path]; kept.stamp == stamp {
		return kept.sample
	}
	return nil
}

// keep takes cases as they come and evicts none: each run reads them all in turn, so the oldest is the next one needed.
func (c *Cache) keep(path, stamp string, s *sample) {
	if c == nil {
		return
	}
	c.guard.Lock()
	defer c.guard.Unlock()
	c.pictures, c.gradients = c.pictures-c.kept[path].pictures, c.gradients-c.kept[path].gradients
	delete(c.kept, path)
	kept := keptSample{sample: s, stamp: stamp}
	if s.in != nil {
		kept.pictures = s.pictureBytes()
		kept.gradients = len(s.memos) * gradientBytes * s.in.Area.Dx() * s.in.Area.Dy()
	}
	if c.pictures+kept.pictures > pictureBudget {
		return
	}
	if c.gradients+kept.gradients > gradientBudget {
		clear(s.memos)
		kept.gradients = 0
	}
	c.kept[path], c.pictures, c.gradients = kept, c.pictures+kept.pictures, c.gradients+kept.gradients
}

func (s *sample) pictureBytes() int {
	bytes := 8 * len(s.traced.Words) * (len(s.lesions) + len(s.truth)*(1+len(s.predictions)))
	frames := map[*frame.Frame]bool{s.in.Frame: true, s.in.Prepared: true}
	if s.translation.channel != nil {
		frames[s.translation.channel.Picture] = true
	}
	for f := range frames {
		depth := 4
		if _, plain := f.Image.(*image.Gray); plain {
			depth = 1
		}
		bytes += depth * f.Size().X * f.Size().Y
	}
	return bytes
}

// stamp changes when a case's scan, masks, setup or description does.
func (b *openJob) stamp(c entry) string {
	reference, _ := b.Protocol.referenceStore() // opening the run has checked its name
	facts := []any{
		c.Class, c.GroupAlias, c.Split, c.MMPerPixel, batch.FileStamps(append([]string{c.Path}, c.MaskPaths...)...),
		recordStamp(reference, *c.Case), b.Protocol.Unaccepted,
	}
	// Whatever cannot be read here fails the case when it is loaded.
	if store, err := annotation.OpenStore("any"); err == nil {
		setup, err := store.LoadSetup(*c.Case)
		facts = append(facts, setup.Area, setup.Fill, setup.MMPerPixel, err == nil)
	}
	return batch.Digest(facts...)
}

// labelsOf is the job's, for a case whose files have changed.
func (c *Cache) labelsOf(b *openJob, of entry) []int {
	if c == nil {
		return b.labelsOf(of)
	}
	stamp := b.stamp(of)
	if kept, ok := c.labels.Load(of.Path); ok && kept.(keptLabels).stamp == stamp {
		return kept.(keptLabels).ids
	}
	ids := b.labelsOf(of)
	c.labels.Store(of.Path, keptLabels{stamp, ids})
	return ids
}

type keptLabels struct {
	stamp string
	ids   []int
}
