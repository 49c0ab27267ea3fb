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

// Survey assesses a study, and writes each case's unreliable areas into folder unless that is "".
func (j Judge) Survey(ctx context.Context, s *study.Study, folder string, progress func(done, total int)) ([]Finding, []error) {
	var out *output.Folder
	if folder != "" {
		var err error
		if out, err = output.Claim(folder, output.Run{Command: "trust"}); err != nil {
			return nil, []error{err}
		}
		defer out.Release()
	}
	findings, stems := make([]Finding, len(s.Cases)), s.OutputStems()
	problems := batch.ForEach(ctx, len(s.Cases), progress, func(i int) error {
		in, err := pipeline.LoadInput(s.Cases[i], 0)
		if err != nil {
			return err
		}
		translation, err := pipeline.Translate(j.Translator, in)
		if err != nil {
			return err
		}
		if findings[i], err = examine(s.Cases[i], in, translation); err != nil || out == nil {
			return err
		}
		unreliable, err := j.Unreliable(ctx, in, translation)
		if err != nil {
			return err
		}
		return out.Write(stems[i]+"_unreliable.png", output.Result, pipeline.PNG(unreliable.Gray(), ""))
	})
	if out != nil && ctx.Err() == nil {
		if err := out.Finish(); err != nil {
			problems = append(problems, err)
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Case == "" }), problems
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
