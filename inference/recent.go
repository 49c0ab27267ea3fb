package inference

import (
	"hash/maphash"
	"image"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"sonolens/viewer/frame"
)

// recent keeps what was made of the last few scans, which it knows by their pixels. Goroutines that ask at once share one making.
type recent[T any] struct {
	make func(*frame.Frame) (T, error)
	seed maphash.Seed
	kept *lru.Cache[scanKey, *making[T]]
}

type scanKey struct {
	size   image.Point
	pixels uint64
}

type making[T any] struct {
	once  sync.Once
	value T
	err   error
}

func newRecent[T any](make func(*frame.Frame) (T, error)) *recent[T] {
	const scans = 8
	kept, _ := lru.New[scanKey, *making[T]](scans) // the size is positive
	return &recent[T]{make, maphash.MakeSeed(), kept}
}

func (r *recent[T]) of(scan *frame.Frame) (T, error) {
	var pixels []byte
	if rgba, coloured := scan.Image.(*image.RGBA); coloured {
		pixels = rgba.Pix
	} else {
		pixels = scan.Gray(frame.Luma).Pix
	}
	key, m := scanKey{scan.Size(), maphash.Bytes(r.seed, pixels)}, &making[T]{}
	if earlier, found, _ := r.kept.PeekOrAdd(key, m); found {
		m = earlier
		r.kept.Get(key) // which makes it the newest
	}
	if m.once.Do(func() { m.value, m.err = r.make(scan) }); m.err != nil {
		r.kept.Remove(key)
	}
	return m.value, m.err
}
