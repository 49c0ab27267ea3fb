package trust

import (
	"fmt"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// Summary counts the assessments of a study. A count is nil if the model gives no sign for it.
type Summary struct {
	Cases      int   `json:"translations"`
	Flagged    *int  `json:"flagged"`
	Unfamiliar *int  `json:"unfamiliar"`
	Merit      Merit `json:"merit"`
}

// Merit is how well the flag foretells bad translations, among the cases with a reference.
type Merit struct {
	Good        int      `json:"good"`
	Bad         int      `json:"bad"`
	GoodFlagged int      `json:"good_flagged"`
	BadFlagged  int      `json:"bad_flagged"`
	AUROC       *float64 `json:"auroc"` // of the doubt; nil unless there are both good and bad cases
}

// Summarize counts assessments that one model made.
func Summarize(assessments []Assessment) Summary {
	s := Summary{Cases: len(assessments), Merit: meritOf(assessments)}
	var flagged, unfamiliar int
	for _, a := range assessments {
		if a.Flagged != nil {
			s.Flagged = &flagged
		}
		if a.Novelty != nil {
			s.Unfamiliar = &unfamiliar
		}
		if len(a.Reasons) > 0 {
			flagged++
		}
		if a.unfamiliar() {
			unfamiliar++
		}
	}
	return s
}

func meritOf(assessments []Assessment) (merit Merit) {
	var doubts []float64
	var bad []bool
	for _, a := range assessments {
		if a.Dice == nil {
			continue
		}
		doubts, bad = append(doubts, *a.Doubt), append(bad, *a.Dice < BadDice)
		count, flagged := &merit.Good, &merit.GoodFlagged
		if *a.Dice < BadDice {
			count, flagged = &merit.Bad, &merit.BadFlagged
		}
		if *count++; len(a.Reasons) > 0 {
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

func (s Summary) String() string {
	if s.Flagged == nil {
		return notAssessed
	}
	text := fmt.Sprintf("%d of %d flagged; likeness to the training scans not assessed.", *s.Flagged, s.Cases)
	if s.Unfamiliar != nil {
		text = fmt.Sprintf("%d of %d flagged, %d as unlike the training scans.", *s.Flagged, s.Cases, *s.Unfamiliar)
	}
	if m := s.Merit; m.AUROC != nil {
		text += fmt.Sprintf(" Against the references: %d of %d bad translations flagged, and %d of %d good ones; AUROC %.2f.",
			m.BadFlagged, m.Bad, m.GoodFlagged, m.Good, *m.AUROC)
	}
	return text
}
