package study

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCellsAsPeopleTypeThem(t *testing.T) {
	s := mustOpen(t, layOut(t, map[string]string{
		"José.png": "", "k.png": "",
		"cases.csv": "file,class,split,patient,mm_per_pixel\nJose\u0301.png,Ｃｙｓｔ.,Test.,P1,０．２５\nk.png,cyst,test,N/A,#N/A\ngone.png,cyst,test,p2,1\n",
	}))
	if c := s.Cases[0]; c.Class != "cyst" || c.Split != "test" || c.Group != "p1" || c.MMPerPixel != 0.25 {
		t.Errorf("%+v", c)
	}
	if c := s.Cases[1]; c.Group != "" || c.MMPerPixel != 0 {
		t.Errorf("what is unknown should stay so: %+v", c)
	}
	if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], `"gone.png" on line 4`) {
		t.Errorf("warnings = %q", s.Warnings)
	}
}

func TestAScanInTwoSplitsIsRefused(t *testing.T) {
	err := mustOpen(t, layOut(t, map[string]string{"a.png": "", "cases.csv": "file,split\na.png,train\nA.PNG,test\n"})).CheckSplits()
	if err == nil || !strings.Contains(err.Error(), "line 3, put a.png in both train and test") {
		t.Errorf("error = %v", err)
	}
}

func TestAStudysOwnTableWinsOverTheOneAbove(t *testing.T) {
	root := layOut(t, withTables("all.csv=file,split;a.png,train test.txt=b.png s/a.png s/b.png s/own.csv=file,split;a.png,val"))
	if s := mustOpen(t, filepath.Join(root, "s")); described(s) != "a.png|||val b.png" || s.CheckSplits() != nil || len(s.Warnings) != 1 {
		t.Errorf("%s, with %q", described(s), s.Warnings)
	}
}

func TestMasksFromElsewhere(t *testing.T) {
	s := mustOpen(t, layOut(t, empty("x/twin.png", "y/twin.png", "x/flat.png", "x/copied.png", "x/net_0000.png", "x/absent.png")))
	folder := layOut(t, empty("x/twin.png", "twin.png", "FLAT_pred.png", "x/copied.png", "x/copied_mask.png", "net.nii.gz"))
	found, err := s.MasksIn(folder)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, scan := range slices.Sorted(maps.Keys(found)) {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(scan, s.Root)+" "+strings.TrimPrefix(strings.Join(found[scan], "+"), folder)))
	}
	want := []string{"/x/copied.png /x/copied_mask.png", "/x/flat.png /FLAT_pred.png", "/x/net_0000.png /net.nii.gz", "/x/twin.png /x/twin.png"}
	if !slices.Equal(got, want) {
		t.Errorf("found %q", got)
	}
}
