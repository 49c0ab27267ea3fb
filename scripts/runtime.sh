#!/bin/sh
# runtime.sh FOLDER [SYSTEM-MACHINE] puts ONNX Runtime in a folder. It comes from Microsoft's npm package, checked against its checksum.
set -eu

version=1.31.1
checksum=d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22
target=$1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sonolens
archive=$cache/onnxruntime-node-$version.tgz

case ${2:-$(uname -s)-$(uname -m)} in
Linux-x86_64) platform=linux/x64 files=libonnxruntime.so.1 ;;
Linux-aarch64) platform=linux/arm64 files=libonnxruntime.so.1 ;;
Darwin-arm64) platform=darwin/arm64 files=libonnxruntime.1.dylib ;;
MINGW*-x86_64 | MSYS*-x86_64) platform=win32/x64 files='DirectML.dll onnxruntime.dll' ;;
*) echo "There is no ONNX Runtime $version for this system; build one and set SONOLENS_ORT to its path." >&2 && exit 0 ;;
esac

stamp=$target/.onnxruntime-$version
[ -e "$stamp" ] && [ -e "$target/${files##* }" ] && exit 0

intact() {
	[ -f "$archive" ] && { sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive"; } | grep -q "^$checksum "
}

mkdir -p "$cache" "$target"
if ! intact; then
	"$(dirname "$0")/packages.sh" fetch
	echo "Fetching ONNX Runtime $version" >&2
	(cd "$cache" && npm pack --loglevel=error "onnxruntime-node@$version" >/dev/null)
	intact || { echo "$archive does not match its checksum." >&2 && exit 1; }
fi
for file in $files; do
	tar -xzf "$archive" -C "$target" --strip-components=5 "package/bin/napi-v6/$platform/$file"
done
touch "$stamp"
