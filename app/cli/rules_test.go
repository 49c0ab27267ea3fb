package cli

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/exchange"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference/onnxtest"
	"sonolens/segmenter/mask"
)

// The tests here hold each rule across the commands: no command destroys, leaks or mis-scores.

var smallSize = image.Pt(96, 80)

// lesionAt is the lesion of the nth small scan.
func lesionAt(n int) *mask.Mask {
	m := mask.New(smallSize.X, smallSize.Y)
	m.Disk(mask.Centre(image.Pt(48, 40)), float64(10+n%12), true)
	return m
}

func smallScan(n int) *image.Gray {
	gray, lesion, random := image.NewGray(image.Rectangle{Max: smallSize}), lesionAt(n), rand.New(rand.NewPCG(uint64(n), 1))
	for i := range gray.Pix {
		if gray.Pix[i] = uint8(110 + random.IntN(40)); lesion.At(i%smallSize.X, i/smallSize.X) {
			gray.Pix[i] -= 90
		}
	}
	return gray
}

// inFolder moves the test into a folder of its own with some files: "a.png" is a scan,
// "a.png+a_mask.png" one with its mask, and "t.csv=a;b" a text of two lines. ~ is a space.
func inFolder(t *testing.T, files string) {
	t.Helper()
	t.Setenv(app.HomeVariable, t.TempDir())
	t.Chdir(t.TempDir())
	for n, file := range strings.Fields(files) {
		file = strings.ReplaceAll(file, "~", " ")
		if name, text, isText := strings.Cut(file, "="); isText {
			apptest.Check(t, output.Write(name, output.Bytes([]byte(strings.ReplaceAll(text, ";", "\n")))))
			continue
		}
		name, maskName, hasMask := strings.Cut(file, "+")
		if apptest.WritePNG(t, name, smallScan(n)); hasMask {
			apptest.WritePNG(t, maskName, lesionAt(n).Gray())
		}
	}
}

// line runs a command line, and returns its status and all that it printed.
func line(command string) (status int, stdout, stderr string) {
	var out, messages bytes.Buffer
	status = Run(strings.Fields(command), &out, &messages)
	return status, out.String(), messages.String()
}

func succeeds(t *testing.T, command string) map[string]any {
	t.Helper()
	return runJSON(t, strings.Fields(command)...)
}

func refused(t *testing.T, want, command string) {
	t.Helper()
	if status, _, message := line(command); status == 0 || !strings.Contains(message, want) {
		t.Errorf("%s exited with %d and %q, want %q", command, status, message, want)
	}
}

// contents has the files below a folder that are not hidden, by name.
func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	apptest.Check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(filepath.Join(folder, name)); err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func wantFiles(t *testing.T, pattern, want string) {
	t.Helper()
	if names, _ := filepath.Glob(pattern); filepath.ToSlash(strings.Join(names, " ")) != want {
		t.Errorf("%s is %q, want %s", pattern, names, want)
	}
}

const (
	threePairs = "s/a.png+s/a_mask.png s/b.png+s/b_mask.png s/c.png+s/c_mask.png "
	contour    = " --seed 48,40 --method gac --iterations 5"
	scoring    = " --method scan --size 32 --iterations 5 --no-gallery"
	trainOnce  = " --steps 1 --size 64 --batch 1 --threads 1"
)

func TestNoCommandReplacesAFileThatIsNotItsOwn(t *testing.T) {
	inFolder(t, threePairs+"other/a.png+other/a_mask.png other/a.dcm=x other/a_unreliable.png other/scores.csv=x other/sweep.csv=x other/m.onnx=x other/v.mp4=x other/simulated~1~benign.png")
	before, model := contents(t, "."), " --model "+onnxtest.Negative(t)
	for _, command := range []string{
		"export s --format labelme -o other", "export s --format png -o other", "export s --format dicom-seg -o other",
		"segment s/a.png -o s/b.png" + contour, "segment s/a.png -o other/a_mask.png" + contour, "segment s/a.png -o m.png --edge-map s/c.png" + contour,
		"convert s/a.png s/a_mask.png", "prepare s/a.png -o other/a.png", "render s/a.png --compare scan -o s/b.png", "render s/a.png --compare scan -o other/v.mp4",
		"translate s -o other" + model, "translate s --dicom -o other" + model, "trust s -o other" + model,
		"evaluate s -o other" + scoring, "sweep s -o other --method scan --vary alpha=1,2 --iterations 2", "synth scan --count 1 --width 64 --height 64 -o other",
		"model optimize tissue --calibrate s -o other/m.onnx",
	} {
		refused(t, "not made by Sonolens", command)
		after := contents(t, ".")
		for name, content := range before {
			if after[name] != content {
				t.Fatalf("%s changed %s", command, name)
			}
		}
		for name := range after {
			if _, was := before[name]; !was {
				apptest.Check(t, os.Remove(name))
			}
		}
	}
}

