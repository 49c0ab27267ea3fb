package scan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"math/bits"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const (
	// A grey up to maxLoneLabel is a label's number. So is one up to maxLabel, among others or in a volume.
	maxLoneLabel, maxLabel = 16, 63
	// Beside labels up to this number, 255 marks what is to be ignored.
	maxLabelBesideVoid = 32
	void               = math.MaxUint8

	white   = math.MaxUint8
	colour  = 1 << 24 // is added to 0xrrggbb, unless that is a grey
	noShade = -1
)

// A value is what some of a file's pixels are marked with, before the study has said which label that is.
type value struct {
	shade  int    // a grey or a colour; noShade for a label's number, or a name
	name   string // as the file gives it
	number int    // the label that it is or, with a shade or a name, would like to be; 0 for any
	color  string
	rough  bool // the shade has been through lossy compression
}

func (v value) isNumber() bool { return v.shade == noShade && v.name == "" }

// usage is what a study's key needs to know of a file.
type usage struct {
	values     []value
	background int  // a shade
	isUniform  bool // all pixels have the one value, which may as well be the background
}

// A coding is how a file's pixels stand for its values.
type coding struct {
	usage
	decode  func(i int) (*frame.Frame, error)
	byLevel []map[int]int                   // for each layer, from a pixel's level to its value's index
	soft    func(f *frame.Frame) *mask.Mask // finds the only value's pixels, if they have no one level
}

// split gives each value's pixels to the label that ids has for it. A negative one is background.
func (c *coding) split(f *frame.Frame, layer int, ids []int) LabelMasks {
	masks := LabelMasks{}
	if c.soft != nil {
		if m := c.soft(f); !m.Empty() && ids[0] >= 0 {
			masks[ids[0]] = m
		}
		return masks
	}
	eachLevelRun(f, func(run mask.Run, level int, _ bool) {
		if index, marked := c.byLevel[layer][level]; marked && ids[index] >= 0 {
			if masks[ids[index]] == nil {
				masks[ids[index]] = mask.New(f.Size().X, f.Size().Y)
			}
			masks[ids[index]].SetRun(run, true)
		}
	})
	return masks
}

func (c *coding) add(layer, level int, v value) {
	for len(c.byLevel) <= layer {
		c.byLevel = append(c.byLevel, map[int]int{})
	}
	if !slices.Contains(c.values, v) {
		c.values = append(c.values, v)
	}
	c.byLevel[layer][level] = slices.Index(c.values, v)
}

// A level's cover is how many pixels have it, about how many of those lie among others that do, and how many on the frame's border.
type cover struct{ pixels, inner, border int }

func (c cover) isFlat() bool { return 4*c.inner >= c.pixels }

// findCoding reads the whole file, since one frame may lack a label that another has.
func (s *Scan) findCoding() (*coding, error) {
	c := &coding{decode: keepingFirst(s.Frame), byLevel: make([]map[int]int, max(s.source.Layers, 1))}
	for layer := range c.byLevel {
		c.byLevel[layer] = map[int]int{}
	}
	if s.source.Indices != nil {
		c.decode = keepingFirst(func(i int) (*frame.Frame, error) { return s.checked(i, s.source.Indices) })
	}
	levels, err := s.surveyLevels(c.decode)
	if _, isBlack := levels[0]; err == nil && isBlack && len(levels) == 1 && s.source.Alpha != nil && s.source.Indices == nil {
		// Black paint on a clear sheet shows only in the alpha channel.
		decode := keepingFirst(func(i int) (*frame.Frame, error) { return s.checked(i, s.source.Alpha) })
		if alpha, _ := s.surveyLevels(decode); 2*alpha[0].pixels > levels[0].pixels {
			c.decode, levels = decode, alpha
		}
	}
	if err != nil {
		return nil, err
	}
	names, err := findLabelMap(s.path)
	switch {
	case err != nil:
		return nil, err
	case levels != nil && s.hasNumbers(levels):
		s.codeNumbers(c, levels, names)
	case levels != nil && areCrisp(levels):
		err = s.codeShades(c, levels, names)
	default:
		if s.source.Indices != nil {
			c.decode = keepingFirst(s.Frame)
		}
		err = s.codeSoft(c, names)
	}
	if err != nil {
		return nil, named(s.path, err)
	}
	return c, nil
}

// keepingFirst decodes a lone picture only once.
func keepingFirst(decode func(i int) (*frame.Frame, error)) func(i int) (*frame.Frame, error) {
	var first *frame.Frame
	return func(i int) (f *frame.Frame, err error) {
		if i > 0 {
			return decode(i)
		} else if first == nil {
			first, err = decode(0)
		}
		return first, err
	}
}

