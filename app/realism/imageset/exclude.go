package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// Nobody is the Exclusion's text for a real set that holds none of the generators' patients.
const Nobody = "none"

// learnedFrom has the patients of the generators in assets/optional, as their cards give them.
var learnedFrom = map[string]string{
	"echo-cut.onnx":      "patient0301..patient0450",
	"echo-cyclegan.onnx": "patient0301..patient0450",
}

// Exclusion names the patients whom generators learned from. The zero value says nothing about them.
type Exclusion struct {
	spans  []span
	stated bool
}

// span is one patient's name, or those with a prefix and a number from first to last.
type span struct {
	text, prefix string
	first, last  int
}

var (
	numberedName  = regexp.MustCompile(`^(.*?)(\d{1,9})$`)
	leadingNumber = regexp.MustCompile(`^\d+`)
)

// ParseExclusion reads names and ranges with commas between, such as "p7,p301..p450", or Nobody.
func ParseExclusion(text string) (Exclusion, error) {
	var e Exclusion
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if e.stated = true; item == Nobody {
			continue
		}
		parsed, err := parseSpan(item)
		if err != nil {
			return Exclusion{}, err
		}
		e.spans = append(e.spans, parsed)
	}
	return e, nil
}

func parseSpan(text string) (span, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		return span{text: text, last: -1}, nil
	}
	first, last := numberedName.FindStringSubmatch(strings.TrimSpace(from)), numberedName.FindStringSubmatch(strings.TrimSpace(to))
	if first != nil && last != nil && (last[1] == "" || last[1] == first[1]) {
		s := span{text: text, prefix: first[1]}
		s.first, _ = strconv.Atoi(first[2]) // nine digits fit
		if s.last, _ = strconv.Atoi(last[2]); s.first <= s.last {
			return s, nil
		}
	}
	return span{}, errors.New("a range of patients must be two names that end in rising numbers, such as patient0301..patient0450")
}

// holds also looks at the names of a case's file and folders, since a copied set often lacks its table.
func (s span) holds(c study.Case) bool {
	names := []string{c.Group}
	if c.Group == "" || s.prefix != "" { // beside a known patient, a bare number in a name is something else
		names = append(strings.Split(strings.ToLower(path.Dir(c.Name)), "/"), strings.ToLower(scan.Stem(c.Path)), c.Group)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		rest, found := strings.CutPrefix(name, s.prefix)
		number, err := strconv.Atoi(leadingNumber.FindString(rest))
		return name == s.text || strings.HasPrefix(name, s.text+"_") || found && err == nil && s.first <= number && number <= s.last
	})
}

// Unaccounted lists the sets whose generator learned from patients of whom nothing is known.
func (e Exclusion) Unaccounted(synthetic []*Set) []*Set {
	return slices.DeleteFunc(slices.Clone(synthetic), func(s *Set) bool {
		return e.stated || s.Generator == "" || learnedFrom[s.Generator] != ""
	})
}

// Apply returns the real set without the named patients, nor those known of the synthetic sets' generators,
// and the cases that it left out.
func (e Exclusion) Apply(realSet *Set, synthetic []*Set) (*Set, []study.Case, error) {
	spans := slices.Clone(e.spans)
	for _, s := range spans {
		if !slices.ContainsFunc(realSet.Cases, s.holds) {
			return nil, nil, fmt.Errorf("%s has no patient %s to exclude; its first is %s", realSet.Root, s.text,
				cmp.Or(realSet.Cases[0].Group, scan.Stem(realSet.Cases[0].Path)))
		}
	}
	for _, set := range synthetic {
		known, _ := ParseExclusion(learnedFrom[set.Generator]) // the table is sound
		spans = append(spans, known.spans...)
	}
	rest := *realSet.Study
	rest.Cases = nil
	var left []study.Case
	for _, c := range realSet.Cases {
		if slices.ContainsFunc(spans, func(s span) bool { return s.holds(c) }) {
			left = append(left, c)
		} else {
			rest.Cases = append(rest.Cases, c)
		}
	}
	if len(rest.Cases) == 0 {
		return nil, nil, fmt.Errorf("%s holds only patients whom a generator learned from", realSet.Root)
	}
	return &Set{&rest, realSet.Name, realSet.Generator}, left, nil
}
