package trust

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/metrics"
)

// BadDice is the Dice, between a translation's pale masses and the reference, under which it counts
// as bad. A missed lesion and a mass in a normal scan both score 0.
const BadDice = 0.5

// Finding is the assessment of one case's first frame.
type Finding struct {
	Case string `json:"case"`
	*Assessment
	Flagged bool     `json:"flagged"`
	Dice    *float64 `json:"dice"` // nil without a reference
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
		finding, err := j.examine(ctx, s.Cases[i])
		if err != nil {
			return err
		}
		if findings[i] = finding; out != nil {
			err = out.Write(stems[i]+"_unreliable.png", output.Result, pipeline.PNG(finding.Unreliable.Gray(), ""))
		}
		finding.Unreliable = nil // a large study would fill the memory with them
		return err
	})
	if out != nil && ctx.Err() == nil {
		if err := out.Finish(); err != nil {
			problems = append(problems, err)
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Assessment == nil }), problems
}

func (j Judge) examine(ctx context.Context, c study.Case) (Finding, error) {
	in, err := pipeline.LoadInput(c, 0)
	if err != nil {
		return Finding{}, err
	}
	translation, err := pipeline.Translate(j.Translator, in)
	if err != nil {
		return Finding{}, err
	}
	assessment, err := j.Assess(ctx, in, translation)
	if err != nil {
		return Finding{}, err
	}
	finding := Finding{Case: c.Name, Assessment: assessment, Flagged: assessment.Flagged()}
	reference, err := edit.Supplied(c, in.Frame.Size(), 0)
	if reference != nil && paintsBreastLesions(translation.Model) {
		scores, _ := metrics.Compare(reference.Union(in.Frame.Size()), pipeline.PaleMasses(in, translation)) // both have the frame's size
		finding.Dice = &scores.Dice
	}
	return finding, err
}

// Merit is how well the flag foretells bad translations, among the cases with a reference.
type Merit struct {
	Good        int      `json:"good"`
	Bad         int      `json:"bad"`
	GoodFlagged int      `json:"good_flagged"`
	BadFlagged  int      `json:"bad_flagged"`
	AUROC       *float64 `json:"auroc"` // of the doubt; nil unless there are both good and bad cases
}

// MeritOf scores a survey.
func MeritOf(findings []Finding) Merit {
	var merit Merit
	var doubts []float64
	var bad []bool
	for _, f := range findings {
		if f.Dice == nil {
			continue
		}
		doubts, bad = append(doubts, f.Doubt), append(bad, *f.Dice < BadDice)
		count, flagged := &merit.Good, &merit.GoodFlagged
		if *f.Dice < BadDice {
			count, flagged = &merit.Bad, &merit.BadFlagged
		}
		if *count++; f.Flagged {
			*flagged++
		}
	}
	if merit.Good > 0 && merit.Bad > 0 {
		stat.SortWeightedLabeled(doubts, bad, nil)
		hits, falseAlarms, _ := stat.ROC(nil, doubts, bad, nil)
		merit.AUROC = new(integrate.Trapezoidal(falseAlarms, hits))
	}
	return merit
}