func TestCommandsRunAgainAndTheirOutputsAreNoCases(t *testing.T) {
	inFolder(t, threePairs+"s/bare.png")
	model := " --model " + onnxtest.Negative(t)
	for _, command := range []string{
		"translate s -o s/out" + model, "translate s --dicom -o s/dicom" + model, "trust s -o s/trust" + model, "evaluate s -o s/scores" + scoring,
		"segment s/bare.png -o s/bare_mask.png --edge-map s/edges.png" + contour, "convert s/a.png s/copy.png", "prepare s/a.png -o s/seen.png",
		"render s/a.png --compare scan -o s/view.png", "export s --format coco -o s/coco", "export s --format nnunet -o s/nnunet",
	} {
		succeeds(t, command)
		succeeds(t, command)
		if found := succeeds(t, "study s"); found["scans"] != 4.0 || found["pairs"] != 3.0 {
			t.Fatalf("after %s the study is %v", command, found)
		}
	}
	for folder, want := range map[string]float64{"s/coco": 3, "s/nnunet": 3, "s/out": 4} {
		if found := succeeds(t, "study "+folder); found["scans"] != want {
			t.Errorf("%s opens as %v", folder, found)
		}
	}
	refused(t, "files of sonolens translate", "evaluate s -o s/out"+scoring)
}

func TestAMethodIsNeverScoredAgainstItself(t *testing.T) {
	inFolder(t, "bare/a.png s/a.png+s/masks/a.png")
	succeeds(t, "segment bare/a.png -o bare/a_mask.png"+contour)
	refused(t, "no reference", "evaluate bare -o o"+scoring)
	refused(t, "against itself", "evaluate s --masks s/masks -o o")
	succeeds(t, "import bare bare/a_mask.png --format png --annotator ann")
	succeeds(t, "review bare --state done --annotator ann")
	refused(t, "against themselves", "evaluate bare --reference ann --annotator ann -o o")
}

func TestARerunLeavesNothingStaleAndKeepsWhatWasEdited(t *testing.T) {
	inFolder(t, threePairs)
	translate := "translate s -o o --model " + onnxtest.Negative(t)
	for range 2 {
		succeeds(t, translate)
		succeeds(t, "export s --format labelme -o e")
		_, _ = os.Remove("s/c.png"), os.Remove("s/c_mask.png")
	}
	wantFiles(t, "o/*.png", "o/a.png o/b.png")
	wantFiles(t, "e/?.*", "e/a.json e/a.png e/b.json e/b.png")
	apptest.Check(t, os.WriteFile("e/a.json", []byte("corrected"), 0o666))
	if refused(t, "was edited", "export s --format labelme -o e"); contents(t, "e")["a.json"] != "corrected" {
		t.Error("the correction is lost")
	}
}

func TestACinesFramesAndAStillGetTheirOwnFiles(t *testing.T) {
	inFolder(t, "s/v_0001.png")
	apptest.Cine(t, "s/v.dcm", 2)
	succeeds(t, "translate s -o o --model "+onnxtest.Negative(t))
	wantFiles(t, "o/*.png", "o/v_0000.png o/v_0001.png o/v_0001.png.png")
}

func TestReviewKeepsTheNotesThatItReplaces(t *testing.T) {
	inFolder(t, threePairs)
	succeeds(t, "review s/a.png --note first")
	succeeds(t, "review s --note second")
	if c := firstIn(succeeds(t, "review s"), "cases"); fmt.Sprint(c["note"], c["earlier_notes"]) != "second[first]" {
		t.Errorf("the case is %v", c)
	}
}

