package source

import (
	"image"
	"math"
	"math/bits"
)

// White gives the value that counts as white in a 16-bit picture whose file does not say how many bits it uses:
// the top of 8, 10, 12, 14 or 16 bits. An 8-bit picture that was shifted or scaled up keeps exactly its levels.
func White(img *image.Gray16) int {
	var high, low, unlike byte
	for i := 0; i+1 < len(img.Pix); i += 2 {
		high |= img.Pix[i]
		low |= img.Pix[i+1]
		unlike |= img.Pix[i] ^ img.Pix[i+1]
	}
	if unlike == 0 {
		return math.MaxUint16
	}
	used := uint16(high)<<8 | uint16(low)
	shift := min(bits.TrailingZeros16(used), 8) &^ 1
	depth := max((bits.Len16(used)+1)&^1, shift+8)
	return 1<<depth - 1<<shift
}
