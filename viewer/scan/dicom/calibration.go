package dicom

import (
	"image"
	"math"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

const (
	spatialFormat2D = 1
	unitCentimetre  = 3
	// Scanners often count a pixel or two past the edge.
	maxRegionOverhang = 4
)

// regions gives the two-dimensional ultrasound regions or, in a file without any regions, the pixel spacing.
func regions(set dataset, size image.Point) []source.Region {
	items := set[tag.SequenceOfUltrasoundRegions].items
	if len(items) == 0 {
		spacing := set.decimals(tag.PixelSpacing)
		if spacing == nil {
			spacing = set.item(tag.SharedFunctionalGroupsSequence).item(tag.PixelMeasuresSequence).decimals(tag.PixelSpacing)
		}
		if len(spacing) != 2 {
			return nil
		}
		return source.WholeFrame(size, spacing[1], spacing[0])
	}
	var found []source.Region
	whole := image.Rectangle{Max: size}
	for _, item := range items {
		bounds := image.Rect(item.integer(tag.RegionLocationMinX0), item.integer(tag.RegionLocationMinY0),
			item.integer(tag.RegionLocationMaxX1)+1, item.integer(tag.RegionLocationMaxY1)+1)
		if !bounds.In(whole.Inset(-maxRegionOverhang)) {
			return nil // the picture was resized or cropped, so every region is stale
		}
		region := source.Region{Bounds: bounds.Intersect(whole)}
		if item.integer(tag.RegionSpatialFormat) != spatialFormat2D || region.Bounds.Empty() {
			continue
		}
		mmX, mmY := 10*math.Abs(item.double(tag.PhysicalDeltaX)), 10*math.Abs(item.double(tag.PhysicalDeltaY))
		if item.integer(tag.PhysicalUnitsXDirection) == unitCentimetre && item.integer(tag.PhysicalUnitsYDirection) == unitCentimetre &&
			source.IsScale(mmX) && source.IsScale(mmY) {
			region.MMPerPixelX, region.MMPerPixelY = mmX, mmY
		}
		found = append(found, region)
	}
	return found
}

// frameRate prefers the times of acquisition to the rates suggested for display.
func frameRate(set dataset) float64 {
	var meanStep float64
	if steps := set.decimals(tag.FrameTimeVector); len(steps) > 1 {
		for _, step := range steps[1:] { // the first is always 0
			meanStep += step / float64(len(steps)-1)
		}
	}
	for _, seconds := range []float64{
		set.decimal(tag.FrameTime) / 1000, meanStep / 1000,
		1 / set.decimal(tag.CineRate), 1 / set.decimal(tag.RecommendedDisplayFrameRate),
	} {
		if rate := source.Rate(seconds); rate > 0 {
			return rate
		}
	}
	return 0
}

func synthetic(set dataset) string {
	if maker, ok := strings.CutPrefix(set.text(tag.DerivationDescription), source.SyntheticPrefix); ok {
		return maker
	}
	if set.text(syntheticData) == "YES" {
		return "an unnamed program"
	}
	return ""
}
