package heart

// A brick has this many cells a side, and so one more voxel.
const (
	brickShift = 2
	brickCells = 1 << brickShift
	brickRow   = brickCells + 1
	brickLayer = brickRow * brickRow
)

// bricks is a volume packed for cutting, whose speed is set by the cache: most bricks
// hold one part and take no room, and each of the others lies in two cache lines.
type bricks struct {
	grid
	count [3]int
	index []uint32 // a brick's only part, or PartCount plus its place in mixed
	mixed [][128]Part
}

// A place is a position among the voxels in fixed point.
type place struct{ x, y, z int }

const fractionBits = 20

func (v *volume) pack() *bricks {
	b := &bricks{grid: v.grid}
	for axis, voxels := range v.size {
		b.count[axis] = (voxels + brickCells - 1) / brickCells
	}
	b.index = make([]uint32, b.count[0]*b.count[1]*b.count[2])
	var rows [brickLayer][]Part
	for line := range b.count[1] * b.count[2] {
		for r := range rows {
			// The border is empty, so it may stand for what lies beyond it.
			y, z := min(line%b.count[1]*brickCells+r%brickRow, v.size[1]-1), min(line/b.count[1]*brickCells+r/brickRow, v.size[2]-1)
			rows[r] = append(append(rows[r][:0], v.parts[(z*v.size[1]+y)*v.size[0]:][:v.size[0]]...), make([]Part, brickRow)...)
		}
		for x := range b.count[0] {
			first, differs := rows[0][x*brickCells], Part(0)
			for _, row := range &rows {
				r := (*[brickRow]Part)(row[x*brickCells:])
				differs |= (r[0] ^ first) | (r[1] ^ first) | (r[2] ^ first) | (r[3] ^ first) | (r[4] ^ first)
			}
			entry := uint32(first)
			if differs != 0 {
				var brick [128]Part
				for r, row := range &rows {
					copy(brick[r*brickRow:], row[x*brickCells:][:brickRow])
				}
				entry, b.mixed = uint32(PartCount)+uint32(len(b.mixed)), append(b.mixed, brick)
			}
			b.index[line*b.count[0]+x] = entry
		}
	}
	return b
}

// sample fills pixels with the parts at even steps along a line.
func (b *bricks) sample(pixels []uint8, p, step place) {
	const shift = fractionBits + brickShift
	nx, ny, nz := uint(b.count[0]), uint(b.count[1]), uint(b.count[2])
	for i := range pixels {
		if x, y, z := uint(p.x>>shift), uint(p.y>>shift), uint(p.z>>shift); x < nx && y < ny && z < nz {
			entry := b.index[(z*ny+y)*nx+x]
			if entry >= uint32(PartCount) {
				entry = uint32(vote(&b.mixed[entry-uint32(PartCount)], p))
			}
			pixels[i] = uint8(entry)
		}
		p = place{p.x + step.x, p.y + step.y, p.z + step.z}
	}
}

// vote lets the eight voxels around a place vote by their nearness, which gives smooth outlines.
func vote(brick *[128]Part, p place) Part {
	const one, cell = 1 << fractionBits, brickCells - 1
	c := (*[brickLayer + brickRow + 2]Part)(brick[p.z>>fractionBits&cell*brickLayer+p.y>>fractionBits&cell*brickRow+p.x>>fractionBits&cell:])
	const y, z = brickRow, brickLayer
	best := c[0]
	if (best^c[1])|(best^c[y])|(best^c[y+1])|(best^c[z])|(best^c[z+1])|(best^c[z+y])|(best^c[z+y+1]) == 0 {
		return best
	}
	fx, fy, fz := p.x&(one-1), p.y&(one-1), p.z&(one-1)
	wx, wy, wz := [2]int{one - fx, fx}, [2]int{one - fy, fy}, [2]int{one - fz, fz}
	var votes [PartCount]int32
	for i, offset := range &[8]int{0, 1, y, y + 1, z, z + 1, z + y, z + y + 1} {
		part := c[offset]
		if votes[part] += int32(wx[i&1] * wy[i>>1&1] * wz[i>>2&1] >> 30); votes[part] > votes[best] {
			best = part
		}
	}
	return best
}
