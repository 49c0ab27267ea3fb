package output

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Version 0.1.0 had no marks. This is how its outputs are known all the same.

// releasedRun is a folder of results, known by a key in its record.
type releasedRun struct {
	record, key string
	files       []string
}

func withPlots(files []string, plots ...string) []string {
	for _, plot := range plots {
		for _, ending := range []string{".png", ".svg", ".pdf", "-dark.png", "-dark.svg", "-dark.pdf"} {
			files = append(files, "plots/"+plot+ending)
		}
	}
	return files
}

// releasedRuns is keyed by Run.Command.
var releasedRuns = map[string]releasedRun{
	"evaluate": {"evaluation.json", `"scores_sha256"`, withPlots(
		[]string{"cases.jsonl", "scores.csv", "table1.csv", "table1.txt", "table1.md", "report.html"}, "figure5", "histogram", "bland-altman", "paired")},
	"sweep":         {"sweep.json", `"scores_sha256"`, withPlots([]string{"sweep.csv", "sweep.html"}, "heat-map", "tuned")},
	"repeatability": {"repeatability.json", `"scores_sha256"`, withPlots([]string{"pairs.csv", "repeatability.html"}, "repeatability")},
	"compare-runs":  {"comparison.json", `"unpaired"`, withPlots(nil, "comparison")},
	"augment-study": {"study.json", `"unets"`, withPlots([]string{"table4.txt", "table4.md", "splits.csv", "scores.csv"}, "dice")},
}

func (r releasedRun) isIn(folder string) bool {
	record, _ := os.ReadFile(filepath.Join(folder, r.record))
	_, err := os.Stat(filepath.Join(folder, listFile))
	return err != nil && bytes.Contains(record, []byte(r.key))
}

// releasedFiles lists what a command of 0.1.0 wrote into a folder.
func releasedFiles(folder, command string) (names []string) {
	run, known := releasedRuns[command]
	if !known || !run.isIn(folder) {
		return nil
	}
	for _, pattern := range append([]string{run.record}, run.files...) {
		found, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are sound
		names = append(names, found...)
	}
	if command == "sweep" {
		for _, name := range releasedFiles(filepath.Join(folder, "held-out"), "evaluate") {
			names = append(names, "held-out/"+name)
		}
	}
	return names
}

// releasedMark is MarkOf for a file of 0.1.0, given its two ends.
func releasedMark(file string, ends []byte) Mark {
	switch {
	case bytes.Contains(ends, []byte("a mask made with Sonolens")), bytes.Contains(ends, []byte("Synthetic\x00sonolens train")):
		return Result
	case bytes.Contains(ends, []byte("translated by Sonolens with model")):
		return Translation
	}
	folder, name := filepath.Dir(file), filepath.Base(file)
	if inner := filepath.Base(folder); inner == "plots" {
		folder, name = filepath.Dir(folder), inner+"/"+name
	} else if filepath.Ext(name) != ".csv" { // the rest is never taken for part of a study
		return ""
	}
	matches := func(pattern string) bool {
		found, _ := path.Match(pattern, name)
		return found
	}
	for _, run := range releasedRuns {
		if slices.ContainsFunc(run.files, matches) && run.isIn(folder) {
			return Result
		}
	}
	return ""
}
