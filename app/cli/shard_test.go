package cli

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/output"
	"sonolens/inference/onnxtest"
)

// allShards runs a command's shards at the same time.
func allShards(t *testing.T, command string, count int) {
	t.Helper()
	var shards sync.WaitGroup
	for index := 1; index <= count; index++ {
		shards.Go(func() {
			if status, _, message := line(fmt.Sprintf("%s --shard %d/%d", command, index, count)); status != 0 {
				t.Errorf("shard %d of %s: %s", index, command, message)
			}
		})
	}
	shards.Wait()
}

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	negative := " --model " + onnxtest.Negative(t)
	for _, command := range []string{"translate s -o out --keep-text" + negative, "translate s -o out --keep-text --dicom" + negative, "trust s -o out" + negative} {
		inFolder(t, threePairs+"s/a.jpg s/more/a.png s/broken.png=text")
		apptest.Cine(t, "s/cine.dcm", 3)
		status, printed, said := line(command + " --json")
		whole := contents(t, "out")
		if status != 1 || !strings.Contains(said, "broken.png") || len(whole) < 6 {
			t.Fatalf("%s exited with %d, wrote %d files and said %s", command, status, len(whole), said)
		}
		list := contents(t, "out/.sonolens")
		apptest.Check(t, os.RemoveAll("out"))

		allShards(t, command, 9) // more than there are cases
		if mergeStatus, mergePrinted, mergeSaid := line(command + " --json --merge"); mergeStatus != status || mergePrinted != printed || mergeSaid != said {
			t.Errorf("%s gave\n%s%s\nand its shards, with status %d,\n%s%s", command, printed, said, mergeStatus, mergePrinted, mergeSaid)
		}
		apptest.Check(t, os.Remove("s/broken.png"))
		succeeds(t, command+" --merge")
		joined := contents(t, "out")
		if !slices.Equal(slices.Sorted(maps.Keys(joined)), slices.Sorted(maps.Keys(whole))) {
			t.Errorf("the shards of %s wrote %v", command, slices.Sorted(maps.Keys(joined)))
		}
		same := maps.Equal(joined, whole) && maps.Equal(contents(t, "out/.sonolens"), list)
		if !same && !strings.Contains(command, "--dicom") { // each DICOM file has new UIDs
			t.Errorf("the shards of %s wrote other bytes", command)
		}
	}
}

func TestAMergeTakesOnlyWhatIsCurrent(t *testing.T) {
	inFolder(t, threePairs+"s/d.png")
	command := "translate s -o out --keep-text --model " + onnxtest.Negative(t)
	refused(t, "4 of 4 cases", command+" --merge")
	succeeds(t, command)
	apptest.Check(t, os.Remove("s/d.png"))
	succeeds(t, command+" --shard 2/3")
	refused(t, "run the missing shards (1,3 of 3)", command+" --merge")
	allShards(t, command, 3)
	refused(t, "3 of 3 cases", command+" --merge --area 1,1,50,50")
	apptest.Check(t, os.Remove("out/a.png"))
	refused(t, "(1 of 3)", command+" --merge")
	apptest.WritePNG(t, "s/c.png", smallScan(77))
	refused(t, "(1,3 of 3)", command+" --merge")
	allShards(t, command, 3)
	succeeds(t, command+" --merge")
	wantFiles(t, "out/[^.]*", "out/a.png out/b.png out/c.png")
	refused(t, "without -o", "trust s --shard 1/2")
}

func TestAShardKeepsOutOfAFolderThatIsBeingWritten(t *testing.T) {
	inFolder(t, threePairs)
	folder, err := output.Claim("out", output.Run{Command: "translate"})
	apptest.Check(t, err)
	defer folder.Release()
	refused(t, "another window or command", "translate s -o out --shard 1/2 --model "+onnxtest.Negative(t))
}

func TestShardsPrelabelAsOneRunDoes(t *testing.T) {
	model := onnxtest.New(1, 1, onnxtest.Free, onnxtest.Free).Tones().Save(t)
	outcome := func(run func(command string) map[string]any) []any {
		inNewStudy(t)
		for _, name := range []string{"s/c", "s/d", "s/e"} {
			writeTones(t, name, false)
		}
		succeeds(t, "model add --name tones --labels background,dark,5=bright "+model)
		succeeds(t, "labels s --id 1 --name node")
		result := run("prelabel s --model tones --annotator ann")
		succeeds(t, "export s -o masks --format png --annotator ann --include-unaccepted")
		return []any{result, succeeds(t, "labels s"), contents(t, "masks"), slices.Sorted(maps.Keys(contents(t, "s")))}
	}
	whole := outcome(func(command string) map[string]any { return succeeds(t, command) })
	joined := outcome(func(command string) map[string]any {
		succeeds(t, command+" --shard 2/3")
		refused(t, "(1,3 of 3)", command+" --merge")
		apptest.Check(t, os.RemoveAll("s/annotations.sonolens/b.png")) // its shard must notice
		allShards(t, command, 3)
		return succeeds(t, command+" --merge")
	})
	if whole[0].(map[string]any)["labelled"] != 4.0 || !reflect.DeepEqual(whole, joined) {
		t.Errorf("one run gave\n%q\nand the shards\n%q", whole, joined)
	}

	store, err := annotation.OpenStore("Ann")
	apptest.Check(t, err)
	release, err := store.Lock(output.Resolved("s"))
	apptest.Check(t, err)
	defer release()
	refused(t, "another window or command", "prelabel s --model tones --annotator ann --shard 1/3")
}
