package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// surveyBatch is how long the headers are read for before the list hears of them.
const surveyBatch = 300 * time.Millisecond

type listState struct {
	summaries []annotation.Summary
	filter    edit.Filter
	order     []int // every case, by patient and study
	listed    []int // those of order that pass the filter
	rows      []Row
	private   bool

	surveying *background.Job
	facts     []Facts
}

// Facts are what the list says of a case's file. They are zero until its header has been read.
type Facts struct {
	Frames, Slices int
	Unreadable     bool
}

// Row is a line of the case list: a case, or the heading over it. A patient's heading also names their first study.
type Row struct {
	Kind RowKind
	Case int
}

// RowKind says what a row shows.
type RowKind int

// The kinds of row.
const (
	CaseRow RowKind = iota
	PatientRow
	StudyRow
)

func (s *Session) resetList(summaries []annotation.Summary) {
	s.summaries, s.filter, s.facts = summaries, edit.Filter{}, make([]Facts, len(summaries))
	for i := range summaries {
		summaries[i] = asListed(summaries[i])
	}
	s.order = byPatientAndStudy(s.Study().Cases)
	s.relist()
	s.survey(0)
}

// asListed counts a case with a verdict as done. Its record does not, since that would also accept its mask.
func asListed(summary annotation.Summary) annotation.Summary {
	if summary.Verdict != "" && summary.State != annotation.Flagged {
		summary.State = annotation.Done
	}
	return summary
}

func patientOf(c study.Case) string {
	if c.Exam.PatientID+c.Exam.PatientName == "" {
		return ""
	}
	return c.Exam.PatientID + "\x00" + c.Exam.PatientName
}

func studyOf(c study.Case) string { return c.Exam.StudyDate + c.Exam.StudyUID }

// byPatientAndStudy keeps the study's order as far as it can, and puts a patient's studies in order of date.
// Files that name no patient come first, where no heading stands over them.
func byPatientAndStudy(cases []study.Case) []int {
	order, places, firstOf := make([]int, len(cases)), make([]int, len(cases)), map[string]int{"": -1}
	for i, c := range cases {
		if _, seen := firstOf[patientOf(c)]; !seen {
			firstOf[patientOf(c)] = i
		}
		order[i], places[i] = i, firstOf[patientOf(c)]
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if places[a] != places[b] || places[a] < 0 {
			return places[a] - places[b]
		}
		return cmp.Compare(studyOf(cases[a]), studyOf(cases[b]))
	})
	return order
}

func (s *Session) relist() {
	cases, passes := s.Study().Cases, make([]bool, len(s.order))
	for _, index := range s.filter.SelectWith(cases, s.summaries, s.examWords) {
		passes[index] = true
	}
	s.listed, s.rows = nil, nil
	var last study.Case
	order := slices.Clone(s.order)
	s.filter.Sort(order, s.summaries)
	for _, index := range order {
		if !passes[index] {
			continue
		}
		c := cases[index]
		if patientOf(c) != patientOf(last) {
			s.rows = append(s.rows, Row{PatientRow, index})
		} else if patientOf(c) != "" && studyOf(c) != studyOf(last) {
			s.rows = append(s.rows, Row{StudyRow, index})
		}
		s.listed, s.rows, last = append(s.listed, index), append(s.rows, Row{CaseRow, index}), c
	}
	s.notify(ListChanged)
}

func (s *Session) examWords(c study.Case) string {
	if s.private || c.Exam == (scan.Exam{}) {
		return ""
	}
	return strings.Join([]string{patientTitle(c.Exam), studyTitle(c.Exam), c.Exam.StudyDate}, " ")
}

func patientTitle(exam scan.Exam) string {
	return joinKnown(strings.Join(strings.Fields(strings.ReplaceAll(exam.PatientName, "^", " ")), " "), exam.PatientID)
}

func studyTitle(exam scan.Exam) string {
	date := exam.StudyDate
	if day, err := time.Parse("20060102", date); err == nil {
		date = day.Format(time.DateOnly)
	}
	return cmp.Or(joinKnown(date, exam.StudyDescription), "Study")
}

