package dicom

import (
	"maps"
	"math"
	"strconv"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/internal/source"
)

// A volume is written as a multi-frame secondary capture: in the ultrasound objects, ITK takes all slices for 1 mm apart.
const greyStack, colourStack = storageRoot + "7.2", storageRoot + "7.4"

func vectorText(vectors ...r3.Vec) (texts []string) {
	for _, v := range vectors {
		texts = append(texts, decimalText(v.X), decimalText(v.Y), decimalText(v.Z))
	}
	return texts
}

func orientationText(g *source.Grid) []string {
	return vectorText(r3.Unit(g.Steps[0]), r3.Unit(g.Steps[1]))
}

func spacingText(g *source.Grid) []string {
	return []string{decimalText(r3.Norm(g.Steps[1])), decimalText(r3.Norm(g.Steps[0]))}
}

// sharedGroups are the functional groups that all slices of a grid have in common.
func sharedGroups(g *source.Grid) []attributes {
	thickness := decimalText(math.Abs(r3.Dot(g.Steps[2], r3.Unit(r3.Cross(g.Steps[0], g.Steps[1])))))
	return []attributes{{
		tag.PixelMeasuresSequence:    []attributes{{tag.PixelSpacing: spacingText(g), tag.SliceThickness: thickness, tag.SpacingBetweenSlices: thickness}},
		tag.PlaneOrientationSequence: []attributes{{tag.ImageOrientationPatient: orientationText(g)}},
	}}
}

func planePosition(g *source.Grid, slice int) []attributes {
	return []attributes{{tag.ImagePositionPatient: vectorText(r3.Add(g.Origin, r3.Scale(float64(slice), g.Steps[2])))}}
}

// addContentTime says when the file was made, which is not when the scan was.
func (a attributes) addContentTime() {
	now := time.Now()
	a[tag.ContentDate], a[tag.ContentTime] = now.Format("20060102"), now.Format("150405")
}

// addPlace gives an image the position that viewers need in order to lay a segmentation over it.
func (a attributes) addPlace(clip source.Clip, written Image) {
	a[tag.FrameOfReferenceUID], a[tag.PositionReferenceIndicator] = written.FrameOfReference, ""
	if clip.Slices > 0 {
		a.addSlices(clip, written.class)
		return
	}
	a[tag.ImagePositionPatient], a[tag.ImageOrientationPatient] = vectorText(clip.Grid.Origin), orientationText(clip.Grid)
	if len(clip.Regions) == 1 && clip.Regions[0].MMPerPixelX > 0 {
		a[tag.PixelSpacing], a[tag.SliceThickness] = spacingText(clip.Grid), "1"
		delete(a, tag.PixelAspectRatio)
	}
}

func (a attributes) addSlices(clip source.Clip, class string) {
	var frames []attributes
	var numbers []string
	for i := range clip.Frames {
		frames, numbers = append(frames, attributes{tag.PlanePositionSequence: planePosition(clip.Grid, i%clip.Slices)}), append(numbers, strconv.Itoa(i+1))
	}
	for _, t := range []tag.Tag{tag.FrameTime, tag.PixelAspectRatio, tag.SequenceOfUltrasoundRegions} {
		delete(a, t)
	}
	a.addContentTime()
	maps.Copy(a, attributes{
		tag.SharedFunctionalGroupsSequence: sharedGroups(clip.Grid), tag.PerFrameFunctionalGroupsSequence: frames,
		tag.ConversionType: "WSD", tag.BurnedInAnnotation: "NO", tag.FrameIncrementPointer: pointer(tag.PageNumberVector), tag.PageNumberVector: numbers,
	})
	if class == greyStack {
		maps.Copy(a, attributes{tag.PresentationLUTShape: "IDENTITY", tag.RescaleIntercept: "0", tag.RescaleSlope: "1", tag.RescaleType: "US"})
	}
}
