package study

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/robustio"

	"sonolens/app"
	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/viewer/scan"
)

const keyFile, keyVersion = "pseudonyms.json", 1

// pseudonyms is the key to a study's aliases, as it is stored.
type pseudonyms struct {
	Version  int               `json:"format_version"`
	Secret   string            `json:"secret"`
	Scans    map[string]string `json:"scans"`    // names by alias
	Patients map[string]string `json:"patients"` // likewise

	parts  map[string]string // the pseudonym of each folder's name and stem that has one
	stored bool
}

// SpareFolder is where Sonolens's files about a folder of scans go if that cannot be written.
func SpareFolder(folder string) string {
	return filepath.Join(app.Home(), "annotations", fmt.Sprintf("%.6x", sha256.Sum256([]byte(folder))))
}

func (s *Study) keyPaths() []string {
	return []string{filepath.Join(s.Root, AnnotationFolder, keyFile), filepath.Join(SpareFolder(s.Root), keyFile)}
}

// loadKey reads the study's key. A new one follows from a scan, so that copies of a study and shards of a run agree on it.
func (s *Study) loadKey(first Case) (*pseudonyms, error) {
	key := &pseudonyms{Version: keyVersion, Scans: map[string]string{}, Patients: map[string]string{}, parts: map[string]string{}}
	for _, path := range s.keyPaths() {
		content, err := robustio.ReadFile(path)
		if err != nil {
			continue
		}
		if json.Unmarshal(content, key) != nil || key.Version != keyVersion || key.Secret == "" || key.Scans == nil || key.Patients == nil {
			return nil, fmt.Errorf("%s, the key to the pseudonyms, is damaged or from a newer Sonolens; restore it, or move it away for a new one", path)
		}
		key.stored = true
		return key, nil
	}
	key.Secret = batch.Digest(first.Name, sampleDigest(first.Path))
	return key, nil
}

// of cannot be turned back by trying names, without the secret.
func (p *pseudonyms) of(kind, name string) string {
	sum := hmac.New(sha256.New, []byte(p.Secret))
	sum.Write([]byte(name))
	return fmt.Sprintf("%s-%.5x", kind, sum.Sum(nil))
}

func (p *pseudonyms) note(in map[string]string, alias, name string) {
	if alias != name && in[alias] != name {
		in[alias], p.stored = name, false
	}
}

// shortestWord is the length from which a name or an ID is known wherever it stands.
const shortestWord = 4

// mentions reports whether a file's or folder's name holds one of the IDs, or a part of one of the names.
func mentions(name string, identifiers []string) bool {
	if len(identifiers) == 0 {
		return false
	}
	words := wordsOf(name)
	spaced, joined := " "+strings.Join(words, " ")+" ", strings.Join(words, "")
	for _, identifier := range identifiers {
		for _, part := range partsOf(identifier) {
			if whole := strings.Join(part, ""); strings.Contains(spaced, " "+strings.Join(part, " ")+" ") || len(whole) >= shortestWord && strings.Contains(joined, whole) {
				return true
			}
		}
	}
	return false
}

// partsOf lists the runs of words that give a patient away: all of an identifier, and each name or long number in it.
func partsOf(identifier string) (parts [][]string) {
	words := wordsOf(identifier)
	if len(words) > 0 {
		parts = append(parts, words)
	}
	isName := !strings.ContainsFunc(identifier, unicode.IsDigit)
	for _, word := range words {
		if !isPlaceholder(word) && (len(word) >= shortestWord || isName && len(word) > 1) && word != "case" && !hasClassWord(word) {
			parts = append(parts, []string{word})
		}
	}
	return parts
}