func joinKnown(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Title is what a row says.
func (s *Session) Title(row Row) string {
	c := s.Study().Cases[row.Case]
	switch {
	case s.private:
		return [...]string{CaseRow: fmt.Sprintf("Case %d", row.Case+1), PatientRow: "Patient", StudyRow: "Study"}[row.Kind]
	case row.Kind == PatientRow:
		return patientTitle(c.Exam)
	case row.Kind == StudyRow:
		return studyTitle(c.Exam)
	}
	return scan.Stem(c.Path)
}

// CaseTitle names the current case, with its patient and study.
func (s *Session) CaseTitle() string {
	if s.loader == nil {
		return ""
	}
	c := s.Study().Cases[s.index]
	switch {
	case s.private:
		return s.Title(Row{CaseRow, s.index})
	case patientOf(c) == "":
		return c.Name
	}
	return joinKnown(patientTitle(c.Exam), studyTitle(c.Exam), c.Name)
}

// Private reports whether patients' details are kept off the screen.
func (s *Session) Private() bool { return s.private }

// SetPrivate hides the headers' details, the files' names, which may be patients', and the scanner's surround.
func (s *Session) SetPrivate(private bool) {
	s.update(func() {
		if s.private = private; s.loader != nil {
			s.relist()
		}
	})
}

// Filter is what the list shows.
func (s *Session) Filter() edit.Filter { return s.filter }

// SetFilter changes which cases are listed.
func (s *Session) SetFilter(filter edit.Filter) {
	s.update(func() {
		if s.filter = filter; s.loader != nil {
			s.relist()
		}
	})
}

// Listed returns the indices of the cases that pass the filter, in the list's order.
func (s *Session) Listed() []int { return s.listed }

// Rows returns the listed cases under their headings.
func (s *Session) Rows() []Row { return s.rows }

// Summary is what has been done to a case.
func (s *Session) Summary(caseIndex int) annotation.Summary { return s.summaries[caseIndex] }

// Facts is what is known so far of a case's file.
func (s *Session) Facts(caseIndex int) Facts { return s.facts[caseIndex] }

// CountIn counts the study's cases that are in a state.
func (s *Session) CountIn(state annotation.State) int {
	count := 0
	for _, summary := range s.summaries {
		if summary.State == state {
			count++
		}
	}
	return count
}

func (s *Session) summarize(caseIndex int, summary annotation.Summary) {
	before, now := s.summaries[caseIndex], asListed(summary)
	sameOrigin := func(a, b annotation.Frame) bool { return a.Origin == b.Origin }
	if s.summaries[caseIndex] = now; before.State != now.State || before.Verdict != now.Verdict || !maps.EqualFunc(before.Frames, now.Frames, sameOrigin) {
		s.notify(ListChanged)
	}
}

// noteRecord lists a case as its document has it now. It need not be the current one.
func (s *Session) noteRecord(doc *edit.Document) {
	if index := s.Study().Index(doc.Case.Path); index >= 0 {
		s.summarize(index, doc.Record().Summary())
	}
}

// survey reads the headers of the cases from first on, while the user works.
func (s *Session) survey(first int) {
	cases := s.Study().Cases
	s.surveying.Start(func(ctx context.Context) func() {
		var found []Facts
		for began := time.Now(); first+len(found) < len(cases) && time.Since(began) < surveyBatch && ctx.Err() == nil; {
			found = append(found, factsOf(cases[first+len(found)].Path))
		}
		return func() {
			for i, facts := range found {
				facts.Unreadable = facts.Unreadable || s.facts[first+i].Unreadable // its pixels may have been tried meanwhile
				s.facts[first+i] = facts
			}
			if next := first + len(found); next < len(cases) {
				s.survey(next)
			}
			s.notify(ListChanged)
		}
	})
}

func factsOf(path string) Facts {
	file, err := scan.Open(path)
	if err != nil {
		return Facts{Unreadable: true} // opening the case says why
	}
	defer func() { _ = file.Close() }()
	return Facts{Frames: file.Frames, Slices: file.Slices}
}
