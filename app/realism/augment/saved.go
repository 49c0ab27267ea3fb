package augment

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/models"
	"sonolens/app/report"
)

const resultFile = "study.json"

// ReadResult returns the finished study in a folder.
func ReadResult(folder string) (*Result, error) {
	path := filepath.Join(folder, resultFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no finished study: it has no %s", folder, resultFile)
	} else if err != nil {
		return nil, err
	}
	r := &Result{}
	stray := func(e Entry) bool { return !slices.Contains(r.Design.Shares, e.Share) }
	if json.Unmarshal(text, r) != nil || len(r.UNets) == 0 || len(r.Ranking) == 0 || len(r.Columns) != len(r.Design.Shares) || slices.ContainsFunc(r.Entries, stray) {
		return nil, fmt.Errorf("%s is damaged; run the study again, which reuses its U-Nets", path)
	}
	return r, nil
}

// Best is the U-Net that did best on its validation patients.
func (r *Result) Best() UNet {
	return slices.MaxFunc(r.UNets, func(a, b UNet) int { return cmp.Compare(a.Validation, b.Validation) })
}

// Keep puts a U-Net of the study in folder among the user's models, with a card.
func (r *Result) Keep(folder string, u UNet) (models.Entry, error) {
	card := fmt.Sprintf("# %s\n\nTrained by `sonolens augment-study`. **For research, not diagnosis.** Its Dice × 100 is %.1f on the test patients.\n\n%s\n",
		u.Name, u.Test, report.Markdown(r))
	return models.Keep(filepath.Join(folder, modelFolder, filepath.Base(u.Name)+".onnx"), u.Name, card)
}
