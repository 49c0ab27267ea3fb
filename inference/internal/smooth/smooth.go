// Package smooth blurs pictures of float32 values.
package smooth

import "math"

// Square smooths a square with a standard deviation in pixels. It runs an exponential
// filter in all four directions, which costs the same at any width and shifts nothing.
func Square(values []float32, size int, sigma float64) {
	if sigma == 0 {
		return
	}
	Columns(values, size, sigma)
	for y := range size {
		Row(values[y*size:][:size], sigma)
	}
}

// Columns smooths only from row to row.
func Columns(values []float32, width int, sigma float64) {
	keep, height := retention(sigma), len(values)/width
	for y := 1; y < height; y++ {
		follow(values[y*width:][:width], values[(y-1)*width:], keep)
	}
	for y := height - 2; y >= 0; y-- {
		follow(values[y*width:][:width], values[(y+1)*width:], keep)
	}
}

// retention is the share of its level that an exponential filter keeps at each step, to spread by sigma when run both ways.
func retention(sigma float64) float32 {
	variance := sigma * sigma
	return float32(variance / (variance + 1 + math.Sqrt(2*variance+1)))
}

// Row smooths along one row.
func Row(row []float32, sigma float64) {
	keep, level := retention(sigma), row[0]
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
