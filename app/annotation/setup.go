package annotation

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

// Setup is how a case is prepared and measured. All annotators share it.
type Setup struct {
	Header
	Area       *[4]int  `json:"area,omitempty"`         // x, y, width, height; absent to find it in the picture
	Fill       [][3]int `json:"fill,omitempty"`         // text and calipers to fill in, as runs of y, first x, last x + 1
	MMPerPixel float64  `json:"mm_per_pixel,omitempty"` // from a manual calibration

	// HideText also fills in any lettering that can be found on the echoes. It is not stored; see ForSharing.
	HideText bool `json:"-"`
}

// ForSharing returns the setup for a picture that other people will see, on which a name may have been typed.
func (s Setup) ForSharing() Setup {
	s.HideText = true
	return s
}

// ChosenArea is the scan area that the user set, if any.
func (s Setup) ChosenArea() (image.Rectangle, bool) {
	if s.Area == nil {
		return image.Rectangle{}, false
	}
	return image.Rect(s.Area[0], s.Area[1], s.Area[0]+s.Area[2], s.Area[1]+s.Area[3]), true
}

// WithArea returns the setup with a scan area; an empty one means to find it.
func (s Setup) WithArea(area image.Rectangle) Setup {
	if s.Area = nil; !area.Empty() {
		s.Area = &[4]int{area.Min.X, area.Min.Y, area.Dx(), area.Dy()}
	}
	return s
}

// FillMask returns a new mask of the pixels to fill in.
func (s Setup) FillMask(size image.Point) *mask.Mask {
	marked := mask.New(size.X, size.Y)
	for _, run := range s.Fill {
		marked.SetRun(mask.Run{Y: run[0], X0: run[1], X1: run[2]}, true)
	}
	return marked
}

// WithFill returns the setup with other pixels to fill in.
func (s Setup) WithFill(marked *mask.Mask) Setup {
	s.Fill = nil
	for run := range marked.Runs() {
		s.Fill = append(s.Fill, [3]int{run.Y, run.X0, run.X1})
	}
	return s
}

// LoadSetup reads a case's setup, which is zero if there is none or on an error.
func (s *Store) LoadSetup(c study.Case) (Setup, error) {
	var setup Setup
	path, err := s.load(s.casePlace(c), "scan.json", &setup, &setup.Header, func(path string) error {
		if setup.MMPerPixel < 0 {
			return damaged(path, errors.New("its pixel size is negative"))
		}
		return nil
	})
	if err != nil {
		return Setup{}, err
	}
	// If it is the same scan after all, a name that was hidden would show again.
	var former Setup
	if old := c.Annotations.OfAnother; path == "" && old != "" && readJSON(filepath.Join(old, "scan.json"), &former) == nil && len(former.Fill) > 0 {
		return Setup{}, fmt.Errorf("%s had text hidden before it was changed or replaced; %s", c.Path, c.Annotations.Remedy())
	}
	if t, needed := turnFor(c, setup.Header); needed {
		setup = t.setup(setup)
	}
	return setup, nil
}

// SaveSetup writes a case's setup.
func (s *Store) SaveSetup(c study.Case, setup Setup) (Receipt, error) {
	return s.saveJSON(s.casePlace(c), "scan.json", &setup, &setup.Header)
}

type labelFile struct {
	Header
	Labels Labels `json:"labels"`
}

// LoadLabels reads the labels of a study: the user's, and then the data set's own. Label 1 is always among them, even on an error.
func (s *Store) LoadLabels(of *study.Study) (Labels, error) {
	var file labelFile
	_, err := s.load(s.labelsPlace(of), "labels.json", &file, &file.Header, func(path string) error {
		return damaged(path, file.Labels.validate())
	})
	if err != nil {
		file.Labels = nil
	}
	for _, id := range slices.Sorted(maps.Keys(of.LabelNames)) {
		label := DefaultLabel(id)
		label.Name = of.LabelNames[id]
		if named, err := file.Labels.With(label); err == nil {
			file.Labels = file.Labels.Merge(named)
		}
	}
	return file.Labels.Merge(Labels{DefaultLabel(1)}), err
}

// labelsPlace is the study's own. A scan that is opened alone has the labels of the nearest study around it, as it does in that study.
func (s *Store) labelsPlace(of *study.Study) place {
	for root := of.Root; len(of.Cases) == 1 && root != filepath.Dir(root); root = filepath.Dir(root) {
		if p := s.folderPlace(root); p.newest("labels.json") != "" {
			return p
		}
	}
	return s.folderPlace(of.Root)
}

// SaveLabels writes the labels of the study at root.
func (s *Store) SaveLabels(root string, labels Labels) (Receipt, error) {
	file := labelFile{Labels: labels}
	return s.saveJSON(s.folderPlace(root), "labels.json", &file, &file.Header)
}

type bookmark struct {
	Header
	Case string `json:"case"`
}

// LoadBookmark returns the name of the case that the annotator last had open in the study at root.
func (s *Store) LoadBookmark(root string) string {
	var mark bookmark
	if path := s.folderPlace(root).newest(s.annotator + ".place.json"); path != "" {
		_ = readJSON(path, &mark) // without one the study opens at its first case
	}
	return mark.Case
}

// SaveBookmark remembers the open case. A folder that has only been looked at is not written to.
func (s *Store) SaveBookmark(root, caseName string) error {
	p := s.folderPlace(root)
	mark, name := bookmark{Header{Version: FormatVersion, Saved: time.Now().UTC()}, caseName}, s.annotator+".place.json"
	if _, err := os.Stat(p.beside); err == nil && output.WriteJSON(filepath.Join(p.beside, name), mark) == nil || p.spare == "" {
		return nil
	}
	return output.WriteJSON(filepath.Join(p.spare, name), mark)
}

func (s *Store) saveJSON(p place, name string, content any, into *Header) (Receipt, error) {
	return s.save(p, name, func(folder string, header Header, _ bool) error {
		*into = header
		return output.WriteJSON(filepath.Join(folder, name), content)
	})
}
