package dicom

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strconv"

	library "github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"
)

const (
	sequenceEnd = "\xfe\xff\xdd\xe0\x00\x00\x00\x00"
	// implementationUID names this program; like all UIDs under 2.25 it was made from a UUID.
	implementationUID = "2.25.115748261117021101441614875539886577470"
)

// attributes are elements to write. A value is a string, an int, a float64, a slice of one of those, or []attributes.
type attributes map[tag.Tag]any

// writeHeader writes all that comes before the pixel data, which the caller streams after it.
func writeHeader(w io.Writer, syntaxUID, classUID string, l layout, more attributes) error {
	instance := newUID()
	all := attributes{
		tag.FileMetaInformationVersion: []byte{0, 1}, tag.TransferSyntaxUID: syntaxUID, tag.ImplementationClassUID: implementationUID,
		tag.MediaStorageSOPClassUID: classUID, tag.SOPClassUID: classUID,
		tag.MediaStorageSOPInstanceUID: instance, tag.SOPInstanceUID: instance,
		tag.Rows: l.size.Y, tag.Columns: l.size.X, tag.SamplesPerPixel: l.samples, tag.PhotometricInterpretation: l.model,
		tag.BitsAllocated: 8 * l.sampleBytes, tag.BitsStored: l.bitsStored, tag.HighBit: l.bitsStored - 1,
		tag.PixelRepresentation: 0,
	}
	if l.signed {
		all[tag.PixelRepresentation] = 1
	}
	if l.samples > 1 {
		all[tag.PlanarConfiguration] = 0
	}
	if l.frames > 1 {
		all[tag.NumberOfFrames] = strconv.Itoa(l.frames)
	}
	maps.Copy(all, more)
	elements, err := all.elements()
	if err != nil {
		return err
	}
	return library.Write(w, library.Dataset{Elements: elements})
}

func (a attributes) elements() ([]*library.Element, error) {
	var elements []*library.Element
	for _, t := range slices.SortedFunc(maps.Keys(a), tag.Tag.Compare) {
		data := a[t]
		switch value := data.(type) {
		case string:
			data = []string{value}
		case int:
			data = []int{value}
		case float64:
			data = []float64{value}
		case []attributes:
			items := make([][]*library.Element, len(value))
			for i := range value {
				var err error
				if items[i], err = value[i].elements(); err != nil {
					return nil, err
				}
			}
			data = items
		}
		element, err := library.NewElement(t, data)
		if err != nil {
			return nil, fmt.Errorf("DICOM element %v: %w", t, err)
		}
		elements = append(elements, element)
	}
	return elements, nil
}

// newUID makes a UID from a random UUID (PS3.5 B.2).
func newUID() string {
	var uuid [16]byte
	_, _ = rand.Read(uuid[:]) // never fails
	uuid[6], uuid[8] = uuid[6]&0x0f|0x40, uuid[8]&0x3f|0x80
	return "2.25." + new(big.Int).SetBytes(uuid[:]).String()
}

func pixelDataHeader(vr string, length uint32) []byte {
	return binary.LittleEndian.AppendUint32([]byte("\xe0\x7f\x10\x00"+vr+"\x00\x00"), length)
}

// item wraps a fragment of pixel data, padded to an even length.
func item(data []byte) []byte {
	padding := make([]byte, len(data)%2)
	head := binary.LittleEndian.AppendUint32([]byte("\xfe\xff\x00\xe0"), uint32(len(data)+len(padding)))
	return slices.Concat(head, data, padding)
}
