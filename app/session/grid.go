package session

import (
	"context"
	"image"
	"math"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer"
)

// cellSide is the width of a cell's picture, in pixels.
const cellSide = 160

// The grid's rows and columns, as multiples of the preset auto's alpha and sigma.
var alphaFactors, sigmaFactors = []float64{0.5, 0.7, 1, 2, 4}, []float64{0.5, 1, 5.0 / 3, 8.0 / 3}

// Grid is the selected contour at other values of alpha and sigma. It is not changed once made.
type Grid struct {
	Alphas, Sigmas []float64
	Cells          []Cell // a row for each alpha
}

// Cell is the contour at one pair of values.
type Cell struct {
	Alpha, Sigma float64
	Picture      *image.RGBA
	Dice         float64 // that the frame's mask would have; NaN without a reference
	End          segmenter.End

	mask *mask.Mask
}

type gridState struct {
	gridding *background.Job
	gridded  gridKey
	grid     *Grid
}

// gridKey leaves out alpha and sigma, so that the grid holds still while it is clicked in.
type gridKey struct {
	mapKey
	source          *annotation.Source
	painted, erased int
}

// ShowsGrid reports whether the grid has its place on screen, filled or not.
func (s *Session) ShowsGrid() bool { return s.tool == ContourTool && s.contour.ShowGrid }

// Grid is nil until there is a contour and its grid is ready.
func (s *Session) Grid() *Grid { return s.grid }

// UseCell puts a cell's values on the sliders.
func (s *Session) UseCell(cell Cell) {
	contour := s.contour
	contour.Params.Alpha, contour.Params.Sigma = cell.Alpha, cell.Sigma
	s.SetContour(contour)
}

func (s *Session) syncGrid() {
	var key gridKey
	var asked outline.Request
	lesion, _ := s.lesions.Find(s.selected)
	if s.ShowsGrid() && methodOf(lesion) == outline.MorphGAC {
		var ready bool
		if asked, ready = s.contourRequest(); ready {
			others := s.contour.settings()
			others.Params.Alpha, others.Params.Sigma = 0, 0
			key = gridKey{mapKey{asked.Input, asked.Translation, others}, lesion.Source, lesion.Painted.Area(), lesion.Erased.Area()}
		}
	}
	if key == s.gridded {
		return
	}
	if key.input != s.gridded.input {
		s.grid = nil
	}
	if s.gridded = key; key.input == nil {
		s.gridding.Drop()
		return
	}
	job := gridJob{request: s.fromSource(lesion, nil), asked: asked, lesions: s.lesions, reference: s.shown.reference, aspect: s.Aspect()}
	if s.run != nil && s.run.number == lesion.Number {
		job.lesions = s.run.before
	}
	s.gridding.Start(func(ctx context.Context) func() {
		grid, _ := job.run(ctx) // the contour itself reports a failure
		return func() { s.update(func() { s.grid = grid }) }
	})
}

type gridJob struct {
	request   *request
	asked     outline.Request
	lesions   edit.Lesions
	reference *mask.Mask
	aspect    float64
}

// values are in the units of the present settings, to two figures.
func (j gridJob) values(setting segmenter.Setting, factors []float64) (values []float64) {
	size := j.asked.Input.Area.Size()
	if side := j.asked.Params.ReferenceSize; side != 0 {
		size = image.Pt(side, side)
	}
	middle := preset.Auto().Params.InPixels(size).Get(setting)
	for _, factor := range factors {
		value, _ := strconv.ParseFloat(strconv.FormatFloat(factor*middle, 'g', 2, 64), 64)
		values = append(values, min(max(value, setting.Spec().Low), setting.Spec().High))
	}
	return values
}

// run gives each sigma a goroutine, since all its alphas share one gradient.
func (j gridJob) run(ctx context.Context) (*Grid, error) {
	grid := &Grid{Alphas: j.values(segmenter.Alpha, alphaFactors), Sigmas: j.values(segmenter.Sigma, sigmaFactors)}
	grid.Cells = make([]Cell, len(grid.Alphas)*len(grid.Sigmas))
	var columns errgroup.Group
	columns.SetLimit(runtime.GOMAXPROCS(0))
	for column, sigma := range grid.Sigmas {
		columns.Go(func() (err error) {
			asked := j.asked
			asked.Memo, asked.Params.Sigma = &outline.Memo{}, sigma
			for row := 0; row < len(grid.Alphas) && err == nil; row++ {
				asked.Params.Alpha = grid.Alphas[row]
				grid.Cells[row*len(grid.Sigmas)+column], err = j.cell(ctx, asked)
			}
			return err
		})
	}
	if err := columns.Wait(); err != nil {
		return nil, err
	}
	j.draw(grid)
	return grid, nil
}

func (j gridJob) cell(ctx context.Context, asked outline.Request) (Cell, error) {
	found, err := j.request.find(ctx, asked, nil)
	if err != nil {
		return Cell{}, err
	}
	lesions := j.request.merge(j.lesions, found.Mask)
	lesion, _ := lesions.Find(j.request.lesion.Number)
	cell := Cell{Alpha: asked.Params.Alpha, Sigma: asked.Params.Sigma, Dice: math.NaN(), End: found.Course.End, mask: lesion.Pixels.Mask(lesions.Size)}
	if j.reference != nil {
		scores, _ := metrics.Compare(j.reference, lesions.Layers().Union(lesions.Size)) // the sizes are equal
		cell.Dice = scores.Dice
	}
	return cell, nil
}

// draw shows every cell at one scale, which holds the contours that did not leak.
func (j gridJob) draw(grid *Grid) {
	in := j.asked.Input
	around := j.request.lesion.Pixels.Bounds()
	for _, cell := range grid.Cells {
		if cell.End != segmenter.Leaked {
			around = around.Union(cell.mask.Bounds())
		}
	}
	if around.Empty() {
		around = in.Area
	}
	around = around.Inset(-max(around.Dx(), around.Dy())/8 - 8).Intersect(in.Area)
	picture := in.Frame
	if j.asked.Translation != nil {
		picture = j.asked.Translation.Picture
	}
	size := image.Pt(cellSide, min(max(int(cellSide*j.aspect)*around.Dy()/around.Dx(), cellSide/2), cellSide))
	camera := viewer.Fit(around, j.aspect, viewer.Position(size))
	ground := viewer.Project(picture.RGBA(), camera, size)
	if j.reference != nil {
		viewer.Overlay{Shapes: []viewer.Shape{{Mask: j.reference, Outline: pipeline.ReferenceColor}}}.Draw(ground, camera, 1)
	}
	for i := range grid.Cells {
		cell := &grid.Cells[i]
		cell.Picture = image.NewRGBA(ground.Rect)
		copy(cell.Picture.Pix, ground.Pix)
		viewer.Overlay{Shapes: []viewer.Shape{{Mask: cell.mask, Outline: pipeline.HandleColor}}}.Draw(cell.Picture, camera, 1.6)
	}
}
