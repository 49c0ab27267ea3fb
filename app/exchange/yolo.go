package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sonolens/app/annotation"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/viewer/scan"
)

const yoloDataset = "data.yaml"

// yoloPicture is one frame's polygons, whose classes are known only once all labels are.
type yoloPicture struct {
	name     string
	polygons map[int][]string // by label
}

func startYOLO(e *export) writer {
	pictures := make([][]yoloPicture, len(e.stems))
	write := func(s *subject) error {
		pictures[s.index] = make([]yoloPicture, len(s.frames))
		return e.eachFrame(s, func(place, index int) error {
			name := filepath.Join(yoloSplit(s.Case.Split), s.frameStem(s.stem, index))
			pictures[s.index][place] = yoloPicture{name, yoloPolygons(s.frames[index].Layers, s.Size)}
			return e.writePicture(s, index, filepath.Join("images", name+".png"))
		})
	}
	finish := func(written []*outcome, labels annotation.Labels) (annotation.Labels, error) {
		names := map[int]string{}
		for class, label := range labels {
			names[class] = label.Name
		}
		dataset := map[string]any{"train": "images/train", "val": "images/val", "names": names}
		for _, o := range written {
			dataset[yoloSplit(o.Split)] = "images/" + yoloSplit(o.Split)
			for _, picture := range pictures[o.index] {
				if err := e.out.file(filepath.Join("labels", picture.name+".txt"), output.Bytes(picture.rows(labels))); err != nil {
					return nil, err
				}
			}
		}
		if !slices.ContainsFunc(written, func(o *outcome) bool { return o.Split == "val" }) {
			e.notice("YOLO validates on images/val, and the study has no val split: give it one in its table")
		}
		return labels, e.out.file(yoloDataset, func(w io.Writer) error { return yaml.NewEncoder(w).Encode(dataset) })
	}
	return writer{write, finish}
}

func yoloSplit(split string) string {
	if split == "val" || split == "test" {
		return split
	}
	return "train"
}

// yoloPolygons gives each corner as a share of the picture's width and height.
func yoloPolygons(layers annotation.Layers, size image.Point) map[int][]string {
	polygons := map[int][]string{}
	for id, m := range layers {
		for _, piece := range m.Pieces() {
			for _, corners := range outlines(piece, m) {
				var text []byte
				for _, corner := range corners {
					text = fmt.Appendf(text, " %.7f %.7f", corner[0]/float64(size.X), corner[1]/float64(size.Y))
				}
				polygons[id] = append(polygons[id], string(text))
			}
		}
	}
	return polygons
}

func (p yoloPicture) rows(labels annotation.Labels) (text []byte) {
	for class, label := range labels {
		for _, polygon := range p.polygons[label.ID] {
			text = fmt.Appendln(text, strconv.Itoa(class)+polygon)
		}
	}
	return text
}

var (
	// yoloFolders is what comes before a picture's own name, in Ultralytics' layout and in Roboflow's.
	yoloFolders  = regexp.MustCompile(`(?i)^(.*/)?labels/((train|val|valid|test)\d*/)?`)
	notYOLOLabel = regexp.MustCompile(`(?i)^(readme.*|license|classes|train|val|valid|test|itksnap-labels)\.txt$`)
)

func listYOLO(in *inbox) []entry {
	labels, err := in.readYOLOClasses()
	if err != nil {
		in.fail(err)
		return nil
	}
	names := in.endingIn(".txt")
	hasFolders := slices.ContainsFunc(names, yoloFolders.MatchString)
	var entries []entry
	for _, name := range names {
		if hasFolders && !yoloFolders.MatchString(name) || notYOLOLabel.MatchString(path.Base(name)) {
			continue
		}
		e := entry{source: in.path(name), names: pictureNames(yoloFolders.ReplaceAllString(name, ""))[1:]}
		e.read = func(target *pipeline.Source, firstFrame int) (*drawing, error) {
			text, err := in.text(name)
			if err != nil {
				return nil, err
			}
			d, err := drawYOLO(string(text), labels, target.Scan, firstFrame)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.source, err)
			}
			return d, nil
		}
		entries = append(entries, e)
	}
	return entries
}

// readYOLOClasses gives class n as label n+1. It is nil if the folder has no names for them.
func (in *inbox) readYOLOClasses() (map[int]annotation.Label, error) {
	for _, name := range slices.Concat(in.endingIn(".yaml", ".yml"), in.endingIn("classes.txt", ".names")) {
		text, err := in.text(name)
		if err != nil {
			return nil, err
		}
		var dataset struct{ Names yaml.Node }
		var listed []string
		numbered := map[int]string{}
		if ending := strings.ToLower(path.Ext(name)); ending == ".txt" || ending == ".names" {
			listed = strings.FieldsFunc(string(text), isLineEnd)
		} else if err = yaml.Unmarshal(text, &dataset); dataset.Names.Kind == yaml.SequenceNode {
			err = dataset.Names.Decode(&listed)
		} else if !dataset.Names.IsZero() {
			err = dataset.Names.Decode(&numbered)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.path(name), err)
		}
		for class, className := range listed {
			numbered[class] = className
		}
		labels := map[int]annotation.Label{}
		for class, className := range numbered {
			labels[class+1] = annotation.Label{ID: class + 1, Name: className}
		}
		if len(labels) > 0 {
			return labels, nil
		}
	}
	return nil, nil
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// drawYOLO fills each polygon as COCO's tools do, so that one data set gives the same pixels in either format.
func drawYOLO(text string, labels map[int]annotation.Label, target *scan.Scan, firstFrame int) (*drawing, error) {
	d, frameIndex, err := startFrame(0, 0, target, firstFrame)
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(strings.FieldsFunc(text, isLineEnd), func(row string) bool { return strings.TrimSpace(row) == "" })
	for i, row := range rows {
		class, polygon, err := parseYOLORow(row, target.Size)
		if _, named := labels[class+1]; err == nil && labels != nil && !named {
			err = fmt.Errorf("class %d has no name in the data set", class)
		}
		if errors.Is(err, errBoxAlone) && d.boxes+1 < len(rows) {
			d.boxes++
			continue
		}
		shape, fillErr := fillCOCOPolygons([]numbers{polygon}, target.Size)
		if err = cmp.Or(err, fillErr); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
		d.paint(frameIndex, class+1, shape)
	}
	d.labels = labels
	return d, nil
}

// parseYOLORow reads a class and a polygon in pixels. A prediction ends in its confidence.
func parseYOLORow(row string, size image.Point) (class int, polygon numbers, err error) {
	const boxNumbers, overhang = 4, 0.5
	words := strings.Fields(row)
	if class, err = strconv.Atoi(strings.TrimSuffix(words[0], ".0")); err != nil || class < 0 || class >= annotation.MaxLabel {
		return 0, nil, fmt.Errorf("%.20q is not a class from 0 to %d", words[0], annotation.MaxLabel-1)
	}
	for i, word := range words[1 : 1+(len(words)-1)/2*2] {
		share, err := strconv.ParseFloat(word, 64)
		if err != nil || !(share >= -overhang && share <= 1+overhang) {
			return 0, nil, fmt.Errorf("%.20q is not a share of the picture from 0 to 1, written with a decimal point", word)
		}
		polygon = append(polygon, share*float64([]int{size.X, size.Y}[i%2]))
	}
	if len(polygon) <= boxNumbers {
		return 0, nil, errBoxAlone
	}
	return class, polygon, nil
}
