package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"sonolens/app/batch"
	"sonolens/app/outline"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
)

const (
	watchInterval = 250 * time.Millisecond
	// Scores are summed as whole numbers of this many to 1, so that their order cannot change a mean.
	scoreUnits = 1e9
)

// Sweep is one method's mean score against the traced masks, for each cell of a plan.
// It is not changed once handed out.
type Sweep struct {
	Recipe
	// Tuning is set by Tune.
	Tuning *Tuning

	openJob  *openJob // nil if it was read from a folder
	tallies  []tally  // by cell: of the mean over the labels, and then of each label if there are several
	census   census
	failures []string
}

type tally struct{ Sum, Count int64 }

// sweptCase is the outcome for one case.
type sweptCase struct {
	Status Status  `json:"status"`
	Note   string  `json:"note,omitempty"`
	Scores []Score `json:"scores,omitempty"` // as a Sweep's tallies
}

func (c sweptCase) status() Status { return c.Status }

// sweeping is a Sweep in the making.
type sweeping struct {
	*openJob
	plan       Plan
	evolutions []evolution
	watch      func(*Sweep)

	guard   sync.Mutex
	sweep   Sweep
	watched time.Time
}

// SweptMethods lists those that a sweep takes: one evolution of theirs serves many cells.
func SweptMethods() []outline.MethodName {
	return slices.DeleteFunc(outline.Methods(outline.InEvaluation), func(m outline.MethodName) bool { return !m.GrowsFromSeeds() || !m.Uses(outline.UsesPicture) })
}

// Sweep scores the protocol's first method at every cell of the plan. It takes the cases one by one, so that each is
// translated once and then let go. watch, if not nil, is given the means so far a few times a second, from any goroutine.
func (j Job) Sweep(ctx context.Context, plan Plan, watch func(*Sweep)) (*Sweep, error) {
	if err := plan.validate(j.Protocol.Params); err != nil {
		return nil, err
	}
	if len(j.Protocol.Methods) == 0 || !slices.Contains(SweptMethods(), j.Protocol.Methods[0]) {
		return nil, fmt.Errorf("only MorphGAC from seeds can be swept; choose a method from %v", SweptMethods())
	}
	j.Protocol.Methods, j.Protocol.Split = j.Protocol.Methods[:1], cmp.Or(j.Protocol.Split, j.Study.ExploringSplit())
	b, err := j.open(ctx, "sweep")
	if err != nil {
		return nil, err
	}
	if b.translatorErr != nil {
		return nil, fmt.Errorf("there is no translation to sweep: %w", b.translatorErr)
	}
	b.recipe.Plan, b.recipe.Protocol.Methods = &plan, j.Protocol.Methods
	w := &sweeping{openJob: b, plan: plan, evolutions: plan.evolutions(b.Protocol.Params), watch: watch}
	w.sweep = Sweep{Recipe: b.recipe, openJob: b, tallies: make([]tally, plan.cells()*(1+len(b.recipe.Labels()))), census: census{}}
	if err := eachCase(ctx, b, func(c entry) sweptCase { return w.sweepCase(ctx, c) }, w.take); err != nil {
		return nil, err
	}
	slices.Sort(w.sweep.failures)
	return &w.sweep, nil
}

// sweepCase counts each score at once, so that a single case's map fills in too. After that only a cancellation can fail it.
func (w *sweeping) sweepCase(ctx context.Context, c entry) (outcome sweptCase) {
	scorers := slices.Repeat([]scorer{{structures: w.recipe.structures(), distances: w.plan.Metric.isDistance()}}, w.plan.cells())
	scores := slices.Repeat([]Score{Score(math.NaN())}, len(w.sweep.tallies))
	err := w.eachSample(c, func(s *sample) error {
		if s.isKey() {
			outcome.Status = s.status
		}
		if s.status == NoMask || s.status == Normal && len(s.frames) == 1 {
			return nil
		}
		return w.eachCell(ctx, s, func(cell int, found parts) {
			if scorers[cell].add(s.truth, found.each(s.judged), s.scale); s.isLast() && outcome.Status == Scored {
				w.finishCell(cell, &scorers[cell], scores)
			}
		})
	})
	if err != nil {
		return sweptCase{Status: Failed, Note: w.note(c, err)}
	} else if outcome.Status == Scored {
		outcome.Scores = scores
	}
	return outcome
}

