#!/bin/sh
# Unpacks each package in dist/ outside the checkout, and has it translate and outline a scan with no network socket.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() { echo "$package: $1" >&2 && exit 1; }

sonolens() {
	(cd "$place" && env -i HOME="$place" PATH=/usr/bin:/bin strace -f -qq --seccomp-bpf -e trace=socket -A -o "$place/sockets" "$root/bin/sonolens" "$@")
}

for package in dist/*.tar.gz dist/*.deb; do
	place=$work/$(basename "$package")
	mkdir "$place"
	case $package in
	*.deb) dpkg-deb -x "$package" "$place" && root=$place/usr ;;
	*) tar -xzf "$package" -C "$place" --strip-components=1 && root=$place ;;
	esac
	case $package in
	*headless*) ! ldd "$root/bin/sonolens" | grep -E 'libGL|libX11' || fail "it needs a display's libraries" ;;
	*) desktop-file-validate "$root/share/applications/app.sonolens.desktop" ;;
	esac
	! find "$root" -name 'echo-*' | grep . || fail "it holds the non-commercial models"
	grep -q 'SIL Open Font' -ri "$root/share/doc/sonolens/licences" || fail "the fonts' licences are missing"
	sonolens doctor | grep -qF "$root/lib/sonolens/" || fail "it does not use its own runtime"
	sonolens synth scan --count 1 -o scans >/dev/null
	sonolens translate scans -o translated >/dev/null
	sonolens segment "scans/simulated 1 benign.png" --method assist -o mask.png >/dev/null
	sonolens compare "scans/simulated 1 benign_mask.png" mask.png --json | grep -Eq '"dice": ?0\.[7-9]' || fail "it missed the lesion"
	! grep AF_INET "$place/sockets" || fail "it opened a network socket"
	echo "ok  $package"
	rm -rf "$place"
done
