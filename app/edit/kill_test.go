package edit

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"sonolens/app/annotation"
)

func fingerprint(record *annotation.Record) string {
	sum := crc32.NewIEEE()
	for index := range 3 {
		_, _ = sum.Write(record.Frames[index].Layers.Map(testSize).Pix)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// editUntilKilled prints each state before it exists, and says when all before are saved. It is nearly always writing.
func editUntilKilled(t *testing.T, folder string, seed uint64) {
	library, random := testLibrary(t, folder, "me", nil), rand.New(rand.NewPCG(seed, 0))
	for {
		for range 1 + random.IntN(3) {
			index := random.IntN(len(library.Study.Cases))
			doc := library.Open(library.Study.Cases[index], testSize)
			layers, event := scribble(doc.Record(), random)
			next := doc.Record().Clone()
			next.Frames[event.Frame] = annotation.Frame{Layers: layers}
			fmt.Println(index, fingerprint(next))
			if err := doc.SetLayers(layers, annotation.ByHand, event); err != nil {
				t.Fatal(err)
			}
		}
		if err := library.Flush(); err != nil {
			t.Fatal(err)
		}
		fmt.Println(-1, "saved")
	}
}

func TestKillsLoseNothingThatWasReportedSaved(t *testing.T) {
	if folder := os.Getenv("SONOLENS_TEST_FOLDER"); folder != "" {
		seed, _ := strconv.ParseUint(os.Getenv("SONOLENS_TEST_SEED"), 10, 64)
		editUntilKilled(t, folder, seed)
	}
	kills := 200
	if testing.Short() {
		kills = 10
	}
	folder, random := t.TempDir(), rand.New(rand.NewPCG(9, 9))
	blank := fingerprint(&annotation.Record{})
	// For each case, the last state reported saved and all that came after it.
	allowed := [][]string{{blank}, {blank}, {blank}}
	saves := 0
	for kill := range kills {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "SONOLENS_TEST_FOLDER="+folder, fmt.Sprint("SONOLENS_TEST_SEED=", kill))
		output, err := child.StdoutPipe()
		if err == nil {
			err = child.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		savesBeforeKill, delay := kill%3, time.Duration(random.IntN(12000))*time.Microsecond
		for lines := bufio.NewScanner(output); lines.Scan(); {
			var index int
			var state string
			if _, err := fmt.Sscan(lines.Text(), &index, &state); err != nil {
				t.Fatalf("kill %d: the editor said %q", kill, lines.Text())
			}
			if savesBeforeKill == 0 {
				savesBeforeKill--
				time.AfterFunc(delay, func() { _ = child.Process.Kill() })
			}
			if index >= 0 {
				allowed[index] = append(allowed[index], state)
				continue
			}
			saves, savesBeforeKill = saves+1, savesBeforeKill-1
			for i := range allowed {
				allowed[i] = allowed[i][len(allowed[i])-1:]
			}
		}
		_ = child.Wait() // it was killed

		library := testLibrary(t, folder, "me", nil)
		for i, c := range library.Study.Cases {
			doc := library.Open(c, testSize)
			found := fingerprint(doc.Record())
			if doc.Problem != nil || doc.ReadOnly() != nil || !slices.Contains(allowed[i], found) {
				t.Fatalf("after kill %d, %s is %s and not one of %v: %v, %v", kill, c.Name, found, allowed[i], doc.Problem, doc.ReadOnly())
			}
			allowed[i] = []string{found}
		}
		if err := library.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if saves < kills/2 {
		t.Errorf("only %d saves were reported in %d runs", saves, kills)
	}
}
