#!/bin/sh
# Installs the system packages that the named groups need, if any are missing.
# Where there is no apt-get, it names the programs that it cannot find.
set -eu

packages='' programs=''
for group in "$@"; do
	case $group in
	compiler) packages="$packages gcc libc6-dev" programs="$programs cc" ;;
	build) packages="$packages gcc libc6-dev libgl1-mesa-dev libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev" programs="$programs cc" ;;
	run) packages="$packages libvulkan1 libegl1 ffmpeg libgdcm-tools" programs="$programs ffmpeg gdcmconv" ;;
	test) packages="$packages xvfb xdotool libgl1-mesa-dri dcmtk" programs="$programs Xvfb xdotool dcmdump" ;;
	package) packages="$packages dpkg-dev" ;;
	check) packages="$packages strace desktop-file-utils shellcheck dicom3tools python3-venv" programs="$programs strace desktop-file-validate shellcheck dciodvfy python3" ;;
	windows) packages="$packages gcc-mingw-w64-x86-64-win32 zip" programs="$programs x86_64-w64-mingw32-gcc zip" ;;
	wine) packages="$packages wine wine64 unzip" programs="$programs wine unzip" ;;
	cuda) packages="$packages python3-pip unzip" programs="$programs python3 unzip" ;;
	fetch) command -v npm >/dev/null || packages="$packages npm" programs="$programs npm" ;;
	*) echo "packages.sh: no group called $group" >&2 && exit 2 ;;
	esac
done

if ! command -v apt-get >/dev/null; then
	for program in $programs; do
		command -v "$program" >/dev/null || echo "Please install $program; on Debian these packages are used:$packages" >&2
	done
	exit 0
fi

missing=''
for package in $packages; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing" >&2
as_root=''
[ "$(id -u)" = 0 ] || as_root=sudo
# shellcheck disable=SC2086 # the lists are meant to be split
if ! { $as_root apt-get update -qq && $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing; }; then
	echo "That failed. Going on without them; as root, run: apt-get install$missing" >&2
fi
