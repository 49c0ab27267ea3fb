package scan

import (
	"cmp"
	"errors"
	"maps"
	"math"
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
