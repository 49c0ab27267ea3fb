package study

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/batch"
	"sonolens/viewer/scan"
)

var (
	knownClasses = []string{"benign", "malignant", "normal"}
	// classWords show that a folder's name is no person's.
	classWords = setOf(`benign malignant normal abnormal healthy control positive negative other cancer carcinoma tumor tumour cyst lesion mass nodule
		covid pneumonia class label grade stage type category rads birads tirads fold view ch chamber axis plane site center centre hospital scanner batch
		part dataset database left right fetal maternal abdomen bladder brain breast cervix duct femur head heart kidney liver lung nerve ovary thorax thyroid`)
	// placeholders are what de-identified files have for a name or an ID.
	placeholders = setOf(`anon anonymous anonymized anonymised anonymize deidentified de identified removed redacted unknown none null na n a no not
		patient subject name id first last firstname lastname x xx xxx xxxx mr mrs ms dr`)

	numberedPatient = regexp.MustCompile(`(?i)^(patient|pat|pt|p|subject|subj|sub|case|participant|id|mrn)[ _#.-]*\d`)
	registeredName  = regexp.MustCompile(`\pL(\^|, ?)\pL|\pL{2}[ _-]\pL{2,}[ _-]\d{5}`)
	personalName    = regexp.MustCompile(`\p{Lu}\pL+[ _]\p{Lu}\pL+`)
	serialNumber    = regexp.MustCompile(`\d{2}`)
	year            = regexp.MustCompile(`^(19|20)\d\d$`)
)

// maxClasses is how many folders with plain names are still taken for classes.
const maxClasses = 12

func isPlaceholder(word string) bool { return placeholders[word] || strings.Trim(word, "0") == "" }

// identifies is false for "Anonymous", "0" and the like, which many patients share.
func identifies(text string) bool {
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return !isPlaceholder(word) })
}

// readExams gives a case that no table gives a patient the one in its header.
func (f *finder) readExams() {
	batch.ForEach(context.Background(), len(f.Cases), nil, func(i int) error {
		c := &f.Cases[i]
		if !isStill(c.Path) {
			c.Exam = scan.ExamOf(c.Path)
		}
		for _, text := range []string{c.Exam.PatientID, c.Exam.PatientName} {
			if text != "" && identifies(text) {
				c.Patient, c.identifiers = cmp.Or(c.Patient, keyword(text)), append(c.identifiers, text)
			}
		}
		c.identifiers = slices.DeleteFunc(c.identifiers, func(text string) bool { return keyword(text) == "" })
		return nil
	})
}

// foldersOf lists the folders from the root to a case.
func foldersOf(c *Case) []string {
	names := strings.Split(c.Name, "/")
	return names[:len(names)-1]
}

// namedFolder is what lies in the folders of one name at one depth, not counting those such as images and test.
type namedFolder struct {
	patients, splits map[string]bool
	identified       bool // its name is that of a patient in it
}

// describeFromFolders takes splits, patients and classes from the folders that lead to a case, where nothing else has given them.
func (f *finder) describeFromFolders() {
	var levels []map[string]*namedFolder
	named := make([][]string, len(f.Cases))
	for i := range f.Cases {
		c, split := &f.Cases[i], ""
		for _, name := range foldersOf(c) {
			if split = cmp.Or(f.parse(name).split(), split); !f.parse(name).isStructure() {
				named[i] = append(named[i], name)
			}
		}
		c.Split = cmp.Or(c.Split, split)
		for depth, name := range named[i] {
			if depth == len(levels) {
				levels = append(levels, map[string]*namedFolder{})
			}
			folder := cmp.Or(levels[depth][name], &namedFolder{patients: map[string]bool{}, splits: map[string]bool{}})
			if levels[depth][name], folder.splits[split] = folder, true; c.Patient != "" && !folder.patients[c.Patient] {
				folder.patients[c.Patient], folder.identified = true, folder.identified || mentions(name, c.identifiers)
			}
		}
	}
	patientFolders := choosePatients(levels)
	for i := range f.Cases {
		f.Cases[i].describeFromFolders(f.Root, named[i], patientFolders)
	}
}

