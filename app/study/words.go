package study

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/maruel/natural"
	"golang.org/x/text/unicode/norm"

	"sonolens/viewer/scan"
)

// role is what a folder's name says that its pictures are.
type role int

const (
	noRole role = iota
	imageRole
	maskRole
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	imageWords = setOf("image images jpegimages img imgs scan scans original originals raw data frames volumes")
	maskWords  = setOf("mask masks label labels gt ann annotation annotations seg segs segmentation segmentations")
	// fillerWords go with a split's name, as in training_set and subgroup_testing.
	fillerWords = setOf("set split subset subgroup list ids files")
	splitNames  = map[string]string{
		"train": Train, "training": Train, "trainval": Train, "train val": Train,
		"val": Validation, "valid": Validation, "validation": Validation,
		"test": Test, "testing": Test,
	}

	camelCase   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordPattern = regexp.MustCompile(`\pL+|\pN+`)
	compounds   = strings.NewReplacer("ground truth", "gt", "groundtruth", "gt", "segmentation class", "segmentation", "img dir", "img", "ann dir", "ann")
	// nnU-Net's imagesTr and labelsTs.
	nnUNetFolder = regexp.MustCompile(`(?i)^(images|labels)t([rs])$`)
)

// wordsOf splits a name into words and numbers, in lower case and without accents.
func wordsOf(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(name))
	return wordPattern.FindAllString(strings.ToLower(camelCase.ReplaceAllString(plain, "$1 $2")), -1)
}

// folderName is the meaning of a folder's name. Scans and their masks lie in folders with the same rest.
type folderName struct {
	role role
	rest string // its other words
}

func parseFolder(name string) (parsed folderName) {
	if match := nnUNetFolder.FindStringSubmatch(strings.ToLower(name)); match != nil {
		name = match[1] + " " + map[string]string{"r": Train, "s": Test}[match[2]]
	}
	var rest []string
	for word := range strings.FieldsSeq(compounds.Replace(strings.Join(wordsOf(name), " "))) {
		switch {
		case maskWords[word]:
			parsed.role = maskRole
		case imageWords[word]:
			parsed.role = max(parsed.role, imageRole)
		default:
			rest = append(rest, word)
		}
	}
	parsed.rest = strings.Join(rest, " ")
	return parsed
}

// split is the one that the name stands for, if any.
func (n folderName) split() string {
	return splitNames[strings.Join(slices.DeleteFunc(strings.Fields(n.rest), func(word string) bool { return fillerWords[word] }), " ")]
}

// isStructure is true for a folder such as images or test, which is neither a class nor a patient.
func (n folderName) isStructure() bool { return n.rest == "" || n.split() != "" }

// NameKey is the same for a name in any letter case, and with its accents stored apart from their letters, as on a Mac.
func NameKey(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func stemKey(name string) string { return NameKey(scan.Stem(name)) }

// compareNatural orders names as people do: "scan 2" before "Scan 10".
func compareNatural(a, b string) int {
	return cmp.Or(natural.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