// giveAliases replaces the whole of each name that mentions a patient, since the rest of it may be a date of birth.
func (f *finder) giveAliases() (err error) {
	anyones, personal := map[string]bool{}, map[string]bool{}
	for i := range f.Cases {
		c := &f.Cases[i]
		if c.Alias, c.GroupAlias = c.Name, c.Group; len(c.identifiers) == 0 {
			continue
		}
		if personal[c.Group] = c.Group != ""; f.pseudonyms == nil {
			if f.pseudonyms, err = f.loadKey(*c); err != nil {
				return err
			}
		}
		for _, identifier := range c.identifiers {
			for _, part := range partsOf(identifier) {
				if whole := strings.Join(part, ""); (len(whole) >= shortestWord-1 || len(part) > 1) && strings.ContainsFunc(whole, unicode.IsLetter) || len(whole) > shortestWord {
					anyones[whole] = true
				}
			}
		}
	}
	key := f.pseudonyms
	if key == nil {
		return nil
	}
	tells := func(c *Case, name string) bool {
		return mentions(name, c.identifiers) || slices.ContainsFunc(wordsOf(name), func(word string) bool { return anyones[word] })
	}
	for i := range f.Cases {
		c := &f.Cases[i]
		for _, name := range foldersOf(c) {
			if key.parts[name] == "" && !f.parse(name).isStructure() && (name == c.patientFolder || tells(c, name)) {
				key.parts[name] = key.of("patient", name)
			}
		}
		if stem := scan.Stem(c.Path); key.parts[stem] == "" && tells(c, stem) {
			key.parts[stem] = key.of("scan", stem)
		}
	}
	for i := range f.Cases {
		c := &f.Cases[i]
		c.Alias = key.replace(c.Name)
		if key.note(key.Scans, c.Alias, c.Name); personal[c.Group] {
			c.GroupAlias = key.of("patient", c.Group)
			key.note(key.Patients, c.GroupAlias, c.Group)
		}
		if mentions(c.Class, c.identifiers) && !hasClassWord(c.Class) && strings.ContainsFunc(c.Class, unicode.IsLetter) {
			c.Class = ""
		}
	}
	f.identifying = anyones
	return nil
}

func (p *pseudonyms) replace(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if alias := p.parts[part]; alias != "" {
			parts[i] = alias
		} else if alias := p.parts[scan.Stem(part)]; alias != "" {
			parts[i] = alias + extension(part)
		}
	}
	return strings.Join(parts, "/")
}

// SaveKey stores the key to the aliases with the study, or else among the user's own files. Call it before an alias goes out.
func (s *Study) SaveKey() error {
	if s.pseudonyms == nil || s.pseudonyms.stored {
		return nil
	}
	paths := s.keyPaths()
	if isWritable(s.Root) && output.WriteJSON(paths[0], s.pseudonyms) == nil {
		return nil
	}
	return output.WriteJSON(paths[1], s.pseudonyms)
}

// WithRealNames returns the study with each case's own name for its alias.
func (s *Study) WithRealNames() *Study {
	named := *s
	named.Cases, named.pseudonyms = slices.Clone(s.Cases), nil
	for i := range named.Cases {
		c := &named.Cases[i]
		c.Alias, c.GroupAlias = c.Name, c.Group
	}
	return &named
}

var termPattern = regexp.MustCompile(`[\pL\pM\pN]+`)

// Redact takes the patients' names and IDs out of a message or a note about a case, which may be the zero one.
func (s *Study) Redact(c Case, text string) string {
	key := s.pseudonyms
	if key == nil {
		return text
	}
	// The aliases are set aside meanwhile, so that no short ID is found within one.
	const aside = "\x00"
	pieces := []string{text}
	if c.Name != "" {
		var pairs []string
		for _, part := range append(foldersOf(&c), scan.Stem(c.Path)) {
			if alias := key.parts[part]; alias != "" {
				pairs = append(pairs, part, aside+alias+aside)
			}
		}
		pieces = strings.Split(strings.NewReplacer(pairs...).Replace(text), aside)
	}
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = termPattern.ReplaceAllStringFunc(pieces[i], func(term string) string {
			words := wordsOf(term)
			isNumber := len(term) < shortestWord && !strings.ContainsFunc(term, unicode.IsLetter)
			if s.identifying[strings.Join(words, "")] || slices.ContainsFunc(words, func(word string) bool { return s.identifying[word] }) || !isNumber && mentions(term, c.identifiers) {
				return "…"
			}
			return term
		})
	}
	return strings.Join(pieces, "")
}

// FolderAlias is the name, for an output, of the study's folder or one above it, which may be a patient's.
func (s *Study) FolderAlias(folder string) string {
	name := filepath.Base(folder)
	if s.pseudonyms != nil && s.Redact(Case{}, name) != name {
		return s.pseudonyms.of("patient", name)
	}
	return name
}

// AliasOf is the name, for an output, of any file in or near the study.
func (s *Study) AliasOf(path string) string {
	name, err := filepath.Rel(s.Root, path)
	if name = filepath.ToSlash(name); err != nil || s.pseudonyms == nil {
		return cmp.Or(name, filepath.Base(path))
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if parts[i] = s.pseudonyms.replace(part); parts[i] == part {
			parts[i] = s.redactName(part)
		}
	}
	return strings.Join(parts, "/")
}

// redactName knows a mask by its scan's name.
func (s *Study) redactName(name string) string {
	if at := maskSuffix.FindStringSubmatchIndex(strings.ToLower(scan.Stem(name))); at != nil && at[3] <= len(name) && s.pseudonyms.parts[name[:at[3]]] != "" {
		return s.pseudonyms.parts[name[:at[3]]] + name[at[3]:]
	}
	return s.Redact(Case{}, name)
}
