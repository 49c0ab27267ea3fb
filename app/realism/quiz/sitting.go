package quiz

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sonolens/app/models"
	"sonolens/app/output"
)

// Answer is what a participant takes a picture for.
type Answer string

// The answers.
const (
	Unanswered Answer = ""
	Real       Answer = "real"
	Synthetic  Answer = "synthetic"
)

// sheet is one participant's file.
type sheet struct {
	Quiz        string   `json:"quiz"`
	Participant string   `json:"participant"`
	Cohort      string   `json:"cohort"`
	Answers     []Answer `json:"answers"`
}

func (q *Quiz) readSheet(path string) (s sheet, err error) {
	unknown := func(a Answer) bool { return a != Unanswered && a != Real && a != Synthetic }
	switch err = readJSON(path, &s); {
	case err != nil:
	case s.Quiz != q.ID:
		err = fmt.Errorf("%s does not hold answers to this quiz", path)
	case len(s.Answers) != q.Questions || slices.ContainsFunc(s.Answers, unknown):
		err = fmt.Errorf("%s does not hold %d answers, each %s, %s or empty", path, q.Questions, Real, Synthetic)
	}
	return s, err
}

func (s sheet) answered() int {
	return len(slices.DeleteFunc(slices.Clone(s.Answers), func(a Answer) bool { return a == Unanswered }))
}

// tidy writes a name one way, however it was spaced and its accents typed.
func tidy(name string) string { return strings.Join(strings.Fields(norm.NFC.String(name)), " ") }

// Sitting is one participant's way through the examples and then the questions. It is for one goroutine.
type Sitting struct {
	quiz  *Quiz
	path  string
	sheet sheet
	page  int // the questions count from 0, and the examples lie before them
}

// Sit begins at the examples, or goes on at a participant's first open question. An empty cohort leaves theirs as it was.
func (q *Quiz) Sit(participant, cohort string) (*Sitting, error) {
	if participant = tidy(participant); participant == "" {
		return nil, errors.New("the participant needs a name")
	}
	// The digest keeps apart names that make the same file name.
	sum := sha256.Sum256([]byte(strings.ToLower(participant)))
	s := &Sitting{quiz: q, path: filepath.Join(q.folder, answerFolder, fmt.Sprintf("%.40s-%x.json", models.FileName(participant), sum[:4])), page: -q.Examples}
	var err error
	if s.sheet, err = q.readSheet(s.path); errors.Is(err, fs.ErrNotExist) {
		s.sheet = sheet{Quiz: q.ID, Participant: participant, Answers: make([]Answer, q.Questions)}
	} else if err != nil {
		return nil, err
	}
	if s.sheet.answered() > 0 {
		s.page = max(slices.Index(s.sheet.Answers, Unanswered), 0)
	}
	s.sheet.Cohort = cmp.Or(tidy(cohort), s.sheet.Cohort)
	return s, output.WriteJSON(s.path, s.sheet) // a folder that takes no answers is found out now
}

// AtExample reports whether the picture on show is known to be real.
func (s *Sitting) AtExample() bool { return s.page < 0 }

// Picture is the file of the picture on show.
func (s *Sitting) Picture() string {
	if s.AtExample() {
		return s.quiz.Example(s.page + s.quiz.Examples)
	}
	return s.quiz.Question(s.page)
}

// Title says where the participant is.
func (s *Sitting) Title() string {
	if s.AtExample() {
		return fmt.Sprintf("Real example %d of %d", s.page+s.quiz.Examples+1, s.quiz.Examples)
	}
	return fmt.Sprintf("Question %d of %d", s.page+1, s.quiz.Questions)
}

// Given is the answer to the picture on show.
func (s *Sitting) Given() Answer {
	if s.AtExample() {
		return Unanswered
	}
	return s.sheet.Answers[s.page]
}

// Progress counts the answers and the questions.
func (s *Sitting) Progress() (answered, questions int) { return s.sheet.answered(), s.quiz.Questions }

// Move goes forward or back by some pictures, as far as there are any.
func (s *Sitting) Move(by int) { s.page = min(max(s.page+by, -s.quiz.Examples), s.quiz.Questions-1) }

// Give saves an answer to the question on show, and moves on: after the last, to the first that was skipped.
// At an example it does nothing.
func (s *Sitting) Give(answer Answer) error {
	if s.AtExample() {
		return nil
	}
	changed, err := s.quiz.readSheet(s.path) // the participant may have answered in another window too
	if err != nil {
		changed = s.sheet
		changed.Answers = slices.Clone(changed.Answers)
	}
	changed.Answers[s.page] = answer
	if err := output.WriteJSON(s.path, changed); err != nil {
		return err
	}
	s.sheet = changed
	if skipped := slices.Index(changed.Answers, Unanswered); s.page == s.quiz.Questions-1 && skipped >= 0 {
		s.page = skipped
	} else {
		s.Move(1)
	}
	return nil
}