func TestMaskAndHiddenTextFollowARename(t *testing.T) {
	inFolder(t, "s/a.png+m.png s/b.png s/c.png")
	succeeds(t, "edit s/a.png --add m.png")
	succeeds(t, "prepare s/a.png --fill 2,2,10,10")
	apptest.Check(t, errors.Join(os.Rename("s/a.png", "s/x.png"), os.Rename("s/c.png", "s/a.png")))
	if a, x := succeeds(t, "prepare s/a.png")["filled_pixels"], succeeds(t, "prepare s/x.png")["filled_pixels"]; a != 0.0 || x != 100.0 {
		t.Errorf("hidden pixels: %v in a, %v in x", a, x)
	}
	succeeds(t, "export s --format png -o e")
	wantFiles(t, "e/*.png", "e/x_mask.png")
	apptest.WritePNG(t, "s/x.png", smallScan(7))
	refused(t, "x.png had text hidden before it was changed or replaced", "export s --format coco -o e2")
}

func TestAMaskOfTwoScansIsOfNeither(t *testing.T) {
	inFolder(t, "s/a.png+s/a_mask.png s/a.jpg")
	refused(t, "ambiguous", "evaluate s -o o"+scoring)
}

func TestTablesAreReadOrRefused(t *testing.T) {
	inFolder(t, threePairs+"s/cases.csv=image_path,split;a.png,train;b.png,test;c.png,train")
	if result := succeeds(t, "evaluate s -o o"+scoring); result["scored"] != 1.0 {
		t.Errorf("scored %v", result["scored"])
	}
	for table, want := range map[string]string{"file,split\na.png,test": "in both train and test", "file,notes,split\nb.png,\"2 cm,test\nc.png,y,train": "quotation mark"} {
		apptest.Check(t, os.WriteFile("s/old.csv", []byte(table), 0o666))
		mustFail(t, want, strings.Fields("evaluate s -o o"+scoring)...)
		succeeds(t, "review s")
	}
}

func TestEveryCommandThatLearnsOrScoresRefusesALeak(t *testing.T) {
	inFolder(t, threePairs+"s/meta.csv=file,patient,split;a,p1,train;b,p1,test;c,p2,train t/a.png+t/a_mask.png u/test/a.png u/train/b.png+u/train/b_mask.png")
	for _, command := range []string{
		"train unet s", "train cyclegan s --target t", "train cut t --target s", "train unet t s", "synth tissue t --masks s", "augment-study s t",
		"evaluate s", "evaluate s --split all", "sweep s --tune", "repeatability s", "trust s", "export s --format nnunet",
	} {
		refused(t, "patient p1 is in two splits", command+" -o o")
	}
	refused(t, "patient p1 is in two splits", "model optimize tissue --calibrate s -o o.onnx")
	apptest.Check(t, os.WriteFile("u/test/a.png", []byte(contents(t, "t")["a.png"]), 0o666))
	refused(t, "the same picture is in two splits", "train unet t u -o o")
	wantFiles(t, "o*", "")
}

func TestTrainingKeepsPatientFoldersTogetherAndTheTestSetOut(t *testing.T) {
	files := `n/imagesTr/a_0000.png+n/labelsTr/a.png n/imagesTr/b_0000.png+n/labelsTr/b.png n/imagesTr/c_0000.png+n/labelsTr/c.png
		n/imagesTs/d_0000.png+n/labelsTs/d.png n/dataset.json={"labels":{"background":0,"cavity":1}}`
	for i := range 18 {
		files += fmt.Sprintf(" p/patient%04d/patient%04[1]d_%d.png+p/patient%04[1]d/patient%04[1]d_%d_gt.png", i/3+1, i)
	}
	inFolder(t, files)
	if scans, label := succeeds(t, "train unet n -o run"+trainOnce)["scans"], firstIn(succeeds(t, "labels n"), "labels"); scans != 3.0 || label["name"] != "cavity" {
		t.Errorf("learned from %v scans, with the label %v", scans, label)
	}
	succeeds(t, "train unet p --hold-out -o p/run"+trainOnce)
	apptest.Check(t, os.Link("p/run/split.csv", "p/split.csv"))
	found := succeeds(t, "study p")
	if text := contents(t, "p")["split.csv"]; found["patients"] != 6.0 || len(found["splits"].([]any)) < 2 || len(found["classes"].([]any)) != 0 || strings.Contains(text, "patient0001") {
		t.Errorf("the split is %s, and reads as %v", text, found["splits"])
	}
}

