package app

import (
	"fmt"
	"image"
	"strings"

	"sonolens/inference"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Finding is the state of one thing that the program depends on.
type Finding struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Optional bool   `json:"optional"`
	Detail   string `json:"detail"`
}

// Findings is the outcome of a check-up.
type Findings []Finding

func (fs Findings) String() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		mark := "ok"
		if !f.OK && f.Optional {
			mark = "--"
		} else if !f.OK {
			mark = "!!"
		}
		lines[i] = fmt.Sprintf("%s  %-13s %s", mark, f.Name, f.Detail)
	}
	return strings.Join(lines, "\n")
}

// Doctor loads the runtime, runs the model once, and looks for the helper programs.
func Doctor(options inference.Options) Findings {
	findings := checkModel(options)
	for _, helper := range scan.Helpers() {
		finding := Finding{Name: helper.Name, OK: helper.Path != "" && helper.Fault == "", Optional: true, Detail: helper.Path}
		if helper.Fault != "" {
			finding.Detail = fmt.Sprintf("%s does not work, and is needed for %s: %s", helper.Path, helper.Purpose, helper.Fault)
		} else if !finding.OK {
			finding.Detail = fmt.Sprintf("missing; needed for %s (%s)", helper.Purpose, helper.Advice())
		}
		findings = append(findings, finding)
	}
	return append(findings, Finding{Name: "settings", OK: true, Detail: Home()})
}

func checkModel(options inference.Options) Findings {
	version, err := inference.RuntimeVersion()
	if err != nil {
		return Findings{{Name: "ONNX Runtime", Detail: err.Error()}}
	}
	library, _ := inference.LibraryPath() // it has just been loaded
	findings := Findings{{Name: "ONNX Runtime", OK: true, Detail: version + " at " + library}}
	translator, err := inference.OpenTranslator(options)
	if err == nil {
		defer func() { _ = translator.Close() }()
		_, err = translator.Translate(frame.New(image.NewGray(image.Rect(0, 0, 256, 256))))
	}
	if err != nil {
		return append(findings, Finding{Name: "model", Detail: err.Error()})
	}
	model, placement := translator.Model(), translator.Placement()
	findings = append(findings, Finding{Name: "model", OK: true, Detail: fmt.Sprintf("%s (SHA-256 %.12s)", model.Name, model.SHA256)})
	for _, refusal := range placement.Passed {
		findings = append(findings, Finding{Name: refusal.Provider, Optional: true, Detail: "not used: " + refusal.Reason})
	}
	return append(findings, Finding{Name: placement.Provider, OK: true, Detail: "runs the model"})
}
