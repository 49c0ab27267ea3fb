#!/bin/sh
# pack.sh FOLDER packs what build.sh made into a zip in dist/.
set -eu

name=sonolens-$(sed -n 's/^Version = "\(.*\)"/\1/p' FyneApp.toml)-windows-amd64
zip=$PWD/dist/$name.zip
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/$name"
cp -R "$1"/* "$work/$name"
rm -f "$zip"
(cd "$work" && zip -qrX "-${COMPRESSION:-6}" "$zip" "$name")
echo "dist/$name.zip"
