package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// labelMapName is the list of names and colours that CVAT exports with its masks.
const labelMapName = "labelmap.txt"

// vocVoid is the colour in which Pascal VOC draws what is to be ignored.
const vocVoid = colour | 0xe0e0c0

// A row is name, colour, parts and actions.
var labelMapRow = regexp.MustCompile(`^([^:]+):\s*(\d{1,3})\s*,\s*(\d{1,3})\s*,\s*(\d{1,3})\s*(:.*)?$`)

type labelMap struct {
	background int
	labels     []value // label n is at n-1
}

// findLabelMap looks beside a mask, in the folder above, and above CVAT's folder of masks. It may find none.
func findLabelMap(maskPath string) (*labelMap, error) {
	maskPath, err := filepath.Abs(maskPath)
	if err != nil {
		return nil, err
	}
	folders := []string{filepath.Dir(maskPath), filepath.Dir(filepath.Dir(maskPath))}
	if root, _, found := strings.Cut(filepath.ToSlash(maskPath), "/SegmentationClass/"); found {
		folders = append(folders, root)
	}
	for _, folder := range folders {
		path := filepath.Join(folder, labelMapName)
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var names *labelMap
		if err == nil {
			names, err = parseLabelMap(content)
		}
		if err != nil {
			return nil, named(path, err)
		}
		if names != nil {
			return names, nil
		}
	}
	return nil, nil
}

// DecodeText reads UTF-8, or UTF-16 that has a byte order mark. Guessing at another encoding could merge two names.
func DecodeText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("its text is not UTF-8; save it again as UTF-8")
	}
	return text, nil
}

// parseLabelMap is nil for another program's file of that name, which has no colours.
func parseLabelMap(content []byte) (*labelMap, error) {
	text, err := DecodeText(content)
	if err != nil {
		return nil, err
	}
	names, rows, badRow := &labelMap{}, 0, ""
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		row := labelMapRow.FindStringSubmatch(strings.TrimSpace(line))
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if row == nil {
			badRow = line
			continue
		}
		channel := func(i int) uint8 {
			n, _ := strconv.Atoi(row[2+i]) // the pattern lets in only digits
			return uint8(min(n, white))
		}
		name, shade := strings.TrimSpace(row[1]), shadeOf(channel(0), channel(1), channel(2))
		if rows++; strings.EqualFold(strings.Trim(name, "_"), "background") {
			names.background = shade
			continue
		}
		color := fmt.Sprintf("#%02x%02x%02x", channel(0), channel(1), channel(2))
		names.labels = append(names.labels, value{shade: shade, name: name, number: len(names.labels) + 1, color: color})
	}
	if rows == 0 && !strings.Contains(badRow, "::") {
		return nil, nil
	} else if badRow != "" {
		return nil, fmt.Errorf("%.40q is not a row like %q", badRow, "name:255,0,0::")
	}
	return names, nil
}

// ofShade names a value. A grey that is not listed stays as it is: the list may be for other masks nearby.
func (l *labelMap) ofShade(v value) (value, error) {
	if l == nil {
		return v, nil
	}
	found := slices.DeleteFunc(slices.Clone(l.labels), func(label value) bool {
		return label.shade != v.shade && (!v.rough || apart(label.shade, v.shade) > roughness)
	})
	switch {
	case len(found) > 1:
		return v, fmt.Errorf("%s gives %s to both %q and %q", labelMapName, describeShade(v.shade), found[0].name, found[1].name)
	case len(found) == 1:
		found[0].shade = noShade
		return found[0], nil
	case v.shade == vocVoid:
		return value{shade: noShade, number: ignored}, nil
	case v.shade >= colour:
		return v, fmt.Errorf("it has the colour %s, which %s does not list", describeShade(v.shade), labelMapName)
	}
	return v, nil
}

// ofNumber names a number by its colour in a palette, or else by its row.
func (l *labelMap) ofNumber(number, shade int) value {
	if v, err := l.ofShade(value{shade: shade}); err == nil && v.name != "" {
		return v
	} else if number > len(l.labels) {
		return value{shade: noShade, number: number}
	}
	v := l.labels[number-1]
	v.shade = noShade
	return v
}
