// Package app has the program's version, the user's home folder and settings, and the check-up.
package app

// Version is the program's version; FyneApp.toml repeats it.
const Version = "0.2.0"
