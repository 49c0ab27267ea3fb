package segmenter

// operator is one pass over the level set. Each pixel of its result depends on
// that pixel's 3×3 neighbourhood alone, and an empty level set stays empty.
type operator int

const (
	inflate operator = iota // dilation, inside the gate
	deflate                 // erosion, inside the gate
	attach                  // a step down the edge map's slope
	supInf                  // keeps the pixels that lie in a line of three
	infSup                  // the same for the background
)

// schedule lists the passes of two iterations, after which the smoothing's alternation repeats.
func schedule(params Params) []operator {
	var passes []operator
	first, second := infSup, supInf
	for range 2 {
		if params.Balloon > 0 {
			passes = append(passes, inflate)
		} else if params.Balloon < 0 {
			passes = append(passes, deflate)
		}
		passes = append(passes, attach)
		for range params.Smoothing {
			passes = append(passes, first, second)
			first, second = second, first
		}
	}
	return passes
}

// attract sets the pixels of u where ∇g·∇u is positive and clears those where it is
// negative. The other arguments are the level set at each pixel's four neighbours.
func (f *force) attract(u, west, east, north, south uint64) uint64 {
	acrossX, acrossY := west^east, north^south
	onlyX, onlyY := acrossX&^acrossY, acrossY&^acrossX
	diagonal := acrossX & acrossY &^ (east ^ south)
	antidiagonal := acrossX & acrossY & (east ^ south)

	moved := onlyX&f.sloped[alongX] | onlyY&f.sloped[alongY] |
		diagonal&f.sloped[alongDiagonal] | antidiagonal&f.sloped[alongAntidiagonal]
	edgeMapFalls := onlyX&f.falling[alongX] | onlyY&f.falling[alongY] |
		diagonal&f.falling[alongDiagonal] | antidiagonal&f.falling[alongAntidiagonal]
	levelSetRises := acrossX&east | onlyY&south
	return u&^moved | (levelSetRises^edgeMapFalls)&moved
}
