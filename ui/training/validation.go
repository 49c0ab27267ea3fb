package training

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/training"
	"sonolens/ui/control"
)

// validationView shows how a checkpoint did on each study's val split.
type validationView struct {
	title   *widget.Label
	table   *control.Table
	content *fyne.Container
}

func newValidationView() *validationView {
	v := &validationView{title: control.NewLine(), table: control.NewTable()}
	v.table.Whole = true
	v.content = container.NewVBox(v.title, v.table)
	v.content.Hide()
	return v
}

// display shows the scores of the weights that a checkpoint holds. From the last step on masks on, those are the best ones.
func (v *validationView) display(log training.ValidationLog, step, maskSteps int) {
	if step >= maskSteps && log.Best > 0 {
		step = log.Best
	}
	rows := log.At(step)
	if len(rows) == 0 {
		v.content.Hide()
		return
	}
	title := fmt.Sprintf("Validation at step %d; the best, which the finished model keeps, is step %d", rows[0].Step, log.Best)
	if log.Best == 0 {
		title = fmt.Sprintf("Validation at step %d. No mask has a say in this run's weights.", rows[0].Step)
	} else if rows[0].Step == log.Best {
		title = fmt.Sprintf("Validation at step %d: the best, which the finished model keeps", log.Best)
	}
	control.SetText(v.title, title)
	lines := [][]string{{"Study", "Dice", "Dice from a click", "Lesions missed", "Normal scans marked"}}
	for _, row := range rows {
		lines = append(lines, []string{
			row.Study, dice(row.Dice, row.Scans > 0), dice(row.ClickDice, row.ClickDice > 0), count(row.Missed, row.Lesions), count(row.Marked, row.Normals),
		})
	}
	v.table.Display(lines)
	v.content.Show()
}

const notMeasured = "–"

func dice(value float64, measured bool) string {
	if !measured {
		return notMeasured
	}
	return fmt.Sprintf("%.3f", value)
}

func count(some, all int) string {
	if all == 0 {
		return notMeasured
	}
	return fmt.Sprint(some, " of ", all)
}
