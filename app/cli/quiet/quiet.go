// Package quiet keeps libraries from logging while they initialise. Fyne does so, for
// every subcommand, wherever the locale is C, as it is on most servers.
//
// Go initialises packages in the order of their paths, each as soon as its imports
// are ready. This one needs only log, so it comes before any that needs text/template,
// as Fyne's translations do.
package quiet

import (
	"io"
	"log"
	"os"
)

func init() { log.SetOutput(io.Discard) }

// End lets the log through again.
func End() { log.SetOutput(os.Stderr) }
