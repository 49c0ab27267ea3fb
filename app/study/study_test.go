package study

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/assets/sharedtest"
)

// layOut makes files with the given contents and returns their folder. Listing reads no pixels, so pictures may be empty.
func layOut(tb testing.TB, files map[string]string) string {
	tb.Helper()
	root := filepath.Join(tb.TempDir(), "étude")
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return root
}

func empty(names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		files[name] = ""
	}
	return files
}

func mustOpen(tb testing.TB, paths ...string) *Study {
	tb.Helper()
	s, err := Open(paths...)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestMasksAreFoundAndNotListedAsScans(t *testing.T) {
	s := mustOpen(t, layOut(t, empty(
		"benign/a (10).png", "benign/a (2).PNG", "benign/a (2)_mask.png", "benign/A (2)_MASK_1.jpg", "benign/lost_mask.png",
		"left_tumor.png", "case.png", "case_tumor.png", "case_other1.png", "._case.png", "notes.txt",
		"test/images/x.png", "test/labels/x.png", AnnotationFolder+"/case.png/me.png",
	)))
	var got []string
	for _, c := range s.Cases {
		got = append(got, fmt.Sprintf("%s %d %s/%s", c.Name, len(c.MaskPaths), c.Class, c.Split))
	}
	want := []string{"benign/a (2).PNG 2 benign/", "benign/a (10).png 0 benign/", "case.png 2 /", "left_tumor.png 0 /", "test/images/x.png 1 /test"}
	if !slices.Equal(got, want) {
		t.Errorf("cases = %q\nwant %q", got, want)
	}
	if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "lost_mask.png") {
		t.Errorf("warnings = %q", s.Warnings)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, table := range map[string]string{
		"plain":        "file,class,split,mm_per_pixel\nsub/a.png,cyst,val,0.25\n",
		"excel":        "\ufeffFile;Class;Split;mm per pixel\r\nsub\\A.PNG;Cyst;Validation;0,25\r\n;;;\r\n",
		"title":        "Our cases, 2nd reading\n\nFILE\tCLASS\tSPLIT\tCM_PER_PIXEL\na\tcyst\tval\t0.025\n",
		"padded, mac":  "file , class , split , mm_per_pixel\r \"a.png\", cyst , val , 0.25\r",
		"other orders": "split,notes,mm_per_pixel,class,image\nval,\"two\nlines\",0.25,cyst,./sub/a.png",
	} {
		c := mustOpen(t, layOut(t, map[string]string{"sub/a.png": "", "cases.csv": table})).Cases[0]
		if c.Class != "cyst" || c.Split != "val" || c.MMPerPixel != 0.25 {
			t.Errorf("%s: %+v", name, c)
		}
	}
}

func TestAmbiguousRowIsNamed(t *testing.T) {
	_, err := Open(layOut(t, map[string]string{"x/a.png": "", "y/a.png": "", "cases.csv": "file,split\na.png,test\n"}))
	if err == nil || !strings.Contains(err.Error(), `line 2: "a.png" could be x/a.png or y/a.png`) {
		t.Errorf("error = %v", err)
	}
}

func TestOutputStemsNeverCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "A", "a.png", "a.jpg", "a.png-2", "b"}
	for range 30 {
		var names []string
		for range 6 {
			names = append(names, pieces[random.IntN(len(pieces))]+[]string{".png", ".jpg", ".PNG"}[random.IntN(3)])
		}
		seen := map[string]bool{}
		for _, stem := range mustOpen(t, layOut(t, empty(names...))).OutputStems() {
			if seen[strings.ToLower(stem)] {
				t.Fatalf("%q is used twice for %q", stem, names)
			}
			seen[strings.ToLower(stem)] = true
		}
	}
}

func TestOneClassOfBUSIKeepsItsSplit(t *testing.T) {
	counts := map[string]int{}
	for _, c := range mustOpen(t, sharedtest.Path(t, "busi/malignant")).Cases {
		if c.Class != "malignant" || len(c.MaskPaths) == 0 || c.Group == "" {
			t.Fatalf("%+v", c)
		}
		counts[c.Split]++
	}
	if counts["train"] != 144 || counts["val"] != 15 || counts["test"] != 26 {
		t.Errorf("splits = %v", counts)
	}
}

func BenchmarkOpenTenThousandFiles(b *testing.B) {
	files := map[string]string{}
	for i := range 10000 {
		files[fmt.Sprintf("IM%05d", i)] = strings.Repeat("\x00", 128) + "DICM" + strings.Repeat("\x00", 900)
	}
	root := layOut(b, files)
	for b.Loop() {
		if count := len(mustOpen(b, root).Cases); count != len(files) {
			b.Fatalf("%d cases", count)
		}
	}
}
