package session

import (
	"fmt"
	"strings"

	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
)

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// CommandLine is the shell command that makes the preview again, or "" if that does not come from clicks.
func (s *Session) CommandLine() string {
	if s.preview == nil || s.fromMask {
		return ""
	}
	prompt := within(s.prompt(), s.shown.input)
	command := fmt.Sprintf("sonolens segment %s --frame %d --method %s", quoted(s.shown.key.path), s.FrameIndex(), s.contour.Method)
	for _, seed := range prompt.Positive {
		command += fmt.Sprintf(" --seed %d,%d", seed.X, seed.Y)
	}
	if s.event.Prompt != nil {
		command += s.assistantFlags(prompt)
	}
	if s.event.Contour != nil {
		command += s.contourFlags()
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

func (s *Session) contourFlags() string {
	contour := s.event.Contour
	flags := fmt.Sprintf(" --on %s --channel %s", contour.On, contour.Channel)
	for _, setting := range segmenter.Settings() {
		if setting != segmenter.Radius || s.contour.Method.GrowsFromSeeds() {
			flags += fmt.Sprintf(" --%s %s", setting, contour.Params.Text(setting))
		}
	}
	if options := s.model.options; contour.Model != "" && options.Model != "" && s.translation != nil {
		flags += " --model " + quoted(options.Model)
		if options.Range == s.translation.Model.Range() { // else the model records its own
			flags += " --range " + options.Range.String()
		}
	}
	return flags
}
