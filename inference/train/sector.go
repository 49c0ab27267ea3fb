package train

import "slices"

// keepSharedSector blackens what is not inside the sectors of both of two square pictures, and a pixel more.
// A discriminator would otherwise tell them apart by their outlines, and the generator would learn to bite pieces out of the cone.
func keepSharedSector(a, b []float32, size int) {
	const black = -1
	lit := func(value float32) bool { return value > black+0.02 }
	firsts, ends := make([]int, size), slices.Repeat([]int{size}, size)
	for _, picture := range [][]float32{a, b} {
		for y := range size {
			row := picture[y*size:][:size]
			first, end := max(slices.IndexFunc(row, lit), 0), size
			for end > first && !lit(row[end-1]) {
				end--
			}
			for near := max(y-1, 0); near < min(y+2, size); near++ {
				firsts[near], ends[near] = max(firsts[near], first+1), min(ends[near], end-1)
			}
		}
	}
	for i := range a {
		if x, y := i%size, i/size; x < firsts[y] || x >= ends[y] {
			a[i], b[i] = black, black
		}
	}
}
