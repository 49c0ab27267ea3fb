// Package smooth blurs pictures of float32 values.
package smooth

import "math"

// Square smooths a square with a standard deviation in pixels. It runs an exponential
// filter in all four directions, which costs the same at any width and shifts nothing.
func Square(values []float32, size int, sigma float64) {
	if sigma == 0 {
		return
	}
	keep := retention(sigma)
	for y := 1; y < size; y++ {
		follow(values[y*size:][:size], values[(y-1)*size:], keep)
	}
	for y := size - 2; y >= 0; y-- {
		follow(values[y*size:][:size], values[(y+1)*size:], keep)
	}
	for y := range size {
		smoothRow(values[y*size:][:size], keep)
	}
}

// retention is the share of its level that an exponential filter keeps at each step, to spread by sigma when run both ways.
func retention(sigma float64) float32 {
	variance := sigma * sigma
	return float32(variance / (variance + 1 + math.Sqrt(2*variance+1)))
}

func smoothRow(row []float32, keep float32) {
	level := row[0]
	for x, value := range row {
		level = keep*level + (1-keep)*value
		row[x] = level
	}
	for x := len(row) - 1; x >= 0; x-- {
		level = keep*level + (1-keep)*row[x]
		row[x] = level
	}
}

func follow(row, before []float32, keep float32) {
	for x, value := range before[:len(row)] {
		row[x] += keep * (value - row[x])
	}
}