// surveyLevels finds the levels in all frames, or nil if they are too many or too inexact to be labels.
func (s *Scan) surveyLevels(decode func(i int) (*frame.Frame, error)) (map[int]cover, error) {
	const most = math.MaxUint8 + 1
	levels := map[int]cover{}
	for i := range s.Frames {
		f, err := decode(i)
		if err != nil || s.Loss.Lossy || s.source.Scale != nil && s.source.Scale() != 1 {
			return nil, err
		}
		eachLevelRun(f, func(run mask.Run, level int, goesOnBelow bool) {
			c := levels[level]
			if c.pixels += run.X1 - run.X0; goesOnBelow {
				c.inner += run.X1 - run.X0 - 1
			}
			if run.Y == 0 || run.Y == s.Size.Y-1 {
				c.border += run.X1 - run.X0
			} else if run.X0 == 0 && run.X1 == s.Size.X {
				c.border += 2
			} else if run.X0 == 0 || run.X1 == s.Size.X {
				c.border++
			}
			if len(levels) <= most {
				levels[level] = c
			}
		})
		if len(levels) > most {
			return nil, nil
		}
	}
	return levels, nil
}

func marked(levels map[int]cover) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(levels)), func(level int) bool { return level == 0 })
}

// hasVoid reports whether 255 stands beside small labels, where it means "ignore".
func (s *Scan) hasVoid(levels map[int]cover) bool {
	order := marked(levels)
	if levels[void].pixels == 0 || s.Labelled {
		return false
	}
	others := order[:len(order)-1]
	return s.source.LabelPalette ||
		levels[0].pixels > 0 && len(others) > 0 && slices.Max(others) <= maxLabelBesideVoid && slices.ContainsFunc(others, func(level int) bool { return levels[level].isFlat() })
}

// hasNumbers reports whether the levels are the labels' own numbers.
func (s *Scan) hasNumbers(levels map[int]cover) bool {
	order, isVolume := marked(levels), s.source.Scale != nil
	top, shades := slices.Max(append(order, 0)), map[int]bool{}
	for level := range levels {
		shades[s.shade(level)] = true
	}
	switch {
	case top > math.MaxUint8:
		return false
	case s.Labelled || s.source.LabelPalette || s.hasVoid(levels):
		return true
	case s.source.Indices != nil:
		return len(shades) < len(levels) // else the colours tell them apart
	case len(levels) == 2 && !isVolume && !s.source.Own && levels[0].pixels < levels[top].pixels && levels[0].border == 0:
		return false // 0 on 1, as black on white
	}
	return top <= maxLoneLabel || top <= maxLabel && (len(order) > 1 || isVolume) ||
		len(order) > 1 && areCrisp(levels) && (isVolume || top <= 2*len(order))
}

// areCrisp tells levels that are each a label's from those of soft edges and noise, of which there are many, in thin lines.
func areCrisp(levels map[int]cover) bool {
	thin := 0
	for _, c := range levels {
		if !c.isFlat() {
			thin++
		}
	}
	return thin <= 2 || 2*thin < len(levels)-1
}

func (s *Scan) codeNumbers(c *coding, levels map[int]cover, names *labelMap) {
	hasVoid := s.hasVoid(levels)
	for _, level := range marked(levels) {
		v := value{shade: noShade, number: level}
		if level == void && hasVoid {
			v.number = ignored
		} else if names != nil {
			v = names.ofNumber(level, s.shade(level))
		}
		if len(s.source.Labels) == 0 {
			c.add(0, level, v)
		}
	}
	for i, label := range s.source.Labels {
		c.add(s.source.LayerOf[i], label.ID, value{shade: noShade, name: label.Name, number: label.ID, color: label.Color})
	}
	for _, level := range marked(levels) { // those that the header does not list
		if !slices.ContainsFunc(c.byLevel, func(listed map[int]int) bool { _, ok := listed[level]; return ok }) {
			c.add(0, level, value{shade: noShade, number: level})
		}
	}
}

// shade is how a level looks.
func (s *Scan) shade(level int) int {
	if s.source.Indices != nil && level < len(s.source.Palette) {
		c := color.RGBAModel.Convert(s.source.Palette[level]).(color.RGBA)
		return shadeOf(c.R, c.G, c.B)
	}
	if level == math.MaxUint16 {
		return white
	}
	return level
}

func shadeOf(r, g, b uint8) int {
	if r == g && r == b {
		return int(r)
	}
	return colour | int(r)<<16 | int(g)<<8 | int(b)
}