func TestPublicLayoutsAreScoredAsTheyCome(t *testing.T) {
	for _, files := range []string{
		"Images/bus_1-l.png+Masks/mask_1-l.png Images/bus_2-l.png+Masks/mask_2-l.png",
		"images/train/a.png+annotations/train/a.png images/test/b.png+annotations/test/b.png",
		"trainval-image/0.png+trainval-mask/0.png test-image/0.png+test-mask/0.png",
		"1_HC.png+1_HC_Annotation.png 2_HC.png+2_HC_Annotation.png",
		"a/x1.png+b/y1.png a/x2.png+b/y2.png data.csv=image,mask;a/x1.png,b/y1.png;a/x2.png,b/y2.png",
	} {
		inFolder(t, files)
		if result := succeeds(t, "evaluate . --split all -o o"+scoring); result["cases"] != 2.0 || result["scored"] != 2.0 {
			t.Errorf("%s: %v of %v scored", files, result["scored"], result["cases"])
		}
	}
}

// putMask stores the mask of a frame as an automatic step does.
func putMask(t *testing.T, path, annotator string, frameIndex int, origin annotation.Origin) {
	t.Helper()
	s, err := study.Open(path)
	apptest.Check(t, err)
	store, err := annotation.OpenStore(annotator)
	apptest.Check(t, err)
	library := edit.NewLibrary(s, store, nil)
	apptest.Check(t, errors.Join(pipeline.VisitCase(library, s.Cases[0], func(source *pipeline.Source, doc *edit.Document) error {
		return doc.SetLayers(annotation.Layers{1: lesionAt(0).Place(source.Size, image.Point{})}, origin, annotation.Event{Frame: frameIndex})
	}), library.Close()))
}

func TestOnlyAcceptedMasksAreTruth(t *testing.T) {
	inFolder(t, "s/a.png s/b.png")
	apptest.Check(t, app.UpdateSettings(func(s *app.Settings) { s.Annotator = "ann" }))
	apptest.Cine(t, "s/cine.dcm", 3)
	for _, annotator := range []string{"ann", "bob"} {
		putMask(t, "s/a.png", annotator, 0, annotation.ModelLabelled)
		putMask(t, "s/b.png", annotator, 0, annotation.ModelLabelled)
		putMask(t, "s/cine.dcm", annotator, 1, annotation.ByHand)
		succeeds(t, "review s/a.png s/cine.dcm --state done --annotator "+annotator)
		putMask(t, "s/cine.dcm", annotator, 2, annotation.Carried)
	}
	count := func(result map[string]any, key string) any {
		if list, isList := result[key].([]any); isList {
			return float64(len(list))
		}
		return result[key]
	}
	for n, c := range []struct {
		command, key  string
		accepted, all float64
	}{
		{"export s --format png -o OUT", "frames", 2, 4}, {"train unet s -o OUT" + trainOnce, "scans", 2, 4},
		{"agreement s", "agreements", 2, 4}, {"evaluate s -o OUT" + scoring, "scored", 1, 3},
	} {
		command := strings.ReplaceAll(c.command, "OUT", fmt.Sprint("o", n))
		accepted, all := count(succeeds(t, command), c.key), count(succeeds(t, strings.ReplaceAll(c.command, "OUT", fmt.Sprint("all", n))+" --include-unaccepted"), c.key)
		if _, stdout, stderr := line(command); accepted != c.accepted || all != c.all || !strings.Contains(stdout+stderr, "were left out") {
			t.Errorf("%s takes %v and on request %v, and says %q", command, accepted, all, stderr)
		}
	}
	succeeds(t, "review s/cine.dcm --state done")
	succeeds(t, "evaluate s --reference ann --annotator bob -o readers")
	if cases := contents(t, "readers")["cases.jsonl"]; !strings.Contains(cases, `"frame":1,"reference_origin":"hand"`) || strings.Count(cases, `"dice":1,`) < 2 {
		t.Errorf("one reader against another: %s", cases)
	}
	refused(t, "a consensus is a reader of its own", "agreement s --consensus --annotator bob")
	for range 2 {
		if pairs := count(succeeds(t, "agreement s --consensus"), "agreements"); pairs != 2.0 {
			t.Errorf("%v pairs: the consensus has a vote", pairs)
		}
	}
	if scored := succeeds(t, "evaluate s --reference consensus -o o"+scoring)["scored"]; scored != 2.0 {
		t.Errorf("%v cases scored against the consensus", scored)
	}
}

