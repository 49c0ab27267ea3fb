// Package crash finds out whether an earlier process died inside a GPU's driver.
//
// A fault leaves a file behind, which a kill or a power cut cannot do. But a driver can also hang, or take the
// whole system down, and that leaves nothing. So while a driver starts there is a marker on the disk,
// and two starts in a row that never ended count as a crash too.
package crash

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A file in the folder is called DRIVER-TRY-RANDOM, with one of these endings. TRY counts the starts in a row that have not ended.
const (
	faulted  = ".crashed"
	starting = ".starting"
	alive    = ".lock" // held by the process that is starting
)

const mostTries = 2

// Crash is an earlier process's end.
type Crash struct {
	Driver string
	When   time.Time
	// Certain is set for a fault. Otherwise the driver was twice starting when its process ended.
	Certain bool
}

// Watch is one process's view of the folder in which one machine's crashes are noted. Goroutines may share it.
// Where the folder cannot be written nothing is noted, and the calls go ahead.
type Watch struct {
	folder string

	guard   sync.Mutex
	working map[string]bool // the drivers that have run a network in this process
	last    *Crash
	tries   int
	earlier []string // the files that last and tries were read from
}

// NewWatch reads what earlier processes have left in a folder.
func NewWatch(folder string) *Watch {
	w := &Watch{folder: folder, working: map[string]bool{}}
	entries, _ := os.ReadDir(folder) // there may be none
	for _, entry := range entries {
		w.read(entry.Name())
	}
	return w
}

func (w *Watch) read(name string) {
	ending := filepath.Ext(name)
	stem, parts := filepath.Join(w.folder, strings.TrimSuffix(name, ending)), strings.Split(name, "-")
	if len(parts) != 3 || ending != faulted && (ending != starting || !hasEnded(stem+alive)) {
		return
	}
	info, err := os.Stat(stem + ending) // after the lock was tried, since the start may have ended well meanwhile
	if err != nil {
		return
	}
	w.earlier = append(w.earlier, stem+ending, stem+alive)
	// The highest, not the sum: all the tasks of a job array may be cancelled at once.
	try, _ := strconv.Atoi(parts[1])
	w.tries = max(w.tries, try)
	if certain := ending == faulted; certain || try >= mostTries && w.last == nil {
		w.last = &Crash{parts[0], info.ModTime(), certain}
	}
}

// hasEnded is false where there are no locks, since a running process must never be taken for a dead one.
func hasEnded(lockPath string) bool {
	lock := flock.New(lockPath, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return free && err == nil
}

// Last is the crash that no success has made up for, or nil.
func (w *Watch) Last() *Crash {
	w.guard.Lock()
	defer w.guard.Unlock()
	return w.last
}

// Call runs call, which enters a driver. The driver's name has no dash.
func (w *Watch) Call(driver string, call func()) {
	w.guard.Lock()
	working, try := w.working[driver], w.tries+1
	w.guard.Unlock()
	if !working {
		defer mark(w.newStem(driver, try))()
	}
	defer arm(w.newStem(driver, 0) + faulted)()
	call()
}

func (w *Watch) newStem(driver string, try int) string {
	return filepath.Join(w.folder, fmt.Sprintf("%s-%d-%s", driver, try, rand.Text()[:12]))
}

// mark takes the lock first, so that no other process sees the marker without it.
func mark(stem string) (unmark func()) {
	_ = os.MkdirAll(filepath.Dir(stem), 0o700)
	lock := flock.New(stem + alive)
	if locked, _ := lock.TryLock(); locked {
		if marker, err := os.Create(stem + starting); err == nil {
			_, _ = marker.Sync(), marker.Close()
		}
	}
	return func() {
		_ = os.Remove(stem + starting)
		_ = lock.Unlock()
		_ = os.Remove(stem + alive)
	}
}

// Works says that a driver has run a network. That makes up for a crash, unless it came after this process began.
func (w *Watch) Works(driver string) {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.working[driver] = true
	w.forget()
}

// Declines says that no driver took a network and none hung, which ends a row of unfinished starts.
func (w *Watch) Declines() {
	w.guard.Lock()
	defer w.guard.Unlock()
	if w.last == nil {
		w.forget()
	}
}

func (w *Watch) forget() {
	for _, path := range w.earlier {
		_ = os.Remove(path) // another process may have been first
	}
	w.last, w.tries, w.earlier = nil, 0, nil
}
