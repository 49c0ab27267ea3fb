package output

import "testing"

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "e": "e", "a.png": "a.png", "1.png": "1.png", "12": "12", "0": "0", "123456789012": "'123456789012", "00012": "'00012", "1/2": "'1/2",
		"-a.png": "'-a.png", "\t@x": "'\t@x", "+1.png": "'+1.png", "=A1": "'=A1",
	} {
		if got := Cell(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
