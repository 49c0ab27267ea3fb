package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// helpGroups list the commands under those who use them.
var helpGroups = []struct{ title, commands string }{
	{"Reading scans (radiologists):", "info translate trust measure prepare render report convert"},
	{"Making and correcting masks (annotators):", "study segment edit carry areas prelabel learn labels review agreement export import"},
	{"Evaluating and tuning (researchers):", "evaluate sweep repeatability compare compare-runs plot presets"},
	{"Training and models:", "train model"},
	{"Synthetic data:", "synth distance quiz augment-study"},
	{"Setting up:", "doctor completion help"},
}

// examples are for the commands that do not bring their own.
var examples = map[string]string{
	"agreement":       "study --consensus",
	"augment-study":   "real synthetic -o gains --shares 20,100",
	"carry":           "cine.dcm --from 0 --to 29",
	"compare":         "a_mask.png outline.png --mm-per-pixel 0.1",
	"compare-runs":    "tuned baseline",
	"convert":         "cine.dcm frame.png --frame 12",
	"distance":        "real synthetic",
	"doctor":          "",
	"edit":            "study/a.png fill-holes smooth --label lesion",
	"evaluate":        "study -o results --method assistant,translation",
	"export":          "study --format coco -o exported",
	"import":          "study predictions --format nifti --annotator model",
	"info":            "cine.dcm --json",
	"labels":          "study --name node",
	"measure":         "study/a.dcm --caliper 120,80,210,80",
	"model bench":     "study --model fast.onnx --reference tissue",
	"model info":      "tissue",
	"model keep":      "run --step 2000",
	"model list":      "--json",
	"model optimize":  "run/to-tissue.onnx --calibrate study -o fast.onnx",
	"prelabel":        "study",
	"prepare":         "study/a.png --fill 10,10,200,30 -o seen.png",
	"presets":         "--save mine --alpha 200 --sigma 2",
	"quiz build":      "real synthetic -o quiz",
	"quiz results":    "quiz",
	"quiz take":       "quiz/handout --participant reader1",
	"render":          "cine.dcm --compare wipe -o view.mp4",
	"repeatability":   "study -o repeated --split all",
	"review":          "study --only flagged",
	"segment":         "scan.png --seed 310,160 -o mask.png",
	"study":           "Dataset001_Breast",
	"synth scan":      "--count 60 -o study",
	"synth tee":       "--view me-4ch --count 100 -o echo",
	"synth tissue":    "photographs --masks study -o tissue",
	"train cut":       "rendered --target real --preset echo -o run",
	"train cyclegan":  "study --target tissue -o run",
	"train lettering": "clean-scans --fonts fonts -o run",
	"train unet":      "study --hold-out -o run",
	"translate":       "scans -o translated",
	"trust":           "scans -o unreliable",
}

// arrangeHelp puts each command into its group, and gives it its example.
func arrangeHelp(root *cobra.Command) {
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group.commands), cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
	last := helpGroups[len(helpGroups)-1].title
	root.SetHelpCommandGroupID(last)
	root.SetCompletionCommandGroupID(last)
	for _, cmd := range root.Commands() {
		addExample(cmd)
	}
	root.Example = `  sonolens                             open the window
  sonolens scans                       open the window on the folder "scans"
  sonolens study scans                 list what Sonolens finds in that folder
  sonolens synth scan -o practice      make simulated scans to try the commands on`
}

// addExample gives a command that only holds others the examples of those.
func addExample(cmd *cobra.Command) {
	var lines []string
	for _, sub := range cmd.Commands() {
		addExample(sub)
		first, _, _ := strings.Cut(sub.Example, "\n")
		lines = append(lines, first)
	}
	if arguments, listed := examples[strings.TrimPrefix(cmd.CommandPath(), "sonolens ")]; listed {
		lines = append(lines, "  "+strings.TrimSpace(cmd.CommandPath()+" "+arguments))
	}
	cmd.Example = cmp.Or(cmd.Example, strings.Join(lines, "\n"))
}
