#!/bin/sh
# build.sh FOLDER cross-compiles Sonolens for Windows into a folder that runs from anywhere, with its manual and licences.
set -eu
umask 022

folder=$1
here=$(dirname "$0")
version=$(sed -n 's/^Version = "\(.*\)"/\1/p' FyneApp.toml)
resources=$PWD/bin/windows-resources.o

mkdir -p bin "$folder"
{
	echo "#define VERSION \"$version\""
	echo "#define NUMBERS $(echo "$version" | tr . ,),0"
	cat "$here/sonolens.rc"
} | x86_64-w64-mingw32-windres --include-dir "$here" --input-format rc --output-format coff --output "$resources"

# Go links again only when its flags change, so they hold the resources' checksum.
link="-s -w -linkmode external -buildid $(cksum <"$resources" | tr ' ' -) -extldflags \"'$resources'\""
"$here/go.sh" build -ldflags "$link" -o "$folder/sonolens.exe" .
"$here/go.sh" build -ldflags "$link -H windowsgui" -o "$folder/Start Sonolens.exe" "./$here/launcher"

scripts/runtime.sh "$folder" MINGW-x86_64
rm -rf "$folder/doc"
scripts/documents.sh "$folder/sonolens.exe" "$folder/doc"
install -D -m 644 scripts/package/directml-NOTICE.txt "$folder/doc/licences/directml/NOTICE.txt"
for part in mingw-w64-common gcc-mingw-w64-base; do # the C runtime that is linked in
	[ ! -e "/usr/share/doc/$part/copyright" ] || install -D -m 644 "/usr/share/doc/$part/copyright" "$folder/doc/licences/$part/copyright"
done
