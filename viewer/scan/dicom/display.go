package dicom

import (
	"cmp"
	"math"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// display is how the header asks for greys to be shown, in stored values.
type display struct {
	low, high float64 // the first window's ends; equal if there is none
	reversed  bool    // the rescale slope is negative
}

// readDisplay follows the linear function of PS3.3 C.11.2.1.2.
func readDisplay(set dataset) display {
	slope, intercept := cmp.Or(set.decimal(tag.RescaleSlope), 1), set.decimal(tag.RescaleIntercept)
	start, width := set.decimal(tag.WindowCenter)-set.decimal(tag.WindowWidth)/2, max(set.decimal(tag.WindowWidth), 1)
	first, last := (start-intercept)/slope, (start+width-1-intercept)/slope
	return display{min(first, last), max(first, last), slope < 0}
}

// narrow returns the window in place of a range of values, unless it is wider than that or misses it.
func (d display) narrow(black, white int) (int, int) {
	low, high := math.Round(d.low), math.Round(d.high)
	if max(low, float64(black)) < min(high, float64(white)) && high-low < float64(white-black) {
		return int(low), int(high)
	}
	return black, white
}
