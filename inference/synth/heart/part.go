// Package heart holds anatomical heart models: it reads tagged meshes, finds
// their blood pools, varies their shape and cuts them along planes. Lengths are in millimetres.
package heart

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Part is a structure's number in a label image.
type Part uint8

// The parts. Up to IVC they have the numbers of the tags in the Rodero cohort's meshes.
const (
	Outside Part = iota
	LVWall
	RVWall
	LAWall
	RAWall
	AortaWall
	PAWall
	MitralValve
	TricuspidValve
	AorticValve
	PulmonaryValve
	Appendage // this and the veins are caps in a mesh, and whole lumens in a Section
	LSPV
	LIPV
	RIPV
	RSPV
	SVC
	IVC
	LV // from here to PA are blood pools
	RV
	LA
	RA
	Aorta
	PA
	VeinWall // this and the rest are schematic, and in no mesh
	ArteryWall
	AscendingAorta
	Arch
	DescendingAorta
	PATrunk
	RightPA
	LeftPA
	PartCount
)

// Papillary marks the papillary muscles in a Section. It is no label: by convention they count as LV cavity.
const Papillary = PartCount

// Tags past IVC mark the rings of atrial wall under the caps.
const (
	lastLeftRing = 22
	lastTag      = 24
)

var parts = [Papillary + 1]struct {
	key, name string
	color     uint32
}{
	{"", "outside", 0x000000},
	{"lv-wall", "LV wall", 0xd9776c}, {"rv-wall", "RV wall", 0x7fa8d9},
	{"la-wall", "LA wall", 0xe8b06a}, {"ra-wall", "RA wall", 0x7cc9b4},
	{"aorta-wall", "aortic wall", 0xd98cb8}, {"pa-wall", "pulmonary artery wall", 0xa99be0},
	{"mv", "mitral valve", 0xfff3d6}, {"tv", "tricuspid valve", 0xdcf5ff},
	{"av", "aortic valve", 0xffe0f0}, {"pv", "pulmonary valve", 0xe9e2ff},
	{"laa", "LA appendage", 0xf5e642}, {"lspv", "left superior pulmonary vein", 0xb5e04a},
	{"lipv", "left inferior pulmonary vein", 0x6fd14f}, {"ripv", "right inferior pulmonary vein", 0xff8a3d},
	{"rspv", "right superior pulmonary vein", 0xff5c5c}, {"svc", "superior vena cava", 0x35e0f0},
	{"ivc", "inferior vena cava", 0x4a90ff},
	{"lv", "LV cavity", 0x8c2f2b}, {"rv", "RV cavity", 0x2b5188},
	{"la", "LA cavity", 0x96621f}, {"ra", "RA cavity", 0x24705f},
	{"aorta", "aortic lumen", 0x86386a}, {"pa", "pulmonary artery lumen", 0x54479a},
	{"vein-wall", "vein or appendage wall", 0xc9c9a8}, {"artery-wall", "great artery wall", 0xc7adc4},
	{"asc-aorta", "ascending aorta", 0xa8457f}, {"arch", "aortic arch", 0xc2529e}, {"desc-aorta", "descending aorta", 0x9c3fa8},
	{"pa-trunk", "pulmonary trunk", 0x6a5ac4}, {"rpa", "right pulmonary artery", 0x8470e8}, {"lpa", "left pulmonary artery", 0x4d5fc0},
	{"papillary", "papillary muscle", 0xb85a52},
}

func (p Part) String() string { return parts[p].name }

// Key is the part's short name, which is also that of the landmark at its centre.
func (p Part) Key() string { return parts[p].key }

// Color is how the part is shown.
func (p Part) Color() color.RGBA {
	c := parts[p].color
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255}
}

// IsValve reports whether the part is one of the four valves.
func (p Part) IsValve() bool { return MitralValve <= p && p <= PulmonaryValve }

// IsBlood reports whether the part is a pool or the lumen of a vessel.
func (p Part) IsBlood() bool {
	return Appendage <= p && p < PartCount && p != VeinWall && p != ArteryWall
}

// IsSchematic reports a vessel or the appendage, which are drawn by hand.
func (p Part) IsSchematic() bool { return Appendage <= p && p <= IVC || VeinWall <= p && p < PartCount }

// Label is the part's name in a data set, which says if it was drawn by hand and not taken from the heart model.
func (p Part) Label() string {
	if p == Papillary {
		return p.String() + " (saved as LV cavity)"
	}
	if p.IsSchematic() {
		return p.String() + " (schematic)"
	}
	return p.String()
}

// UnmarshalText reads a part's Key.
func (p *Part) UnmarshalText(text []byte) error {
	keys := partKeys(Papillary)
	at := slices.Index(keys, strings.ToLower(strings.TrimSpace(string(text))))
	if at < 0 {
		return fmt.Errorf("%q is none of the structures %s", text, strings.Join(keys, ", "))
	}
	*p = LVWall + Part(at)
	return nil
}

func partKeys(last Part) []string {
	var keys []string
	for p := LVWall; p <= last; p++ {
		keys = append(keys, p.Key())
	}
	return keys
}

func partOfTag(tag int) Part {
	switch {
	case tag < 1 || tag > lastTag:
		return Outside
	case tag <= int(IVC):
		return Part(tag)
	case tag <= lastLeftRing:
		return LAWall
	}
	return RAWall
}

// atlasNames are what the atlas's files call the tags.
var atlasNames = strings.Fields("LV RV LA RA AO PA MV TV AV PV APP LSPV LIPV RIPV RSPV SVC IVC AB RIPVB LIPVB LSPVB RSPVB SVCB IVCB")

// TagInName finds the tag in the name of one part's file: the atlas's name for a part, or else a leading number. It is 0 if there is neither.
func TagInName(name string) int {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		if at := slices.Index(atlasNames, word); at >= 0 {
			return at + 1
		}
	}
	if len(words) == 0 {
		return 0
	}
	tag, _ := strconv.ParseUint(words[0], 10, 8)
	return int(tag)
}

// tagSet says which tags a heart has.
type tagSet [lastTag + 1]bool

// missing lists the absent tags up to last.
func (s *tagSet) missing(last int) string {
	var names []string
	for tag := 1; tag <= last; tag++ {
		switch {
		case s[tag]:
		case tag <= int(IVC):
			names = append(names, fmt.Sprintf("%d (%s)", tag, Part(tag)))
		default:
			names = append(names, fmt.Sprintf("%d (a ring of the %s)", tag, partOfTag(tag)))
		}
	}
	return strings.Join(names, ", ")
}

// requireWallsAndValves names what no heart can do without.
func (s *tagSet) requireWallsAndValves() error {
	if missing := s.missing(int(PulmonaryValve)); missing != "" {
		return fmt.Errorf("it lacks tag %s", missing)
	}
	return nil
}
