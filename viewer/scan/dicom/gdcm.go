package dicom

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"sonolens/viewer/scan/dicom/codec"
	"sonolens/viewer/scan/internal/helper"
	"sonolens/viewer/scan/internal/source"
)

const gdcmTimeLimit = 2 * time.Minute

// gdcm decodes frames with gdcmconv, whose crashes cannot reach this process. It is handed a temporary
// file that has only those frames and their layout: nothing about the patient.
type gdcm struct {
	layout layout
	syntax string
	coded  *codedFrames
}

func (g gdcm) decode(ctx context.Context, first, end int) ([]samples, error) {
	ctx, cancel := context.WithTimeout(ctx, gdcmTimeLimit)
	defer cancel()
	excerpt, err := g.excerpt(first, end)
	if err != nil {
		return nil, err
	}
	var files [2]helper.Temporary
	for i := range files {
		if files[i], err = helper.NewTemporary(); err != nil {
			return nil, err
		}
		defer func() { _ = files[i].Close() }()
	}
	coded, decoded := files[0], files[1]
	if _, err := coded.Write(excerpt); err != nil {
		return nil, err
	}
	run, err := helper.GDCM.Command(ctx, "--raw", coded.Path, decoded.Path)
	if err != nil {
		return nil, err
	}
	complaint := &helper.Complaint{Path: coded.Path}
	run.Stderr = complaint
	if err := run.Run(); err != nil {
		return nil, fmt.Errorf("the compressed data is damaged, or of a kind that gdcmconv cannot decode: %s", complaint.Cause(err))
	}
	return g.readResult(decoded.Path, end-first)
}

func (g gdcm) excerpt(first, end int) ([]byte, error) {
	l := g.layout
	l.frames = end - first
	if l.samples == 1 {
		l.model = monochrome2 // palettes and inversion are applied here
	}
	var out bytes.Buffer
	if err := writeHeader(&out, g.syntax, storageRoot+"7.4", l, nil); err != nil {
		return nil, err
	}
	out.Write(pixelDataHeader("OB", undefinedLength))
	out.Write(item(nil))
	for i := first; i < end; i++ {
		data, err := g.coded.read(i)
		if err != nil {
			return nil, err
		}
		// The child would allocate whatever the stream asks for.
		if size, ok := codec.StreamSize(data); !ok || size != l.size {
			return nil, errors.New("the compressed data is damaged, or not of the size in the DICOM header")
		}
		out.Write(item(data))
	}
	out.WriteString(sequenceEnd)
	return out.Bytes(), nil
}

func (g gdcm) readResult(path string, frames int) ([]samples, error) {
	result, length, err := source.OpenFile(path)
	if err != nil {
		return nil, errors.New("gdcmconv wrote no result")
	}
	defer func() { _ = result.Close() }()
	var raw file
	if err := raw.readHeader(result, length); err != nil {
		return nil, fmt.Errorf("gdcmconv's result: %w", err)
	}
	if raw.syntax.compression != uncompressed || raw.layout.frames != frames || raw.layout.size != g.layout.size ||
		raw.layout.frameLength() != g.layout.frameLength() {
		return nil, errors.New("the compressed data does not fit the DICOM header")
	}
	decode, err := raw.nativeDecoder()
	decoded := make([]samples, frames)
	for i := 0; i < frames && err == nil; i++ {
		decoded[i], err = decode(i)
	}
	return decoded, err
}
