package annotation

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// A mask's file is named after its content, so writing one never touches a file that a saved record uses.
var maskFileName = regexp.MustCompile(`^(.+)\.frame(\d+)\.[0-9a-f]{12}\.png$`)

func (s *Store) maskFile(index int, layers Layers) string {
	var content []byte
	for _, id := range layers.IDs() {
		content = append(content, byte(id))
		for run := range layers[id].Runs() {
			for _, value := range []int{run.Y, run.X0, run.X1} {
				content = binary.AppendUvarint(content, uint64(value)+1)
			}
		}
		content = append(content, 0)
	}
	return fmt.Sprintf("%s.frame%d.%s.png", s.annotator, index, digest(content))
}

// writeMasks names each frame's file, and writes those that the previous record lacks.
func (s *Store) writeMasks(folder string, record, previous *Record) error {
	var writing errgroup.Group
	writing.SetLimit(8) // a carry or an import changes many frames, and most of a write is waiting for the disk
	for index, f := range record.Frames {
		f.File = s.maskFile(index, f.Layers)
		record.Frames[index] = f
		record.Labels = record.Labels.Covering(f.Layers)
		path := filepath.Join(folder, f.File)
		if _, err := os.Stat(path); err == nil && previous.Frames[index].File == f.File {
			continue
		}
		labels, size := record.Labels, record.Size()
		writing.Go(func() error {
			return output.Write(path, func(w io.Writer) error { return scan.EncodePNG(w, Paletted(f.Layers, size, labels), nil) })
		})
	}
	return writing.Wait()
}

// Paletted draws layers in their labels' colours on black; the palette's indices are the labels' IDs.
func Paletted(layers Layers, size image.Point, labels Labels) *image.Paletted {
	palette := color.Palette{color.RGBA{A: 255}}
	for id := 1; id <= slices.Max(append(layers.IDs(), 1)); id++ {
		palette = append(palette, labels.ByID(id).RGBA())
	}
	ids := layers.Map(size)
	return &image.Paletted{Pix: ids.Pix, Stride: ids.Stride, Rect: ids.Rect, Palette: palette}
}

// removeUnused spares the masks of any record that was kept aside.
func removeUnused(folder string, previous, current *Record) {
	var keptRecords []byte
	names, _ := fs.Glob(os.DirFS(folder), "*.kept-*")
	for _, name := range names {
		content, _ := os.ReadFile(filepath.Join(folder, name))
		keptRecords = append(keptRecords, content...)
	}
	for index, f := range previous.Frames {
		if f.File == current.Frames[index].File || !isMaskFile(f.File) {
			continue
		}
		if ending := f.File[len(f.File)-len("0123456789ab.png"):]; !bytes.Contains(keptRecords, []byte(ending)) {
			_ = os.Remove(filepath.Join(folder, f.File)) // a leftover does no harm
		}
	}
}

func isMaskFile(name string) bool {
	return name == filepath.Base(name) && maskFileName.MatchString(name)
}

// readMasks fills in a record's layers, and drops the frames whose files are unusable.
func readMasks(folder string, record *Record) error {
	var problems []error
	for index, f := range record.Frames {
		path, err := filepath.Join(folder, f.File), errors.New("a record names it, but it is not one of our masks")
		if isMaskFile(f.File) {
			f.Layers, err = readLayers(path, record.Size())
		}
		if errors.Is(err, fs.ErrPermission) {
			return err
		}
		record.Frames[index] = f
		if err != nil {
			problems = append(problems, damaged(path, err))
			delete(record.Frames, index)
		}
	}
	return errors.Join(problems...)
}

func readLayers(path string, size image.Point) (Layers, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if config, err := png.DecodeConfig(bytes.NewReader(content)); err == nil && image.Pt(config.Width, config.Height) != size {
		return nil, fmt.Errorf("it is %d×%d but its scan is %d×%d", config.Width, config.Height, size.X, size.Y)
	}
	img, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	paletted, ok := img.(*image.Paletted)
	if !ok {
		return nil, errors.New("it is not a palette image")
	}
	return LayersOf(&image.Gray{Pix: paletted.Pix, Stride: paletted.Stride, Rect: paletted.Rect}), nil
}

// recoverMasks gives a record whose JSON is unreadable the newest readable mask of each frame.
func (s *Store) recoverMasks(folder string, record *Record) {
	entries, _ := os.ReadDir(folder)
	newest := map[int]time.Time{}
	for _, entry := range entries {
		match := maskFileName.FindStringSubmatch(entry.Name())
		info, err := entry.Info()
		if match == nil || match[1] != s.annotator || err != nil {
			continue
		}
		index, err := strconv.Atoi(match[2])
		if err != nil || info.ModTime().Before(newest[index]) {
			continue
		}
		if layers, err := readLayers(filepath.Join(folder, entry.Name()), record.Size()); err == nil {
			newest[index], record.Frames[index] = info.ModTime(), Frame{Layers: layers, Origin: ByHand}
		}
	}
}
