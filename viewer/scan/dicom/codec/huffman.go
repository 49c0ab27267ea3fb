package codec

import (
	"bytes"
	"encoding/binary"
)

// huffman maps the next width bits of a stream to the code that starts them.
type huffman struct {
	width uint
	codes []huffmanCode
}

// huffmanCode has length 0 where no code starts with those bits.
type huffmanCode struct{ length, category uint8 }

// readHuffmanTables reads the body of a DHT segment.
func readHuffmanTables(body []byte, tables *[4]*huffman) bool {
	for len(body) > 0 {
		if len(body) < 17 {
			return false
		}
		class, id, counts, symbols := body[0]>>4, body[0]&3, body[1:17], body[17:]
		table := &huffman{width: uint(len(bytes.TrimRight(counts, "\x00")))}
		table.codes = make([]huffmanCode, 1<<table.width)
		free := table.codes
		for i, count := range counts[:table.width] {
			span := 1 << (table.width - uint(i+1))
			if int(count) > len(symbols) || int(count)*span > len(free) {
				return false
			}
			for _, category := range symbols[:count] {
				if class == 0 && category > 16 {
					return false
				}
				for j := range free[:span] {
					free[j] = huffmanCode{uint8(i + 1), category}
				}
				free = free[span:]
			}
			symbols = symbols[count:]
		}
		if class == 0 {
			tables[id] = table
		}
		body = symbols
	}
	return true
}

// bitReader reads entropy-coded data that is followed by bitPadding spare bytes.
type bitReader struct {
	data []byte
	at   uint // in bits
}

const bitPadding = 8

// load takes the coded bytes up to the next marker, without their stuffing, and returns what follows.
func (r *bitReader) load(data []byte) (rest []byte) {
	r.data, r.at = r.data[:0], 0
	for {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 {
			i = len(data)
		}
		if i+1 >= len(data) || data[i+1] != 0 {
			r.data = append(append(r.data, data[:i]...), make([]byte, bitPadding)...)
			return data[i:]
		}
		r.data, data = append(r.data, data[:i+1]...), data[i+2:]
	}
}

// differences fills dst with coded differences, using the tables in turn, and reports whether all were there.
func (r *bitReader) differences(dst []uint16, tables []*huffman) bool {
	data, at, turn := r.data, r.at, 0
	var window uint64
	var unread uint
	for i := range dst {
		if unread < 32 {
			if int(at>>3) > len(data)-bitPadding {
				return false
			}
			window, unread = binary.BigEndian.Uint64(data[at>>3:])<<(at&7), 64-at&7
		}
		table := tables[turn]
		if turn++; turn == len(tables) {
			turn = 0
		}
		code := table.codes[window>>1>>((63-table.width)&63)]
		if code.length == 0 {
			return false
		}
		extra := uint(code.category & 15) // category 16 has no extra bits
		window <<= code.length & 63
		value := uint16(window >> 1 >> (63 - extra))
		negative := uint16(int64(^window) >> 63)
		dst[i] = value - negative&(1<<extra-1) + uint16(code.category>>4)<<15
		window <<= extra
		at += uint(code.length) + extra
		unread -= uint(code.length) + extra
	}
	r.at = at
	return at <= 8*uint(len(data)-bitPadding)
}
