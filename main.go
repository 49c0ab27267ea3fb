// Sonolens translates, outlines and measures ultrasound scans.
package main

import (
	"os"

	"sonolens/app/cli"
	"sonolens/app/cli/startup"
)

func main() {
	startup.End()
	os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
}
