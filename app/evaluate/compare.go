package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/inference"
	"sonolens/segmenter"
)

// CompareRuns pairs the evaluations saved in two folders. An empty method means that run's first, and an empty label the mean over all.
func CompareRuns(folders [2]string, methods [2]outline.MethodName, reference Reference, metric Metric, label string) (*Pairing, error) {
	var sides [2]Side
	for i, folder := range folders {
		result, err := loadResult(folder)
		if err != nil {
			return nil, err
		}
		if result, err = result.ofLabel(label); err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
		scored := result.MethodsAgainst(reference)
		if methods[i] == "" && len(scored) > 0 {
			methods[i] = scored[0]
		}
		if !slices.Contains(scored, methods[i]) {
			return nil, fmt.Errorf("%s has no scores of method %s against the %s; it has %v", folder, methods[i], reference.Title(), scored)
		}
		name := filepath.Base(folder)
		if name == filepath.Base(folders[1-i]) { // as for the held-out runs of two sweeps
			name = filepath.Join(filepath.Base(filepath.Dir(filepath.Clean(folder))), name)
		}
		sides[i] = Side{fmt.Sprintf("%s in %s", methods[i].Title(), name), methods[i], result}
	}
	pairing := Pair(sides[0], sides[1], reference, metric)
	if pairing.Difference.N == 0 {
		return nil, errors.New("no case has that score in both runs")
	}
	pairing.Differences = Differences(sides[0], sides[1], reference)
	return pairing, nil
}

// Differences lists what else than their methods may set two sides' scores apart, as in "alpha 100 and 300".
func Differences(first, second Side, reference Reference) (differences []string) {
	others := second.facts(reference)
	for _, fact := range first.facts(reference) {
		if i := slices.IndexFunc(others, func(other runFact) bool { return other.name == fact.name }); i >= 0 && others[i] != fact {
			differences = append(differences, fmt.Sprintf("%s %s and %s", fact.name, fact.value, others[i].value))
		}
	}
	if changed := otherTracings(first, second); changed > 0 {
		differences = append(differences, fmt.Sprintf("cases with other traced masks: %d", changed))
	}
	return differences
}

type runFact struct{ name, value string }

// facts are the parts of a side's recipe that have a bearing on its scores against a reference.
func (s Side) facts(reference Reference) []runFact {
	recipe, p := s.Result.Recipe, s.Result.Protocol
	facts := []runFact{{"version", recipe.Version}, {"split", p.Split}, {"scans at", p.sizeName()}, {"reference by", cmp.Or(p.Reference, "the study")}}
	add := func(matters bool, name string, value any) {
		if matters {
			facts = append(facts, runFact{name, fmt.Sprint(value)})
		}
	}
	add(s.Result.label == "", "labels apart", recipe.structures())
	add(slices.ContainsFunc(s.Result.Cases, func(c Case) bool { return c.Frames > 0 }) || p.FirstFrame, "first frame only", p.FirstFrame)
	for _, setting := range segmenter.Settings() {
		add(s.Method.Uses(outline.UsesSettings) || reference == Resegmented, setting.String(), p.Params.Text(setting))
	}
	translates := s.Method.Translates(p.On)
	add(s.Method.ChoosesPicture(), "picture", p.On)
	add(s.Method.Uses(outline.UsesPicture) && !translates || reference == Resegmented, "scan channel", p.ScanChannel)
	add(translates, "channel", p.TranslationChannel)
	add(translates, "range", cmp.Or(recipe.Range, inference.Range{Low: -1, High: 1}))
	add(s.Method.Uses(outline.UsesAnnotations), "annotator", p.Annotator)
	add(s.Method == outline.Assistant, "corrections", p.Corrections)
	if recipe.Translator != nil {
		add(translates, "translator", describeModel(recipe.Translator))
	}
	if recipe.Assistant != nil {
		add(s.Method.Uses(outline.UsesAssistant), "assistant", describeModel(recipe.Assistant))
	}
	return facts
}

// otherTracings counts the cases whose traced masks have another area on each side. At different sizes that says nothing.
func otherTracings(first, second Side) int {
	if first.Result.Protocol.Size != second.Result.Protocol.Size {
		return 0
	}
	areas := map[string]float64{}
	for _, c := range second.Result.With(Scored) {
		if comparison := c.Comparison(Traced, second.Method); comparison != nil {
			areas[c.Name] = comparison.ReferenceAreaPct
		}
	}
	return countFunc(first.Result.With(Scored), func(c *Case) bool {
		area, paired := areas[c.Name]
		comparison := c.Comparison(Traced, first.Method)
		return paired && comparison != nil && comparison.ReferenceAreaPct != area
	})
}

// Save writes the comparison and its plot into a folder.
func (p *Pairing) Save(ctx context.Context, folder string, allPlots bool) error {
	files := report.Bundle{}
	files.AddJSON(report.ComparisonFile, p)
	files.AddPlot("comparison", p.Figure(), p.String(), allPlots)
	return files.Save(ctx, folder, "compare-runs")
}