func channelsOf(shade int) [3]int {
	if shade < colour {
		return [3]int{shade, shade, shade}
	}
	return [3]int{shade >> 16 & 0xff, shade >> 8 & 0xff, shade & 0xff}
}

// apart is the greatest difference in any channel.
func apart(a, b int) (most int) {
	for channel, level := range channelsOf(a) {
		most = max(most, level-channelsOf(b)[channel], channelsOf(b)[channel]-level)
	}
	return most
}

func describeShade(shade int) string {
	if shade < colour {
		return fmt.Sprint("value ", shade)
	}
	return fmt.Sprintf("#%06x", shade-colour)
}

func (s *Scan) codeShades(c *coding, levels map[int]cover, names *labelMap) (err error) {
	const stray = 8 // how far a few pixels may be off the shade that they were meant to have
	order, shadeAt, shades := slices.Sorted(maps.Keys(levels)), map[int]int{}, map[int]cover{}
	for _, level := range order {
		shadeAt[level] = s.shade(level)
		for _, other := range order {
			if !levels[level].isFlat() && levels[other].isFlat() && apart(s.shade(level), s.shade(other)) <= stray {
				shadeAt[level] = s.shade(other)
			}
		}
		sum := shades[shadeAt[level]]
		shades[shadeAt[level]] = cover{pixels: sum.pixels + levels[level].pixels, border: sum.border + levels[level].border}
	}
	if c.background, err = s.findBackground(shades, names); err != nil {
		return err
	}
	c.isUniform = len(shades) == 1 && c.background == noShade
	for _, level := range order {
		v := value{shade: shadeAt[level]}
		if s.source.Indices != nil && shadeAt[0] == c.background {
			v.number = level
		}
		if v.shade == c.background {
			continue
		} else if s.source.Own && v.shade == white && len(shades) <= 2 {
			v, c.isUniform = value{shade: noShade, number: 1}, false
		} else if v, err = names.ofShade(v); err != nil {
			return err
		}
		c.add(0, level, v)
	}
	return nil
}

// findBackground is black, unless there is none, or white or the only other shade goes all round the frame. A picture of one other shade has none.
func (s *Scan) findBackground(shades map[int]cover, names *labelMap) (int, error) {
	if names != nil {
		if _, has := shades[names.background]; has {
			return names.background, nil
		}
	}
	order, border := slices.Sorted(maps.Keys(shades)), 0
	for _, c := range shades {
		border += c.border
	}
	outermost := slices.MaxFunc(order, func(a, b int) int { return cmp.Compare(shades[a].border, shades[b].border) })
	black, hasBlack := shades[0]
	switch share := float64(shades[outermost].border) / float64(border); {
	case !hasBlack && len(shades) == 1:
		return noShade, nil
	case !hasBlack && !s.source.Own:
		return outermost, nil
	case outermost != white && len(shades) > 2 || shades[outermost].pixels <= black.pixels || share < 0.75 || s.source.Own || s.source.Scale != nil:
		return 0, nil
	case share < 0.99:
		return 0, errors.New("is marked over most of its area and border, so either black or the rest could be its background; say which in a " + labelMapName + " beside it")
	}
	return outermost, nil
}

// eachLevelRun visits the runs of equal pixels. A colour's level is its shade.
func eachLevelRun(f *frame.Frame, visit func(run mask.Run, level int, goesOnBelow bool)) {
	var pix []byte
	var width int // bytes a pixel
	switch img := f.Image.(type) {
	case *image.Gray:
		pix, width = img.Pix, 1
	case *image.Gray16:
		pix, width = img.Pix, 2
	case *image.RGBA:
		pix, width = img.Pix, 4
	}
	size := f.Size()
	stride := width * size.X
	for y := range size.Y {
		row := pix[y*stride:][:stride]
		for x, end := 0, 0; x < size.X; x = end {
			pixel := row[x*width:][:width]
			end = x + 1 + commonPrefix(row[x*width:], row[(x+1)*width:])/width
			level := int(pixel[0])
			switch width {
			case 2:
				level = int(binary.BigEndian.Uint16(pixel))
			case 4:
				level = shadeOf(pixel[0], pixel[1], pixel[2])
			}
			goesOnBelow := y+1 < size.Y && bytes.HasPrefix(pix[(y+1)*stride+(x+end)/2*width:], pixel)
			visit(mask.Run{Y: y, X0: x, X1: end}, max(level-f.Offset, 0), goesOnBelow)
		}
	}
}

// commonPrefix counts the equal bytes at the start of a and b, which is not the longer.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(b); n += 8 {
		if unlike := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); unlike != 0 {
			return n + bits.TrailingZeros64(unlike)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
