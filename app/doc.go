// Package app is what the window and the command line both call: the open
// session, and the steps from a file to a translation or an outline.
package app

// Version is the program's version; FyneApp.toml repeats it.
const Version = "0.1.0"
