#!/bin/sh
# package.sh PROGRAM packs a built sonolens or sonolens-headless into dist/: a tarball, and a .deb where dpkg is.
set -eu
umask 022

program=$1
name=$(basename "$program")
version=$("$program" --version | awk '{ print $NF }')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p dist

folder=$name-$version-$(go env GOOS)-$(go env GOARCH)
scripts/install.sh "$program" "$work/$folder"
tar -C "$work" --owner=0 --group=0 --numeric-owner -cf "dist/$folder.tar" "$folder"
gzip -fn "-${COMPRESSION:-6}" "dist/$folder.tar"
echo "dist/$folder.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
root=$work/deb
scripts/install.sh "$program" "$root/usr" /usr
mkdir "$root/DEBIAN" "$work/debian"
touch "$work/debian/control" # dpkg-shlibdeps wants to be in a source package
depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 deb/usr/bin/* deb/usr/lib/sonolens/*)
depends=${depends#shlibs:Depends=}
if [ "$name" = sonolens ]; then
	other=sonolens-headless summary='window and command line'
	depends="$depends, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1" # loaded as the window opens
else
	other=sonolens summary='command line only'
	ln -s sonolens "$root/usr/share/doc/$name"
fi
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<END
Package: $name
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-The Sonolens authors}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $depends
Recommends: ffmpeg, libgdcm-tools, libvulkan1
Conflicts: $other
Section: science
Priority: optional
Description: translate, outline and measure ultrasound scans ($summary)
 Sonolens translates scans with a neural network into a picture like cut
 tissue, outlines lesions from a click, and scores the outlines.
 It is for research, not for diagnosis.
END
deb=dist/${name}_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip "-z${COMPRESSION:-6}" --build "$root" "$deb" >/dev/null
echo "$deb"