// eachCell outlines a frame's structures at every cell.
func (w *sweeping) eachCell(ctx context.Context, s *sample, use func(cell int, found parts)) (err error) {
	var request outline.Request
	if len(s.clicks) > 0 {
		if request, err = w.request(w.Protocol.Methods[0], s); err != nil {
			return err
		}
	}
	for _, e := range w.evolutions {
		stages := make([][]*mask.Mask, len(s.truth))
		for structure, nothing := range s.nothing() {
			if clicks := s.clicksOf(structure); clicks == nil {
				stages[structure] = slices.Repeat([]*mask.Mask{nothing}, len(e.cells))
			} else if stages[structure], err = request.Outliner().Stages(ctx, clicks, e.params, e.counts); err != nil {
				return err
			}
		}
		for i, cell := range e.cells {
			var found parts
			for _, own := range stages {
				found = append(found, own[i])
			}
			use(cell, found)
		}
	}
	return nil
}

func (w *sweeping) finishCell(cell int, scoring *scorer, scores []Score) {
	all, labels, _ := scoring.result()
	*scoring, scores[cell] = scorer{}, Score(all.Scores[w.plan.Metric])
	for i, name := range w.recipe.Labels() {
		if own := measuresOf(labels, name); own != nil {
			scores[w.plan.place(cell, i)] = Score(own.Scores[w.plan.Metric])
		}
	}
	for place := cell; place < len(scores); place += w.plan.cells() {
		w.count(place, scores[place])
	}
}

// place is where a label's tally of a cell lies.
func (p Plan) place(cell, label int) int { return (1+label)*p.cells() + cell }

func (w *sweeping) take(_ int, outcome sweptCase, resumed bool) {
	if resumed {
		for cell, score := range outcome.Scores[:min(len(outcome.Scores), len(w.sweep.tallies))] {
			w.count(cell, score)
		}
	}
	w.guard.Lock()
	defer w.guard.Unlock()
	if w.sweep.census[outcome.Status]++; outcome.Status == Failed {
		w.sweep.failures = append(w.sweep.failures, outcome.Note)
	}
}

func (w *sweeping) count(cell int, score Score) {
	w.guard.Lock()
	defer w.guard.Unlock()
	if t := &w.sweep.tallies[cell]; !math.IsNaN(float64(score)) {
		t.Sum, t.Count = t.Sum+int64(math.Round(float64(score)*scoreUnits)), t.Count+1
	}
	if w.watch != nil && time.Since(w.watched) >= watchInterval {
		w.watch(&Sweep{Recipe: w.recipe, openJob: w.openJob, tallies: slices.Clone(w.sweep.tallies), census: maps.Clone(w.sweep.census)})
		w.watched = time.Now()
	}
}

// Finished is false for what a watcher is given.
func (s *Sweep) Finished() bool { return s.openJob == nil || s.census.total() == len(s.openJob.cases) }

// Params returns the settings of one cell.
func (s *Sweep) Params(cell int) segmenter.Params { return s.Plan.params(s.Protocol.Params, cell) }

// Describe states the settings that vary, for one cell.
func (s *Sweep) Describe(cell int) string { return s.Params(cell).Describe(s.Plan.settings()...) }

// Mean is NaN for a cell without scores.
func (s *Sweep) Mean(cell int) float64 {
	return float64(s.tallies[cell].Sum) / scoreUnits / float64(s.tallies[cell].Count)
}

// better prefers the cell with more scores: one that makes the hard cases' contours vanish must not win by it.
func (s *Sweep) better(a, b int) bool {
	badness := s.Plan.Metric.Badness
	return cmp.Or(cmp.Compare(s.tallies[b].Count, s.tallies[a].Count), cmp.Compare(badness(s.Mean(a)), badness(s.Mean(b)))) < 0
}

// Best returns the best cell, and the first of those that tie. It is −1 if none has a score.
func (s *Sweep) Best() int {
	best := 0
	for cell := range s.Plan.cells() {
		if s.better(cell, best) {
			best = cell
		}
	}
	if s.tallies[best].Count == 0 {
		return -1
	}
	return best
}

// Failures says what was wrong with each case that failed, in the sweep or on the held-out split.
func (s *Sweep) Failures() []string {
	if s.Tuning == nil {
		return s.failures
	}
	return slices.Concat(s.failures, s.Tuning.Tuned.Failures())
}

// ClearJournal removes the run's journal, once its results are safe elsewhere.
func (s *Sweep) ClearJournal() { s.openJob.clearJournal() }

// Record returns what it takes to run the sweep again.
func (s *Sweep) Record() Record { return Record{s.Recipe, batch.Digest(s.tallies...)} }
