package exchange

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"strconv"
	"strings"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

type cocoFile struct {
	Info        any              `json:"info"`
	Licenses    any              `json:"licenses"`
	Images      []cocoImage      `json:"images"`
	Categories  []cocoCategory   `json:"categories"`
	Annotations []cocoAnnotation `json:"annotations"`
}

type cocoImage struct {
	ID       cocoID     `json:"id"`
	FileName string     `json:"file_name"`
	Width    float64    `json:"width"`
	Height   float64    `json:"height"`
	Spacing  [2]float64 `json:"mm_per_pixel,omitzero"`
}

type cocoCategory struct {
	ID    cocoID `json:"id"`
	Name  string `json:"name"`
	Super any    `json:"supercategory"`
}

// The fields of type any are written but not read.
type cocoAnnotation struct {
	ID           any             `json:"id"`
	Image        cocoID          `json:"image_id"`
	Category     cocoID          `json:"category_id"`
	Segmentation json.RawMessage `json:"segmentation"`
	Area         any             `json:"area"`
	Box          any             `json:"bbox"`
	IsCrowd      any             `json:"iscrowd"`
}

// cocoID is a number by the format's rules, but some writers use text.
type cocoID string

func numberID(n int) cocoID { return cocoID(strconv.Itoa(n)) }

func (id cocoID) MarshalJSON() ([]byte, error) { return []byte(id), nil }

func (id *cocoID) UnmarshalJSON(text []byte) error {
	*id = cocoID(strings.TrimSuffix(strings.Trim(string(text), `"`), ".0"))
	return nil
}

// cocoPicture is one frame with its lesions, before they are numbered.
type cocoPicture struct {
	cocoImage
	lesions []cocoAnnotation
}

func startCOCO(e *export) writer {
	pictures := make([][]cocoPicture, len(e.stems))
	write := func(s *subject) error {
		pictures[s.index] = make([]cocoPicture, len(s.frames))
		return e.eachFrame(s, func(place, index int) error {
			name := s.frameStem(s.stem, index) + ".png"
			pictures[s.index][place] = cocoPicture{
				cocoImage{FileName: filepath.ToSlash(name), Width: float64(s.Size.X), Height: float64(s.Size.Y), Spacing: [2]float64{s.mmX, s.mmY}},
				cocoLesions(s.frames[index].Layers, s.Size),
			}
			return e.writePicture(s, index, filepath.Join("images", name))
		})
	}
	finish := func(written []*outcome, labels annotation.Labels) (annotation.Labels, error) {
		file := cocoFile{
			Info:     map[string]string{"description": "Exported by Sonolens " + app.Version},
			Licenses: []any{}, Images: []cocoImage{}, Annotations: []cocoAnnotation{},
		}
		for _, label := range labels {
			file.Categories = append(file.Categories, cocoCategory{numberID(label.ID), label.Name, ""})
		}
		for _, o := range written {
			for _, picture := range pictures[o.index] {
				picture.ID = numberID(len(file.Images) + 1)
				file.Images = append(file.Images, picture.cocoImage)
				for _, lesion := range picture.lesions {
					lesion.ID, lesion.Image = len(file.Annotations)+1, picture.ID
					file.Annotations = append(file.Annotations, lesion)
				}
			}
		}
		return labels, e.out.json("annotations.json", file)
	}
	return writer{write, finish}
}

// cocoLesions has an annotation for each connected piece, in runs because a COCO polygon cannot have a hole.
func cocoLesions(layers annotation.Layers, size image.Point) []cocoAnnotation {
	var lesions []cocoAnnotation
	for _, id := range layers.IDs() {
		for _, piece := range layers[id].Pieces() {
			box := piece.Bounds()
			runs, _ := json.Marshal(map[string]any{"size": []int{size.Y, size.X}, "counts": packCounts(columnCounts(piece, size))}) // plain values cannot fail
			lesions = append(lesions, cocoAnnotation{
				Category: numberID(id), Segmentation: runs, Area: piece.Area(), Box: []int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}, IsCrowd: 0,
			})
		}
	}
	return lesions
}

