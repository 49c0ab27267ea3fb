package helper

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// Complaint keeps the start of what a program writes to stderr. It is read once the program has ended.
type Complaint struct {
	Path string // left out of the text, since the caller names the file
	text []byte
}

func (c *Complaint) Write(p []byte) (int, error) {
	const mostKept = 2048
	c.text = append(c.text, p[:min(len(p), mostKept-len(c.text))]...)
	return len(p), nil
}

// ffmpeg starts a line with the part of it that speaks, and its address.
var speaker = regexp.MustCompile(`\[[^\]]* @ \w+\] `)

// Cause is the first thing that the program said or, if it was silent, how it ended.
func (c *Complaint) Cause(exit error) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(speaker.ReplaceAllString(string(c.text), "")), "\n")
	if c.Path != "" {
		line = strings.ReplaceAll(strings.ReplaceAll(line, "file:"+c.Path+": ", ""), c.Path, "the file")
	}
	line = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(line[:min(len(line), longest)], ""), unicode.IsControl), " ")
	if exit != nil {
		return cmp.Or(line, exit.Error())
	}
	return cmp.Or(line, "it gave no reason")
}
