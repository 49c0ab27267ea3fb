package session

import "testing"

func TestAPathStaysTextInEachShell(t *testing.T) {
	for _, c := range [][3]string{
		{"linux", `/a b/it's $x`, `'/a b/it'\''s $x'`},
		{"windows", `C:\O'Neil & co\a.png`, `"C:\O'Neil & co\a.png"`},
		{"windows", `C:\$(x) O’Neil's.png`, `'C:\$(x) O’’Neil''s.png'`},
	} {
		if got := quotedOn(c[0], c[1]); got != c[2] {
			t.Errorf("on %s: %s, want %s", c[0], got, c[2])
		}
	}
}