func listCOCO(in *inbox) []entry {
	var entries []entry
	for _, name := range in.endingIn(".json") {
		var file cocoFile
		if err := in.readJSON(name, &file); err != nil {
			in.fail(err)
		} else if file.Annotations != nil {
			found, err := file.entries(in.path(name))
			if entries = append(entries, found...); err != nil {
				in.fail(fmt.Errorf("%s: %w", in.path(name), err))
			}
		}
	}
	return entries
}

func (f *cocoFile) entries(source string) ([]entry, error) {
	values, labels := map[cocoID]int{}, map[int]annotation.Label{}
	for i, category := range f.Categories {
		if values[category.ID] != 0 || strings.TrimSpace(category.Name) == "" {
			return nil, fmt.Errorf("category %s must be listed once, with a name", category.ID)
		}
		wanted, _ := strconv.Atoi(string(category.ID)) // 0 takes any free number
		values[category.ID], labels[i+1] = i+1, annotation.Label{ID: wanted, Name: category.Name}
	}
	lesions := map[cocoID][]cocoAnnotation{}
	for _, picture := range f.Images {
		if _, twice := lesions[picture.ID]; twice {
			return nil, fmt.Errorf("two images have the id %s", picture.ID)
		}
		lesions[picture.ID] = nil
	}
	for _, lesion := range f.Annotations {
		if _, listed := lesions[lesion.Image]; !listed {
			return nil, fmt.Errorf("annotation %v is for image %q, which is not listed", lesion.ID, lesion.Image)
		}
		lesions[lesion.Image] = append(lesions[lesion.Image], lesion)
	}
	var entries []entry
	for _, picture := range f.Images {
		e := entry{source: fmt.Sprintf("%s, image %q", source, picture.FileName), names: pictureNames(picture.FileName)}
		e.read = func(target *pipeline.Source, firstFrame int) (*drawing, error) {
			d, frameIndex, err := startFrame(picture.Width, picture.Height, target.Scan, firstFrame)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.source, err)
			}
			d.labels, d.mmX, d.mmY = labels, picture.Spacing[0], picture.Spacing[1]
			for _, lesion := range lesions[picture.ID] {
				shape, err := cocoShape(lesion.Segmentation, target.Scan)
				if errors.Is(err, errBoxAlone) && d.boxes+1 < len(lesions[picture.ID]) {
					d.boxes++
					continue
				}
				if values[lesion.Category] == 0 {
					err = fmt.Errorf("its category %q is not listed", lesion.Category)
				}
				if err != nil {
					return nil, fmt.Errorf("%s: annotation %v: %w", e.source, lesion.ID, err)
				}
				d.paint(frameIndex, values[lesion.Category], shape)
			}
			return d, nil
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// cocoShape reads polygons, or runs as a list or as packed text.
func cocoShape(segmentation json.RawMessage, target *scan.Scan) (*mask.Mask, error) {
	if !bytes.HasPrefix(segmentation, []byte("{")) {
		var polygons []numbers
		if err := json.Unmarshal(segmentation, &polygons); err != nil && len(segmentation) > 0 {
			return nil, fmt.Errorf("its segmentation is neither polygons nor runs: %w", err)
		}
		if len(polygons) == 0 {
			return nil, errBoxAlone
		}
		return fillCOCOPolygons(polygons, target.Size)
	}
	var runs struct {
		Size   [2]float64
		Counts json.RawMessage
	}
	if json.Unmarshal(segmentation, &runs) != nil {
		return nil, errBadRuns
	}
	if err := checkSize(image.Pt(int(runs.Size[1]), int(runs.Size[0])), target); err != nil {
		return nil, err
	}
	counts, err := readCounts(runs.Counts)
	if err != nil {
		return nil, err
	}
	return fromColumnCounts(counts, target.Size)
}

func readCounts(text json.RawMessage) ([]int, error) {
	var packed string
	if json.Unmarshal(text, &packed) == nil {
		return unpackCounts(packed)
	}
	var listed numbers // some writers put a point in whole numbers
	err := json.Unmarshal(text, &listed)
	counts := make([]int, len(listed))
	for i, count := range listed {
		counts[i] = int(count)
	}
	return counts, err
}
