package output

import (
	"strconv"
	"strings"
)

// Cell puts an apostrophe before text that a spreadsheet would run as a formula, or would
// take for a number or a date, as it does the names of many DICOM files.
func Cell(text string) string {
	plain := strings.TrimSpace(text)
	isNumber := strings.ContainsAny(plain, "0123456789") && strings.Trim(plain, "0123456789.,-/:eE% ") == ""
	if whole, err := strconv.ParseUint(text, 10, 32); err == nil && strconv.FormatUint(whole, 10) == text {
		return text // a spreadsheet shows it as it is, and it joins with the same number in the user's own table
	}
	if isNumber || strings.IndexAny(plain, "=+-@") == 0 {
		return "'" + text
	}
	return text
}
