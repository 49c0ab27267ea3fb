package trust

import "strings"

// Warning is what the reader is told, on the translation and in exports of it. It is "" unless a, which may be nil, is flagged.
func (a *Assessment) Warning() string {
	if a == nil || !a.Flagged() {
		return ""
	}
	return "Check the translation against the scan: " + strings.Join(a.Reasons, "; ") + "."
}
