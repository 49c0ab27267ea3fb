package control

import (
	"math"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

const (
	labelWidth = 78
	fieldWidth = 56
)

// Scale is the part of a number's range that a slider covers. The field beside it takes any number.
type Scale struct {
	Low, High   float64
	Step        float64 // on a logarithmic scale, values have three figures and at least this step
	Logarithmic bool
}

// Number is a slider with a label and a field that show the same value.
type Number struct {
	Content fyne.CanvasObject
	Slider  *Slider
	field   *Entry
	scale   Scale
	value   float64
}

// NewNumber calls changed while the slider moves and as a number is typed.
func NewNumber(label string, scale Scale, changed func(float64)) *Number {
	n := &Number{scale: scale, field: NewEntry("")}
	step := scale.Step
	if scale.Logarithmic {
		step = 0.01
	}
	n.Slider = NewSlider(scale.toSlider(scale.Low), scale.toSlider(scale.High), step, func(place float64) {
		changed(scale.fromSlider(place))
	})
	n.field.OnChanged = func(text string) {
		if value, ok := ParseNumber(text); ok {
			changed(value)
		}
	}
	n.field.OnLeft = func() { n.Display(n.value) }
	n.Content = container.NewBorder(nil, nil, Width(labelWidth, widget.NewLabel(label)), Width(fieldWidth, n.field), n.Slider)
	return n
}

// ParseNumber reads a finite number with a decimal point or comma.
func ParseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// Display shows a value without calling back.
func (n *Number) Display(value float64) {
	n.value = value
	if n.scale.fromSlider(n.Slider.Value) != value {
		n.Slider.Display(n.scale.toSlider(min(max(value, n.scale.Low), n.scale.High)))
	}
	if !n.field.Editing() {
		n.field.Display(strconv.FormatFloat(value, 'f', -1, 64))
	}
}

func (s Scale) toSlider(value float64) float64 {
	if s.Logarithmic {
		return math.Log10(value)
	}
	return value
}

func (s Scale) fromSlider(place float64) float64 {
	if s.Logarithmic {
		place = math.Pow(10, place)
	}
	// Through text, so that 0.7 is not 0.7000000000000001.
	value, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round(place/s.Step)*s.Step, 'g', 3, 64), 64)
	return value
}
