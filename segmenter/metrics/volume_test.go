package metrics

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
)

// randomVolume has some empty slices, and some that repeat the last.
func randomVolume(random *rand.Rand, size image.Point, depth int) []*mask.Mask {
	volume := []*mask.Mask{randomMask(random, size)}
	for len(volume) < depth {
		last := volume[len(volume)-1]
		volume = append(volume, []*mask.Mask{last, last, last.Grow(1), randomMask(random, size), mask.New(size.X, size.Y)}[random.IntN(5)])
	}
	return volume
}

func compareVolumes(reference, found []*mask.Mask, voxel r3.Vec) (Scores, Distances) {
	var volumes Volumes
	var first, second Surface
	for z := range reference {
		volumes.Add(reference[z], found[z])
		first.Add(reference[z])
		second.Add(found[z])
	}
	return volumes.Scores(voxel), first.Distances(&second, voxel)
}

func surfacePoints(volume []*mask.Mask, voxel r3.Vec) (points []r3.Vec) {
	at := func(x, y, z int) bool { return z >= 0 && z < len(volume) && volume[z].At(x, y) }
	for z, slice := range volume {
		for run := range slice.Runs() {
			for x, y := run.X0, run.Y; x < run.X1; x++ {
				if slices.Contains([]bool{at(x-1, y, z), at(x+1, y, z), at(x, y-1, z), at(x, y+1, z), at(x, y, z-1), at(x, y, z+1)}, false) {
					points = append(points, r3.Vec{X: float64(x) * voxel.X, Y: float64(y) * voxel.Y, Z: float64(z) * voxel.Z})
				}
			}
		}
	}
	return points
}

func TestSurfaceDistancesAreThoseOfTryingEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	nearest := func(from, to []r3.Vec) (distances []float64) {
		for _, p := range from {
			least := math.Inf(1)
			for _, q := range to {
				least = min(least, r3.Norm2(r3.Sub(p, q)))
			}
			distances = append(distances, math.Sqrt(least))
		}
		return Sorted(distances)
	}
	for range 40 {
		size, depth := image.Pt(20+random.IntN(10), 20+random.IntN(5)), 1+random.IntN(7)
		voxel := r3.Vec{X: 0.1 + random.Float64(), Y: 0.1 + random.Float64(), Z: 0.1 + 3*random.Float64()}
		reference, found := randomVolume(random, size, depth), randomVolume(random, size, depth)
		first, second := surfacePoints(reference, voxel), surfacePoints(found, voxel)
		want := summarizeDistances(nearest(first, second), nearest(second, first))
		if _, got := compareVolumes(reference, found, voxel); !(math.Abs(got.HD95-want.HD95)+math.Abs(got.Mean-want.Mean) < 1e-9) {
			t.Fatalf("%v×%d: %+v, want %+v", size, depth, got, want)
		}
	}
}
