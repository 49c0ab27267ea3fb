package dicom

import (
	"cmp"
	"image"
	"math"
	"regexp"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

const (
	spatialFormat2D = 1
	unitCentimetre  = 3
	lowPriority     = 1 // among a region's flags
	// Scanners often count a pixel or two past the edge.
	maxRegionOverhang = 4
)

// regions gives the two-dimensional ultrasound regions or, in a file without any regions, the pixel spacing.
func regions(set dataset, size image.Point) []source.Region {
	items := set[tag.SequenceOfUltrasoundRegions].items
	if len(items) == 0 {
		mmX, mmY, _ := set.spacing(0)
		for frame := range set.frameGroups() {
			if x, y, _ := set.spacing(frame); x != mmX || y != mmY {
				return nil // one scale would be wrong for some frames
			}
		}
		return source.WholeFrame(size, mmX, mmY)
	}
	var found []source.Region
	whole := image.Rectangle{Max: size}
	for _, item := range items {
		bounds := image.Rect(item.integer(tag.RegionLocationMinX0), item.integer(tag.RegionLocationMinY0),
			item.integer(tag.RegionLocationMaxX1)+1, item.integer(tag.RegionLocationMaxY1)+1)
		// A trace may run off one edge. Anything else that does shows that the picture was resized, so every region is stale.
		is2D, limit := item.integer(tag.RegionSpatialFormat) == spatialFormat2D, whole.Inset(-maxRegionOverhang)
		if is2D && !bounds.In(limit) || bounds.Max.X > limit.Max.X && bounds.Max.Y > limit.Max.Y {
			return nil
		}
		region := source.Region{Bounds: bounds.Intersect(whole), Behind: item.integer(tag.RegionFlags)&lowPriority != 0}
		if !is2D || region.Bounds.Empty() {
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

var definedTerm = regexp.MustCompile(`^[A-Z0-9_]{1,16}$`)

// loss is what the header records, or else what the transfer syntax shows.
func loss(set dataset, s syntax) source.Loss {
	if set.text(tag.LossyImageCompression) != "01" && s.lossyMethod == "" {
		return source.Loss{}
	}
	found := source.Loss{Lossy: true}
	for method := range strings.SplitSeq(cmp.Or(set.text(tag.LossyImageCompressionMethod), s.lossyMethod), `\`) {
		if method = strings.TrimSpace(method); definedTerm.MatchString(method) {
			found.Methods = append(found.Methods, method)
		}
	}
	for _, ratio := range set.decimals(tag.LossyImageCompressionRatio) {
		found.Ratios = append(found.Ratios, decimalText(ratio))
	}
	return found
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
