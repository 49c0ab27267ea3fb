#!/bin/sh
# Installs reference programs from PyPI or conda-forge, once, and prints the path that was asked for.
# The product and `make test` need none of them. Without micromamba, a set from conda-forge prints nothing.
set -eu

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sonolens/$1

case $1 in
formats)
	list=$(dirname "$0")/peers/formats.txt
	if ! cmp -s "$list" "$prefix/.packages"; then
		python3 -m venv --clear "$prefix"
		"$prefix/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile --requirement "$list" >&2
		cp "$list" "$prefix/.packages"
	fi
	echo "$prefix/bin/python"
	exit 0
	;;
python) path=bin/python packages='python=3.12 scikit-image=0.26 pytorch-cpu torchvision timm onnx pydicom nibabel pynrrd pycocotools vtk-base simpleitk' ;;
linters) path=bin packages='python=3.12 ruff mypy numpy' ;;
vulkan) path=share/vulkan/icd.d/lvp_icd.$(uname -m).json packages=mesa-lavapipe ;;
*) echo "peers.sh: no set called $1" >&2 && exit 2 ;;
esac

if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$packages" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "micromamba is not installed, so what needs these is skipped: $packages" >&2
		exit 0
	fi
	rm -rf "$prefix"
	# shellcheck disable=SC2086 # the list is meant to be split
	micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge $packages >&2
	echo "$packages" >"$prefix/.packages"
fi
echo "$prefix/$path"
