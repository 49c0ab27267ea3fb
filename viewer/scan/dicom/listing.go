package dicom

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	library "github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"
)

const (
	maxListed      = 5000 // elements; an enhanced cine has several for each frame
	maxListedValue = 200  // letters
)

// Element is one line of a header, for people to read.
type Element struct{ Tag, Name, Value string }

// ListHeader lists the elements before the pixels, of a file that Open has found sound. With anonymous,
// it keeps only the values that describe the image and its acquisition by numbers or fixed terms.
func ListHeader(r io.ReaderAt, length int64, anonymous bool) ([]Element, error) {
	parser, err := library.NewParser(io.NewSectionReader(r, 0, length), length, nil,
		library.SkipPixelData(), library.AllowMissingMetaElementGroupLength(), library.AllowUnknownSpecificCharacterSet())
	if err != nil {
		return nil, fmt.Errorf("its header cannot be listed: %w", err)
	}
	elements := parser.GetMetadata().Elements
	for err == nil && len(elements) < maxListed {
		var element *library.Element
		if element, err = parser.Next(); err == nil && element.Tag == tag.PixelData {
			break
		} else if err == nil {
			elements = append(elements, element)
		}
	}
	if errors.Is(err, library.ErrorEndOfDICOM) || errors.Is(err, io.EOF) {
		err = nil
	}
	return list(nil, elements, "", anonymous), err
}

func list(listed []Element, elements []*library.Element, indent string, anonymous bool) []Element {
	for _, element := range elements {
		if len(listed) >= maxListed {
			break
		}
		line := Element{Tag: element.Tag.String(), Name: indent + "Private or unknown"}
		if info, err := tag.Find(element.Tag); err == nil {
			line.Name = indent + info.Name
		}
		items, isSequence := element.Value.GetValue().([]*library.SequenceItemValue)
		switch bytes, isBinary := element.Value.GetValue().([]byte); {
		case isSequence:
			line.Value = fmt.Sprintf("items: %d", len(items))
		case isBinary:
			line.Value = fmt.Sprintf("%d bytes", len(bytes))
		case anonymous && !isTechnical(element):
			line.Value = "hidden"
		default:
			text := strings.TrimSuffix(strings.TrimPrefix(element.Value.String(), "["), "]")
			line.Value = fmt.Sprintf("%.*s", maxListedValue, strings.Join(strings.Fields(text), " "))
		}
		listed = append(listed, line)
		for _, item := range items {
			inside, _ := item.GetValue().([]*library.Element)
			listed = list(listed, inside, indent+"    ", anonymous)
		}
	}
	return listed
}

func isTechnical(element *library.Element) bool {
	const acquisition, image = 0x0018, 0x0028
	return (element.Tag.Group == acquisition || element.Tag.Group == image) &&
		slices.Contains([]string{"CS", "DS", "FD", "FL", "IS", "SL", "SS", "UL", "US"}, element.RawValueRepresentation)
}
