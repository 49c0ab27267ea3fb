// Package startup keeps the libraries' initialisation, and short commands, quiet and quick.
//
// Go initialises packages in the order of their paths, each as soon as its imports
// are ready. This one needs little, so it comes before any that needs text/template,
// as Fyne's translations do.
package startup

import (
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is the memory at which the collector starts. At Go's 4 MB, which the
// libraries' tables alone exceed, it takes a third of a short command's time.
const firstCollection = 96 << 20

func init() {
	log.SetOutput(io.Discard) // Fyne logs wherever the locale is C, as it is on most servers
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		putOffCollecting()
	}
}

func putOffCollecting() {
	const off = -1
	percent, limit := debug.SetGCPercent(off), debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new(*int), func(struct{}) {
		if chosen := debug.SetGCPercent(percent); chosen != off {
			debug.SetGCPercent(chosen) // the program has set its own since
		}
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// End lets the log through again.
func End() { log.SetOutput(os.Stderr) }
