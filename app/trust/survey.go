package trust

import (
	"context"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
)

// Finding is the assessment of one case's first frame.
type Finding struct {
	Case string `json:"case"`
	Assessment
}

// surveyed is what Survey makes of one case.
type surveyed struct {
	Finding Finding          `json:"finding"`
	Files   []output.Receipt `json:"files"`
}

// Survey assesses a study, and writes each case's unreliable areas into folder unless that is "", which it cannot be for shards.
// The last error is for the run as a whole; see batch.Work.
func (j Judge) Survey(ctx context.Context, s *study.Study, folder string, journal batch.Journal, progress func(done, total int)) ([]Finding, []error, error) {
	var out *output.Folder
	work := pipeline.StudyWork[surveyed](s, journal, progress, "trust", pipeline.ModelRecipe(j.Translator.Model()))
	if folder != "" {
		var err error
		if out, err = output.Claim(folder, output.Run{Command: "trust", Shard: journal.Shard.Count > 0}); err != nil {
			return nil, nil, err
		}
		defer out.Release()
		work.Journal.Folder = out.Join(batch.ProgressFolder)
		work.Intact = func(_ int, c surveyed) bool { return out.Holds(c.Files) }
		work.Finish = func(cases []surveyed) error {
			for _, c := range cases {
				out.Adopt(c.Files)
			}
			return out.Finish()
		}
	}
	stems := s.OutputStems()
	work.Do = func(i int) (surveyed, error) { return j.surveyCase(ctx, s.Cases[i], out, stems[i]+"_unreliable.png") }
	cases, failures, err := work.Run(ctx)
	var findings []Finding
	for _, c := range cases {
		if c.Finding.Case != "" {
			findings = append(findings, c.Finding)
		}
	}
	return findings, failures, err
}

func (j Judge) surveyCase(ctx context.Context, c study.Case, out *output.Folder, name string) (result surveyed, err error) {
	in, err := pipeline.LoadInput(c, 0)
	if err != nil {
		return result, err
	}
	translation, err := pipeline.Translate(j.Translator, in)
	if err != nil {
		return result, err
	}
	if result.Finding, err = examine(c, in, translation); err != nil || out == nil {
		return result, err
	}
	unreliable, err := j.Unreliable(ctx, in, translation)
	if err != nil {
		return result, err
	}
	err = out.Write(name, output.Result, pipeline.PNG(unreliable.Gray(), ""))
	result.Files = out.Receipts(name)
	return result, err
}

func examine(c study.Case, in *pipeline.Input, translation *pipeline.Translation) (Finding, error) {
	// As in an evaluation, the reference is what came with the study.
	size := in.Frame.Size()
	truth, err := edit.Standard{}.TruthOf(c, &annotation.Record{Width: size.X, Height: size.Y}, 1)
	if !slices.Contains(truth.Outlined(), 0) {
		return Finding{c.Alias, Assess(translation)}, err
	}
	return Finding{c.Alias, Against(truth.Frames[0].Layers.Union(size), in, translation)}, err
}
