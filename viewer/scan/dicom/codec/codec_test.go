package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const testWidth, testHeight, testPlanes = 7, 6, 3

// encodeLossless writes what DCMTK cannot: a scan for each component, restarts every two rows,
// and a point transform. It predicts from the left, and gives every category a five-bit code.
func encodeLossless(planes []uint16, shift int) []byte {
	out := []byte{0xff, 0xd8}
	segment := func(marker byte, body ...byte) {
		out = append(binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(len(body)+2)), body...)
	}
	segment(sofLossless, 12, 0, testHeight, 0, testWidth, testPlanes, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0)
	table := make([]byte, 17)
	for category := range byte(17) {
		table = append(table, category)
	}
	table[5] = 17
	segment(defineHuffman, table...)
	segment(defineRestart, 0, 2*testWidth)
	for plane := range testPlanes {
		segment(startOfScan, 1, byte(plane+1), 0, 1, 0, byte(shift))
		for interval := range testHeight / 2 {
			if interval > 0 {
				out = append(out, 0xff, 0xff, firstRestart+byte(interval-1))
			}
			samples := planes[(plane*testHeight+2*interval)*testWidth:][:2*testWidth]
			var coded string
			for i, sample := range samples {
				prediction := 1 << 11
				if i == testWidth {
					prediction = int(samples[0])
				} else if i > 0 {
					prediction = int(samples[i-1])
				}
				difference := (int(sample) - prediction) >> shift
				category := bits.Len(uint(max(difference, -difference)))
				if difference < 0 {
					difference += 1<<category - 1
				}
				coded += fmt.Sprintf("%0*b", 5+category, category<<category|difference)
			}
			for coded += strings.Repeat("1", -len(coded)&7); coded != ""; coded = coded[8:] {
				b, _ := strconv.ParseUint(coded[:8], 2, 8)
				if out = append(out, byte(b)); b == 0xff {
					out = append(out, 0)
				}
			}
		}
	}
	return append(out, 0xff, 0xd9)
}

func randomPlanes(random *rand.Rand, shift int) []uint16 {
	planes := make([]uint16, testWidth*testHeight*testPlanes)
	for i := range planes {
		planes[i] = uint16(random.IntN(1<<12) >> shift << shift)
	}
	return planes
}

func TestLosslessWithRestartsScansAndPointTransform(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 100 {
		planes := randomPlanes(random, round%4)
		coded := encodeLossless(planes, round%4)
		header, err := ReadJPEGHeader(coded)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := binary.Append(nil, binary.BigEndian, planes)
		if got, err := LosslessJPEG(coded, header, 2); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d differs: %v", round, err)
		}
		if _, err := LosslessJPEG(coded[:len(coded)-4], header, 2); err == nil {
			t.Fatal("a cut stream passes")
		}
	}
}

func oneSegment(codes ...byte) []byte {
	header := make([]byte, rleHeaderLength)
	header[0], header[4] = 1, rleHeaderLength
	return slices.Concat(header, codes)
}

func TestRLE(t *testing.T) {
	coded := oneSegment(1, 7, 8, 0x80, 0xfe, 0, 0xfd, 9, 2, 1, 2, 3)
	if got, err := RLE(coded, 12, 1); err != nil || !bytes.Equal(got, []byte{7, 8, 0, 0, 0, 9, 9, 9, 9, 1, 2, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := RLE(coded, 13, 1); err == nil {
		t.Error("a short segment passes")
	}
}

func FuzzCodecs(f *testing.F) {
	f.Add(encodeLossless(randomPlanes(rand.New(rand.NewPCG(1, 2)), 0), 0))
	f.Add(oneSegment(1, 7, 8, 0xf7, 9))
	f.Fuzz(func(t *testing.T, data []byte) {
		if planes, err := RLE(data, 12, 1); err == nil && len(planes) != 12 {
			t.Errorf("RLE gives %d bytes", len(planes))
		}
		header, err := ReadJPEGHeader(data)
		if samples := header.Size.X * header.Size.Y * header.Components; err == nil && header.IsLossless() && samples > 0 {
			if planes, err := LosslessJPEG(data, header, 2); err == nil && len(planes) != 2*samples {
				t.Errorf("lossless JPEG gives %d bytes for %d samples", len(planes), samples)
			}
		}
	})
}