// writePatientsDICOM writes a scan whose header has a patient.
func writePatientsDICOM(t *testing.T, path, name, id string, n int) {
	t.Helper()
	content := append(make([]byte, 128), "DICM"...)
	add := func(group, element uint16, vr, value string) {
		value += strings.Repeat("\x00", len(value)%2)
		content = append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(content, group), element), vr...)
		if vr == "OB" {
			content = append(binary.LittleEndian.AppendUint32(append(content, 0, 0), uint32(len(value))), value...)
		} else {
			content = append(binary.LittleEndian.AppendUint16(content, uint16(len(value))), value...)
		}
	}
	add(0x02, 0x10, "UI", "1.2.840.10008.1.2.1")
	add(0x08, 0x05, "CS", "ISO_IR 100")
	add(0x10, 0x10, "PN", name)
	add(0x10, 0x20, "LO", id)
	add(0x28, 0x02, "US", "\x01")
	add(0x28, 0x04, "CS", "MONOCHROME2")
	for _, field := range [][2]int{{0x10, smallSize.Y}, {0x11, smallSize.X}, {0x100, 8}, {0x101, 8}, {0x102, 7}} {
		add(0x28, uint16(field[0]), "US", string([]byte{byte(field[1])}))
	}
	add(0x7fe0, 0x10, "OB", string(smallScan(n).Pix))
	apptest.Check(t, output.Write(path, output.Bytes(content)))
}

func TestHeadersGivePatients(t *testing.T) {
	inFolder(t, "")
	for id, want := range map[string]int{"7788991": 1, "Anonymous": 0} {
		writePatientsDICOM(t, "s/train/a.dcm", "", id, 0)
		writePatientsDICOM(t, "s/test/b.dcm", "", id, 1)
		if status, stdout, _ := line("study s"); status != want || strings.Contains(stdout, "7788991") {
			t.Errorf("with the ID %s it exits with %d: %s", id, status, stdout)
		}
	}
}

func TestAPatientsNameIsInNoOutputAndRoundTripsStillWork(t *testing.T) {
	const folder = "s/ZORBLAT Quenna 7788991/"
	inFolder(t, strings.ReplaceAll(folder+"s1.png+"+folder+"s1_mask.png", " ", "~")+" s/quenna_2.png+s/quenna_2_mask.png s/zorblat_bad.png= s/Zorblat.pdf=")
	writePatientsDICOM(t, folder+"s0.dcm", "ZORBL\xc4T^Quenna", "7788991", 5)
	apptest.WritePNG(t, folder+"s0_mask.png", lesionAt(5).Gray())
	line("review s --note Mrs_Zorblat")
	model, telling := " --model "+onnxtest.Negative(t), regexp.MustCompile(`(?i)zorbl|quenna|7788991`)
	commands := []string{
		"evaluate s -o OUT" + model, "sweep s --method scan --vary alpha=1,2 --iterations 2 -o OUT", "repeatability s -o OUT" + scoring, "evaluate s --shard 1/2 -o OUT" + scoring,
		"translate s --shard 1/1 -o OUT" + model, "trust s --shard 1/1 -o OUT" + model,
		"translate s -o OUT" + model, "translate s --dicom -o OUT" + model, "trust s -o OUT" + model, "study s", "review s",
	}
	for _, format := range exchange.Formats() {
		if format != exchange.AttachedSEG { // which is to name the patient
			commands = append(commands, fmt.Sprint("export s -o OUT --format ", format))
		}
	}
	for n, command := range commands {
		out := fmt.Sprint("o", n)
		_, stdout, stderr := line(strings.ReplaceAll(command, "OUT", out) + " --json")
		files := map[string]string{"stdout": stdout}
		if strings.Contains(command, "OUT") && stdout != "" {
			maps.Copy(files, contents(t, out))
		}
		for name, content := range files {
			if leak := telling.FindString(name + content); leak != "" || stdout == "" {
				t.Errorf("%s: %s holds %q; it said %s", command, name, leak, stderr)
			}
		}
		if _, format, isExport := strings.Cut(command, "--format "); isExport {
			if cases := succeeds(t, fmt.Sprintf("import s %s --format %s --annotator %[1]s", out, format))["cases"]; cases != 3.0 {
				t.Errorf("%v cases came back as %s", cases, format)
			}
		}
	}
	apptest.Check(t, os.Remove("s/zorblat_bad.png"))
	succeeds(t, "export s --format png -o masks")
	succeeds(t, "evaluate s --masks masks -o scores")
	if cases := contents(t, "scores")["cases.jsonl"]; strings.Count(cases, `"dice":1,`) != 3 {
		t.Errorf("the exported masks score %s", cases)
	}
	succeeds(t, "export s --format png -o masks --real-names")
	wantFiles(t, "masks/*/s0*", "masks/ZORBLAT Quenna 7788991/s0_mask.png")
}
