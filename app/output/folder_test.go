package output

import (
	"bytes"
	"compress/gzip"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q", err, want)
	}
}

func writeNames(path string, run Run, names ...string) error {
	return WriteAll(path, run, func(f *Folder) (err error) {
		for _, name := range names {
			err = errors.Join(err, f.Write(name, DataSet, Bytes([]byte(name))))
		}
		return err
	})
}

func visible(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name[0] != '.' && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func TestARerunLeavesItsOwnFilesAndOtherPeoples(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "z.txt"), []byte("theirs"), 0o666))
	for range 20 {
		names := slices.DeleteFunc([]string{"a.txt", "b/c.txt", "b/d/e.txt", "f.txt"}, func(string) bool { return random.IntN(2) == 0 })
		check(t, writeNames(folder, Run{Command: "export"}, names...))
		if got := visible(folder); !slices.Equal(got, append(names, "z.txt")) {
			t.Fatalf("wrote %q, found %q", names, got)
		}
	}
	wantError(t, writeNames(folder, Run{Command: "export"}, "z.txt"), "not made by Sonolens")
}

func TestAnEditedFileIsNeitherReplacedNorRemoved(t *testing.T) {
	folder, run := t.TempDir(), Run{Command: "export"}
	check(t, writeNames(folder, run, "a.txt"))
	check(t, os.WriteFile(filepath.Join(folder, "a.txt"), []byte("an hour's work"), 0o666))
	wantError(t, writeNames(folder, run, "a.txt"), "was edited")
	wantError(t, writeNames(folder, run, "b.txt"), "was edited")
	if content, _ := os.ReadFile(filepath.Join(folder, "a.txt")); string(content) != "an hour's work" {
		t.Errorf("content = %q", content)
	}
}

func TestTwoRunsDoNotShareAFolder(t *testing.T) {
	folder := t.TempDir()
	shard, err := Claim(folder, Run{Command: "evaluate", Shard: true})
	check(t, err)
	other, err := Claim(folder, Run{Command: "evaluate", Shard: true})
	check(t, err)
	wantError(t, writeNames(folder, Run{Command: "evaluate"}, "a.txt"), "another window or command")
	shard.Release()
	other.Release()
	check(t, writeNames(folder, Run{Command: "export", Inputs: []string{"one"}}, "a.txt"))
	wantError(t, writeNames(folder, Run{Command: "sweep"}, "b.txt"), "files of sonolens export")
	wantError(t, writeNames(folder, Run{Command: "export", Inputs: []string{"two"}}, "b.txt"), "another study")
}

func TestAMarkFollowsARenameAndLeavesTheFileReadable(t *testing.T) {
	var picture, packed bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	check(t, gzip.NewWriter(&packed).Close())
	long := strings.Repeat("\x00", 3000)
	for name, content := range map[string]string{
		"a.png": picture.String(), "a.nii.gz": packed.String(), "IM1": long[:128] + "DICM" + long, "a.nrrd": "NRRD0004\n" + long,
		"a.mp4": long, "a.avi": long, "a.onnx": long, "a.pdf": long,
	} {
		path := filepath.Join(t.TempDir(), name)
		for range 2 {
			check(t, File(path, Translation, Bytes([]byte(content))))
		}
		wantError(t, Check(path, Result), "is a translation")
		marked, err := os.ReadFile(path)
		switch name {
		case "a.png":
			_, err = png.Decode(bytes.NewReader(marked))
		case "a.nii.gz":
			_, err = gzip.NewReader(bytes.NewReader(marked))
		}
		check(t, errors.Join(err, os.Rename(path, path+"2")))
		if mark := MarkOf(path + "2"); mark != Translation {
			t.Errorf("%s has the mark %q", name, mark)
		}
	}
}
