package session

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
)

func quoted(text string) string { return quotedOn(runtime.GOOS, text) }

var powerShellQuote = regexp.MustCompile(`['‘’‚‛]`)

// quotedOn suits both of Windows's shells where it can, and else PowerShell.
func quotedOn(system, text string) string {
	switch {
	case system != "windows":
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	case !strings.ContainsAny(text, "$`%\"“”„"):
		return `"` + text + `"`
	}
	return "'" + powerShellQuote.ReplaceAllString(text, "$0$0") + "'"
}

// CommandLine is the shell command that outlines the selected lesion again, without its corrections. It is "" unless that has just been outlined from clicks.
func (s *Session) CommandLine() string {
	made := s.lastOutcome()
	lesion, _ := s.lesions.Find(s.selected)
	if made == nil || lesion.Source == nil || len(lesion.Source.Start) > 0 {
		return ""
	}
	prompt := within(promptOf(lesion.Source), s.shown.input)
	command := fmt.Sprintf("sonolens segment %s --frame %d --method %s", quoted(s.shown.key.path), s.FrameIndex(), methodOf(lesion))
	for _, seed := range prompt.Positive {
		command += fmt.Sprintf(" --seed %d,%d", seed.X, seed.Y)
	}
	if made.Prompt != nil {
		command += s.assistantFlags(prompt)
	}
	if made.Contour != nil {
		command += s.contourFlags(made.Contour)
	}
	return command + " -o mask.png"
}

func (s *Session) assistantFlags(prompt inference.Prompt) (flags string) {
	for _, point := range prompt.Negative {
		flags += fmt.Sprintf(" --exclude %d,%d", point.X, point.Y)
	}
	if !prompt.Box.Empty() {
		flags += " --box " + pipeline.FormatArea(prompt.Box)
	}
	if name := s.assistant.options.Model; name != "" {
		flags += " --assistant " + quoted(name)
	}
	return flags
}

func (s *Session) contourFlags(contour *annotation.Contour) string {
	flags := fmt.Sprintf(" --on %s --channel %s", contour.On, contour.Channel)
	for _, setting := range segmenter.Settings() {
		flags += fmt.Sprintf(" --%s %s", setting, contour.Params.Text(setting))
	}
	if options := s.model.options; contour.Model != "" && options.Model != "" && s.translation != nil {
		flags += " --model " + quoted(options.Model)
		if options.Range == s.translation.Model.Range() { // else the model records its own
			flags += " --range " + options.Range.String()
		}
	}
	return flags
}
