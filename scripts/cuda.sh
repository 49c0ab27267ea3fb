#!/bin/sh
# cuda.sh FOLDER puts Microsoft's CUDA and TensorRT providers beside ONNX Runtime. They come from Microsoft's Python package
# of the same version, checked against its checksum. Python only fetches it.
set -eu

here=$(dirname "$0")
version=$(sed -n 's/^version=//p' "$here/runtime.sh")
checksum=e26c475fe361b2015f45b4b824bd13f0bb20204e59b62814e6f0acd5f3d491a6
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sonolens
archive=$cache/onnxruntime_gpu-$version-cp311-cp311-manylinux_2_28_x86_64.whl

[ "$(uname -s)-$(uname -m)" = Linux-x86_64 ] || { echo "Microsoft's CUDA provider is fetched only for Linux on x86-64; see docs/gpu.md." >&2 && exit 1; }

intact() {
	[ -f "$archive" ] && sha256sum "$archive" | grep -q "^$checksum "
}

"$here/packages.sh" cuda
if ! intact; then
	echo "Fetching ONNX Runtime's CUDA provider $version (256 MB)" >&2
	rm -f "$archive"
	python3 -m pip download --quiet --no-deps --only-binary :all: --python-version 3.11 --platform manylinux_2_28_x86_64 \
		--dest "$cache" "onnxruntime-gpu==$version"
	intact || { echo "$archive does not match its checksum." >&2 && exit 1; }
fi
unzip -qoj "$archive" 'onnxruntime/capi/libonnxruntime_providers_*.so' -d "$1"
echo "The provider is in $1. It needs CUDA 13 and cuDNN 9; sonolens doctor names any library that is missing." >&2
