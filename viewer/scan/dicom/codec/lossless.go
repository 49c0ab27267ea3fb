package codec

import (
	"bytes"
	"encoding/binary"
)

// LosslessJPEG decodes a frame (ITU-T T.81 annex H) into planes of big-endian samples of sampleBytes, 1 or 2.
func LosslessJPEG(data []byte, header JPEGHeader, sampleBytes int) ([]byte, error) {
	samples := header.Size.X * header.Size.Y * header.Components
	if 8*len(data) < samples { // a sample takes a bit at least
		return nil, errDamagedJPEG
	}
	d := losslessDecoder{JPEGHeader: header, sampleBytes: sampleBytes, out: make([]byte, samples*sampleBytes)}
	d.bits.data = make([]byte, 0, len(data)+bitPadding)
	for data = data[2:]; d.done != 1<<header.Components-1; {
		marker, body, rest, ok := nextSegment(data)
		switch {
		case marker == defineHuffman:
			ok = readHuffmanTables(body, &d.tables)
		case marker == defineRestart && len(body) == 2:
			d.restartInterval = int(binary.BigEndian.Uint16(body))
		case marker == startOfScan:
			rest, ok = d.scan(body, rest)
		}
		if !ok {
			return nil, errDamagedJPEG
		}
		data = rest
	}
	return d.out, nil
}

type losslessDecoder struct {
	JPEGHeader
	sampleBytes     int
	tables          [4]*huffman
	restartInterval int
	bits            bitReader
	done            int // a bit for each component
	out             []byte
}

// scan decodes the components that the scan's header lists, and returns the data after them.
func (d *losslessDecoder) scan(header, data []byte) (rest []byte, ok bool) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) || d.restartInterval%d.Size.X != 0 {
		return nil, false
	}
	count := int(header[0])
	components, tables := make([]int, count), make([]*huffman, count)
	for i := range count {
		components[i], tables[i] = bytes.IndexByte(d.componentIDs, header[1+2*i]), d.tables[header[2+2*i]>>4&3]
		if components[i] < 0 || d.done>>components[i]&1 != 0 || tables[i] == nil {
			return nil, false
		}
		d.done |= 1 << components[i]
	}
	predictor, shift := header[1+2*count], int(header[3+2*count]&15)
	if predictor < 1 || predictor > 7 || shift >= d.Precision {
		return nil, false
	}

	row, above := make([]uint16, d.Size.X*count), make([]uint16, d.Size.X*count)
	for y := range d.Size.Y {
		rowPredictor := predictor
		if y == 0 || d.restartInterval > 0 && y*d.Size.X%d.restartInterval == 0 {
			if y > 0 {
				if data, ok = skipRestart(data); !ok {
					return nil, false
				}
			}
			data, rowPredictor = d.bits.load(data), 1
			for c := range count {
				above[c] = 1 << (d.Precision - shift - 1)
			}
		}
		if !d.bits.differences(row, tables) {
			return nil, false
		}
		addPredictions(row, above, count, rowPredictor)
		for i, component := range components {
			d.store(component, y, row[i:], count, shift)
		}
		row, above = above, row
	}
	return data, true
}

func skipRestart(data []byte) (rest []byte, ok bool) {
	for len(data) > 0 && data[0] == 0xff {
		data = data[1:]
	}
	if len(data) == 0 || data[0] < firstRestart || data[0] > lastRestart {
		return nil, false
	}
	return data[1:], true
}

// addPredictions turns a row of differences, with step samples a pixel, into values (T.81 table H.1).
func addPredictions(row, above []uint16, step int, predictor byte) {
	for first := range step {
		left := row[first] + above[first]
		row[first] = left
		if predictor == 1 { // nearly every file
			for i := first + step; i < len(row); i += step {
				left += row[i]
				row[i] = left
			}
			continue
		}
		for i := first + step; i < len(row); i += step {
			row[i] += uint16(predict(predictor, int(row[i-step]), int(above[i]), int(above[i-step])))
		}
	}
}

func predict(predictor byte, left, up, corner int) int {
	switch predictor {
	case 2:
		return up
	case 3:
		return corner
	case 4:
		return left + up - corner
	case 5:
		return left + (up-corner)>>1
	case 6:
		return up + (left-corner)>>1
	default:
		return (left + up) >> 1
	}
}

func (d *losslessDecoder) store(component, y int, row []uint16, step, shift int) {
	out := d.out[(component*d.Size.Y+y)*d.Size.X*d.sampleBytes:]
	if d.sampleBytes == 1 {
		for x := range out[:d.Size.X] {
			out[x] = byte(row[x*step] << (shift & 15))
		}
		return
	}
	for x := range d.Size.X {
		binary.BigEndian.PutUint16(out[2*x:], row[x*step]<<(shift&15))
	}
}
