#!/bin/sh
# documents.sh PROGRAM FOLDER copies the manual, the models' cards and the licence of everything in a built program.
set -eu
umask 022

program=$1 root=$2
here=$(dirname "$0")

put() {
	mkdir -p "$(dirname "$root/$2")"
	install -m 644 "$1" "$root/$2"
}

for page in README.md LICENSE CHANGELOG.md docs/*.md docs/images/* assets/models/*.md assets/lettering/*.md; do
	put "$page" "$page"
done
put "$here/package/copyright" "copyright"

put "$(go env GOROOT)/LICENSE" "licences/go/LICENSE"
for name in LICENSE ThirdPartyNotices; do
	put "$here/package/onnxruntime-$name.txt" "licences/onnxruntime/$name.txt"
done
# shellcheck disable=SC2046 # module paths hold no spaces
go list -m -f '{{.Path}} {{.Dir}}' $(go version -m "$program" | awk '$1 == "dep" { print $2 }') | while read -r module folder; do
	texts=$(cd "$folder" && find . -name testdata -prune -o -type f ! -name '*.go' \( -iname '*license*' -o -iname 'copying*' \
		-o -name 'NOTICE*' -o -name PATENTS -o -path './licenses/*' -o -path '*/gofont/ttfs/README' \) -print)
	[ -n "$texts" ] || { echo "documents.sh: found no licence in $module" >&2 && exit 1; }
	for text in $texts; do
		put "$folder/$text" "licences/$module/$text"
	done
done
