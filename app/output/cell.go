package output

import "strings"

// Cell puts an apostrophe before text that a spreadsheet would run as a formula, or would
// take for a number or a date, as it does the names of many DICOM files.
func Cell(text string) string {
	plain := strings.TrimSpace(text)
	isNumber := strings.ContainsAny(plain, "0123456789") && strings.Trim(plain, "0123456789.,-/:eE% ") == ""
	if isNumber || strings.IndexAny(plain, "=+-@") == 0 {
		return "'" + text
	}
	return text
}
