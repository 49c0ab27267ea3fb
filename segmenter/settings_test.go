package segmenter

import (
	"reflect"
	"testing"
)

func TestTheDefaultsAreThePapers(t *testing.T) {
	want := Params{Radius: 5, Alpha: 100, Sigma: 1.5, Threshold: 0.7, Balloon: 1, Smoothing: 1, Iterations: 100}
	if got := DefaultParams(); got != want {
		t.Errorf("the defaults are %v", got)
	}
}

func TestEveryFieldHasARowInTheTable(t *testing.T) {
	var all Params
	for _, s := range Settings() {
		all = all.With(s, 1).WithAuto(s, true)
	}
	for field, value := range reflect.ValueOf(all).Fields() {
		if value.IsZero() {
			t.Errorf("no setting reaches %s", field.Name)
		}
	}
}

func TestSettingsAreReadAsTheyAreWritten(t *testing.T) {
	for _, s := range Settings() {
		spec := s.Spec()
		for _, want := range []Params{DefaultParams().With(s, spec.Slider.Low), DefaultParams().With(s, spec.Slider.High), DefaultParams().WithAuto(s, true)} {
			if got, err := DefaultParams().WithText(s, want.Text(s)); err != nil || got != want {
				t.Errorf("%s %s gives %v, %v", s, want.Text(s), got, err)
			}
		}
		for _, bad := range []string{"", "NaN", "1e99", "-1e99", "many"} {
			if _, err := DefaultParams().WithText(s, bad); err == nil {
				t.Errorf("%s takes %q", s, bad)
			}
		}
	}
	for s, bad := range map[Setting]string{Iterations: "2.5", Alpha: "auto"} {
		if _, err := DefaultParams().WithText(s, bad); err == nil {
			t.Errorf("%s takes %q", s, bad)
		}
	}
}
