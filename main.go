// Sonolens translates, outlines and measures ultrasound scans.
package main

import (
	"os"

	"sonolens/app/cli"
	"sonolens/app/cli/quiet"
)

func main() {
	quiet.End()
	os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
}
