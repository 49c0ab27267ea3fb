package session

import (
	"fmt"
	"strings"

	"sonolens/app/pipeline"
	"sonolens/inference"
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
	contour, p := s.event.Contour, s.event.Contour.Params
	threshold := fmt.Sprint(p.Threshold)
	if p.AutoThreshold {
		threshold = "auto"
	}
	flags := fmt.Sprintf(" --on %s --channel %s --radius %v --alpha %v --sigma %v --threshold %s --balloon %v --smoothing %d --iterations %d",
		contour.On, contour.Channel, p.Radius, p.Alpha, p.Sigma, threshold, p.Balloon, p.Smoothing, p.Iterations)
	if options := s.model.options; contour.Model != "" && options.Model != "" {
		flags += " --model " + quoted(options.Model)
		if options.Range != (inference.Range{}) {
			flags += fmt.Sprintf(" --range %v,%v", options.Range.Low, options.Range.High)
		}
	}
	return flags
}
