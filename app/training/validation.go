package training

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/stat"

	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// AllStudies names the validation of several studies together.
const AllStudies = "all"

// Validation is how the network that learns from masks did on one study's val split, with one look at each scan.
type Validation struct {
	Step  int    `json:"step"`
	Study string `json:"study"`
	// Dice and ClickDice are means over the scans with a lesion: unprompted, and from one click in the largest.
	Scans     int     `json:"lesion_scans"`
	Dice      float64 `json:"dice"`
	ClickDice float64 `json:"click_dice,omitempty"`
	Lesions   int     `json:"lesions"`
	Missed    int     `json:"missed"`
	Normals   int     `json:"normal_scans"`
	Marked    int     `json:"marked"`
}

func (v *Validation) add(o train.Outlines) {
	if o.Truth.Empty() {
		if v.Normals++; !metrics.Masses(o.Found, o.Found.W*o.Found.H).Empty() {
			v.Marked++
		}
		return
	}
	v.Scans++
	average := func(mean *float64, dice float64) { *mean += (dice - *mean) / float64(v.Scans) }
	average(&v.Dice, meanDice(o))
	if o.Clicked != nil {
		clicked := o.Truth.Largest()
		average(&v.ClickDice, meanDice(train.Outlines{Truth: clicked, Found: o.Clicked.Touching(clicked)}))
	}
	for _, piece := range o.Truth.Pieces() {
		lesion := mask.New(o.Truth.W, o.Truth.H)
		lesion.SetPiece(piece, true)
		if v.Lesions++; metrics.Missed(lesion, o.Found) {
			v.Missed++
		}
	}
}

// meanDice is over the classes that the scan has or is given, if there are several.
func meanDice(o train.Outlines) float64 {
	var all []float64
	for _, class := range o.Classes {
		if !class.Truth.Empty() || !class.Found.Empty() {
			all = append(all, meanDice(class))
		}
	}
	if len(all) > 0 {
		return stat.Mean(all, nil)
	}
	scores, _ := metrics.Compare(o.Truth, o.Found) // they have one size
	return scores.Dice
}

// score ranks checkpoints: the mean Dice, in which a normal scan counts 1 unless it is marked, plus that from a click.
func (v Validation) score() float64 {
	return (v.Dice*float64(v.Scans)+float64(v.Normals-v.Marked))/float64(v.Scans+v.Normals) + v.ClickDice
}

func (v Validation) String() string {
	var parts []string
	if v.Scans > 0 {
		parts = append(parts, fmt.Sprintf("Dice %.3f", v.Dice))
		if v.ClickDice > 0 {
			parts = append(parts, fmt.Sprintf("from a click %.3f", v.ClickDice))
		}
		parts = append(parts, fmt.Sprintf("%d of %d lesions missed", v.Missed, v.Lesions))
	}
	if v.Normals > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d normal scans marked", v.Marked, v.Normals))
	}
	return v.Study + ": " + strings.Join(parts, ", ")
}

// valSplit is one study's validation scans.
type valSplit struct {
	study  string
	scans  []train.Example
	scored bool // else they have no masks, and are only shown
}

// validate scores each study and, last, all of them together if there are several.
func validate(trainer *train.Trainer, splits []valSplit) ([]Validation, error) {
	step, _ := trainer.Progress()
	var rows []Validation
	all := Validation{Step: step, Study: AllStudies}
	for _, split := range splits {
		row := Validation{Step: step, Study: split.study}
		for _, scan := range split.scans {
			outlines, err := trainer.Outline(scan)
			if err != nil {
				return nil, err
			}
			row.add(outlines)
			all.add(outlines)
		}
		rows = append(rows, row)
	}
	if len(rows) > 1 {
		rows = append(rows, all)
	}
	return rows, nil
}
