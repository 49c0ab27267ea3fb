#!/bin/sh
# go.sh COMMAND ARGUMENTS... runs go build or vet for Windows. Always with the same flags, so that Fyne is compiled once.
set -eu

command=$1
shift
GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc exec go "$command" -trimpath -tags migrated_fynedo,no_emoji "$@"
