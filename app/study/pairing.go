package study

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// How masks are named, in lower case.
var (
	maskSuffix = regexp.MustCompile(`^(.+)[ _.-](masks?|tumou?r|other|seg|segmentation|labels?|gt|annotation|ground[ _-]?truth)_?\d*$`)
	maskPrefix = regexp.MustCompile(`^(mask|label|gt|seg|segmentation|annotation)(?:[ _.-]+(.+)|(\d.*))?$`)
	// surelyMask is one even without its scan, whereas "left_tumor.png" is a scan unless there is a "left.png".
	surelyMask = regexp.MustCompile(`^mask([ _.\d-]|$)|[_.-](mask|gt|annotation)_?\d*$`)
	imageAffix = regexp.MustCompile(`^(image|img|scan|us)([ _.-]+|$)|[ _.-](image|img|scan|us)$`)
	firstWord  = regexp.MustCompile(`^\pL+[ _.-]*`)
)

// anyPrefix starts the key by which mask_01 finds bus_01.
const anyPrefix = "*"

// maskKeys are the names of the scans that a file could be the mask of, going by its own name.
func maskKeys(name string) (keys []string) {
	stem := stemKey(name)
	if match := maskSuffix.FindStringSubmatch(stem); match != nil {
		keys = append(keys, match[1])
	}
	if match := maskPrefix.FindStringSubmatch(stem); match != nil {
		keys = append(keys, match[2]+match[3], anyPrefix+match[2]+match[3])
	}
	return keys
}

// exactKeys is how many of a scan's keys drop no word of its name.
const exactKeys = 3

// scanKeys are what a scan's masks may call it, the most exact first. nnU-Net adds a channel number to its images only.
func scanKeys(name string) []string {
	stem := stemKey(name)
	return []string{NameKey(name), stem, strings.TrimSuffix(stem, "_0000"), imageAffix.ReplaceAllString(stem, ""), anyPrefix + firstWord.ReplaceAllString(stem, "")}
}

// pairing is the scans of one folder with their masks.
type pairing struct {
	scans       []string
	masks       map[string][]string // paths, by the scan's name
	maskFolders []string
	passedOver  map[string]string // why, by the path of a mask that was found and not taken
}

// pair finds the masks of a folder's scans beside them, or else in the nearest folder of masks that has them.
func (l *listing) pair(home string) *pairing {
	f := l.read(home)
	if f.pairing != nil {
		return f.pairing
	}
	p := &pairing{masks: map[string][]string{}, passedOver: map[string]string{}}
	f.pairing = p
	pictures := slices.DeleteFunc(slices.Clone(f.pictures), func(name string) bool { return f.marks[name] == output.Result })
	partners := map[string][]string{}
	if slices.ContainsFunc(pictures, func(name string) bool { return maskKeys(name) != nil }) {
		for _, name := range pictures {
			if !surelyMask.MatchString(stemKey(name)) {
				for _, key := range scanKeys(name) {
					partners[key] = append(partners[key], name)
				}
			}
		}
	}
	var masks []string
	for _, name := range pictures {
		hasScan := slices.ContainsFunc(maskKeys(name), func(key string) bool {
			return slices.ContainsFunc(partners[key], func(partner string) bool { return partner != name })
		})
		if hasScan || surelyMask.MatchString(stemKey(name)) {
			masks = append(masks, name)
		} else {
			p.scans = append(p.scans, name)
		}
	}
	p.match(f, masks, maskKeys)
	if len(p.scans) > 0 {
		p.maskFolders = l.maskFolders(home)
	}
	for _, place := range p.maskFolders {
		p.match(l.read(place), l.read(place).pictures, func(name string) []string { return append(maskKeys(name), stemKey(name)) })
	}
	return p
}

// match gives each of a folder's masks to the scan that it names most exactly, if that is only one.
func (p *pairing) match(f *folder, masks []string, keysOf func(string) []string) {
	byKey := map[string][]string{}
	for _, name := range masks {
		for _, key := range keysOf(name) {
			if canBeReference(f.marks[name]) {
				byKey[key] = append(byKey[key], name)
			}
		}
	}
	if len(byKey) == 0 {
		return
	}
	claims, ranks, found := map[string][]string{}, map[string]int{}, map[string][]string{}
	for _, scanName := range p.scans {
		keys := scanKeys(scanName)
		if len(p.scans) == 1 {
			keys = append(keys, "") // mask.png
		}
		rank := slices.IndexFunc(keys, func(key string) bool { return byKey[key] != nil })
		if rank < 0 {
			continue
		}
		found[scanName] = byKey[keys[rank]]
		for _, name := range found[scanName] {
			if claims[name] == nil || rank < ranks[name] {
				claims[name], ranks[name] = nil, rank
			}
			if rank == ranks[name] {
				claims[name] = append(claims[name], scanName)
			}
		}
	}
	for _, name := range masks {
		switch owners := byExtension(name, claims[name], found); {
		case len(owners) > 1:
			p.passedOver[f.join(name)] = fmt.Sprintf("ambiguous: it could be the mask of %s or of %s; name it as in %s_mask.png, or pair them in a table", owners[0], owners[1], owners[0])
		case len(owners) == 0:
		case p.masks[owners[0]] != nil && filepath.Dir(p.masks[owners[0]][0]) != f.path:
			p.passedOver[f.join(name)] = "a second mask of a scan that has one in another folder; a table with the columns image and mask chooses"
		default:
			p.masks[owners[0]] = append(p.masks[owners[0]], f.join(name))
		}
	}
}

// byExtension chooses among scans of one name where each has a mask in its own format, as when a data set comes in two.
func byExtension(mask string, scans []string, found map[string][]string) []string {
	sameFormat := func(a, b string) bool { return strings.EqualFold(extension(a), extension(b)) }
	for _, scanName := range scans {
		if len(scans) == 1 || !slices.ContainsFunc(found[scanName], func(own string) bool { return sameFormat(own, scanName) }) {
			return scans
		}
	}
	return slices.DeleteFunc(slices.Clone(scans), func(scanName string) bool { return !sameFormat(mask, scanName) })
}

// extension is empty for a file that has none of a scan's.
func extension(path string) string { return filepath.Base(path)[len(scan.Stem(path)):] }
