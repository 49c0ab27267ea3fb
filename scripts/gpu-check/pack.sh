#!/bin/sh
# pack.sh PROGRAM makes dist/gpu-check, which runs on a Linux machine that has nothing but a GPU and its driver.
set -eu

here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/sonolens"
cp bin/libonnxruntime.so.1 "$here/../peers/torch_generator.py" "$work"
mkdir "$work/loader"
# NVIDIA's Vulkan driver does not start without EGL's loader, which a server seldom has.
for library in libvulkan.so.1 libEGL.so.1 libGLdispatch.so.0; do
	cp -L "$(PATH=$PATH:/sbin ldconfig -p | awk -v name=$library '$1 == name { print $NF; exit }')" "$work/loader"
done
mkdir -p dist/gpu-check
# The large dictionary finds the frozen blocks that the models have in common.
tar -C "$work" --owner=0 --group=0 --numeric-owner -cf - . | xz --lzma2=preset=6,dict=96MiB >dist/gpu-check/program.tar.xz
cp "$here/check" dist/gpu-check
du -sh dist/gpu-check
