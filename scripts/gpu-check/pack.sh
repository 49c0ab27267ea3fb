#!/bin/sh
# pack.sh PROGRAM makes dist/gpu-check, which runs on a Linux machine that has nothing but a GPU and its driver.
set -eu

here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/sonolens"
cp bin/libonnxruntime.so.1 "$here/../peers/torch_generator.py" "$work"
mkdir "$work/loader"
cp -L "$(PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libvulkan.so.1" { print $NF; exit }')" "$work/loader"
mkdir -p dist/gpu-check
tar -C "$work" --owner=0 --group=0 --numeric-owner -cf - . | xz -T0 "-${COMPRESSION:-6}" >dist/gpu-check/program.tar.xz
cp "$here/check" dist/gpu-check
du -sh dist/gpu-check
