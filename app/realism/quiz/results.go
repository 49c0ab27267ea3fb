package quiz

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/report"
)

// Results are the scores of those who have answered every question.
type Results struct {
	Sets         []string `json:"synthetic_sets"`
	Participants []Score  `json:"participants"`
	Cohorts      []Score  `json:"cohorts"`
	Everyone     *Score   `json:"everyone"` // nil until someone has finished
	// Unscored says whose answers are unfinished or cannot be read.
	Unscored []string `json:"unscored"`
}

// ReadResults marks the answers in a quiz's folder. Unfinished ones are left out, since their scores would give answers away.
func ReadResults(folder string) (*Results, error) {
	q, err := Open(folder)
	if err != nil {
		return nil, err
	}
	var k key
	path := filepath.Join(q.folder, "..", keyFile)
	if err := readJSON(path, &k); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is a handout without its %s: copy its %s folder into the handout of the quiz that you built", folder, keyFile, answerFolder)
	} else if err != nil {
		return nil, err
	}
	if !k.fits(q) {
		return nil, fmt.Errorf("%s is not this quiz's key", path)
	}
	r := &Results{Sets: k.Sets, Participants: []Score{}, Cohorts: []Score{}, Unscored: []string{}}
	var everyone []marks
	cohorts, spellings := map[string][]marks{}, map[string]string{}
	for _, s := range r.finishedSheets(q) {
		m, cohort := k.mark(s.Answers), strings.ToLower(s.Cohort)
		if spellings[cohort] == "" {
			spellings[cohort] = s.Cohort
		}
		score := k.score(s.Participant, m)
		score.Cohort = spellings[cohort]
		r.Participants, everyone, cohorts[cohort] = append(r.Participants, score), append(everyone, m), append(cohorts[cohort], m)
	}
	for _, cohort := range slices.Sorted(maps.Keys(cohorts)) {
		if cohort != "" {
			r.Cohorts = append(r.Cohorts, k.score(spellings[cohort], cohorts[cohort]...))
		}
	}
	if len(everyone) > 0 {
		r.Everyone = new(k.score("Everyone", everyone...))
	}
	return r, nil
}

func (k key) fits(q *Quiz) bool {
	lacks := func(set string) bool {
		return !slices.ContainsFunc(k.Sources, func(s source) bool { return s.Set == set })
	}
	return k.ID == q.ID && len(k.Sources) == q.Questions && !lacks("") && !slices.ContainsFunc(k.Sets, lacks)
}

// finishedSheets notes the rest as unscored. A participant counts once, however often their file was copied in.
func (r *Results) finishedSheets(q *Quiz) (sheets []sheet) {
	entries, _ := os.ReadDir(filepath.Join(q.folder, answerFolder)) // nobody may have begun
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		s, err := q.readSheet(filepath.Join(q.folder, answerFolder, entry.Name()))
		s.Participant, s.Cohort = tidy(s.Participant), tidy(s.Cohort)
		switch {
		case err != nil:
			r.Unscored = append(r.Unscored, err.Error())
		case s.answered() < q.Questions:
			r.Unscored = append(r.Unscored, fmt.Sprintf("%s has answered %d of %d", s.Participant, s.answered(), q.Questions))
		case slices.ContainsFunc(sheets, func(other sheet) bool { return strings.EqualFold(other.Participant, s.Participant) }):
			r.Unscored = append(r.Unscored, fmt.Sprintf("%s is a second file of %s", entry.Name(), s.Participant))
		default:
			sheets = append(sheets, s)
		}
	}
	return sheets
}

func (p Percent) String() string { return fmt.Sprintf("%.1f (%.1f to %.1f)", p.Value, p.Low, p.High) }

// Tables are the paper's Tables 1 and 3.
func (r *Results) Tables() []report.Table {
	overall := report.Table{
		Title: "Real (R) and synthetic (S) images by what they were taken for",
		Lines: [][]string{{"Participant", "Accuracy, %", "R as R", "R as S", "S as R", "S as S", "F1, %"}},
	}
	bySet := report.Table{Title: "Accuracy on each synthetic set, %; lower looks more real", Lines: [][]string{append([]string{"Participant"}, r.Sets...)}}
	add := func(name string, s Score) {
		counts, caught := []string{name, s.Accuracy.String()}, []string{name}
		for _, count := range []float64{s.RealAsReal, s.RealAsSynthetic, s.SyntheticAsReal, s.SyntheticAsSynthetic} {
			counts = append(counts, strconv.FormatFloat(math.Round(10*count)/10, 'f', -1, 64))
		}
		for _, set := range r.Sets {
			caught = append(caught, s.Caught[set].String())
		}
		overall.Lines, bySet.Lines = append(overall.Lines, append(counts, s.F1.String())), append(bySet.Lines, caught)
	}
	for _, s := range r.Participants {
		add(s.Name, s)
	}
	groups := r.Cohorts
	if len(r.Participants) > 1 && (len(groups) != 1 || groups[0].Participants < len(r.Participants)) {
		groups = append(slices.Clone(groups), *r.Everyone)
	}
	for _, s := range groups {
		add(fmt.Sprintf("%s (mean of %d)", s.Name, s.Participants), s)
	}
	return []report.Table{overall, bySet}
}

// Statement says how the tables were made, and who is not in them.
func (r *Results) Statement() string {
	text := "In brackets are 95% intervals. F1 takes real for the positive class."
	if r.Everyone == nil {
		text = "Nobody has finished this quiz."
	}
	if len(r.Unscored) > 0 {
		text += " Not scored: " + strings.Join(r.Unscored, "; ") + "."
	}
	return text
}