// choosePatients returns the names of the folders that are patients, with the patient whom the tables or headers give each.
func choosePatients(levels []map[string]*namedFolder) map[string]string {
	chosen := map[string]string{}
	choose := func(level map[string]*namedFolder, isPatient func(string, *namedFolder) bool) {
		for name, folder := range level {
			if known := slices.Collect(maps.Keys(folder.patients)); len(known) < 2 && isPatient(name, folder) {
				chosen[name] = cmp.Or(append(known, keyword(name))...)
			}
		}
	}
	for _, level := range levels {
		choose(level, func(name string, folder *namedFolder) bool {
			return !hasClassWord(name) && registeredName.MatchString(name) || numberedPatient.MatchString(name) ||
				folder.identified && !slices.Contains(knownClasses, strings.ToLower(name))
		})
	}
	for _, level := range levels {
		if found := slices.ContainsFunc(slices.Collect(maps.Keys(level)), func(name string) bool { return chosen[name] != "" }); found {
			choose(level, func(name string, _ *namedFolder) bool { return !hasClassWord(name) })
			return chosen
		}
	}
	if at := slices.IndexFunc(levels, looksLikePatients); at >= 0 {
		choose(levels[at], func(string, *namedFolder) bool { return true })
	}
	return chosen
}

func hasClassWord(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return classWords[word] || classWords[strings.TrimSuffix(word, "s")] })
}

// looksLikePatients judges folders by their number and their names. Classes are few, and recur in every split.
func looksLikePatients(level map[string]*namedFolder) bool {
	personal, recurring, many := 0, 0, len(level) > maxClasses
	for name, folder := range level {
		numbered := serialNumber.MatchString(name) && !year.MatchString(name)
		switch {
		case hasClassWord(name) && (!numbered || !many):
			return false
		case numbered || many || personalName.MatchString(name):
			personal++
		}
		if len(folder.splits) > 1 {
			recurring++
		}
	}
	return len(level) > 1 && 2*personal > len(level) && recurring < len(level)
}

func (c *Case) describeFromFolders(root string, folders []string, patients map[string]string) {
	class := ""
	// The root is whatever the user called it, so only a known class counts there.
	if root := strings.ToLower(filepath.Base(root)); slices.Contains(knownClasses, root) {
		class = root
	}
	for _, name := range folders {
		switch {
		case patients[name] != "" && c.patientFolder == "":
			if c.patientFolder, c.identifiers = name, append(c.identifiers, name); c.Group == "" {
				c.Patient = cmp.Or(c.Patient, patients[name])
			}
		case slices.Contains(knownClasses, class) || mentions(name, c.identifiers):
		case c.patientFolder == "" || hasClassWord(name): // else it is a visit or a series
			class = strings.ToLower(name)
		}
	}
	c.Class = cmp.Or(c.Class, class)
}

// joinGroups makes one group of the cases that share a table's group or a patient, directly or through others.
func (f *finder) joinGroups() {
	joinedTo, first := make([]int, len(f.Cases)), map[[2]string]int{}
	root := func(i int) int {
		for ; joinedTo[i] != i; i = joinedTo[i] {
			joinedTo[i] = joinedTo[joinedTo[i]]
		}
		return i
	}
	for i, c := range f.Cases {
		joinedTo[i] = i
		for _, key := range [][2]string{{c.Group, ""}, {"", c.Patient}} {
			if other, seen := first[key]; seen {
				a, b := root(i), root(other)
				joinedTo[max(a, b)] = min(a, b)
			} else if key != [2]string{} {
				first[key] = i
			}
		}
	}
	for i := range f.Cases {
		f.Cases[i].Group = cmp.Or(f.Cases[root(i)].Group, f.Cases[root(i)].Patient)
	}
}
