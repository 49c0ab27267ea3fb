#!/bin/sh
# install.sh PROGRAM ROOT [PREFIX] puts a built program, the runtime and all that goes with them under ROOT.
# PREFIX is where ROOT will be when the program runs; without it the desktop entry relies on the PATH.
# With WITH_PROVIDERS set it also installs what make cuda has fetched, which is too large for a package.
# install.sh --remove ROOT takes them away again.
set -eu
umask 022

program=$1 root=$2 prefix=${3-}
here=$(dirname "$0")
docs=share/doc/sonolens
entry=share/applications/app.sonolens.desktop
icon=share/icons/hicolor/256x256/apps/app.sonolens.png
bash=share/bash-completion/completions/sonolens
fish=share/fish/vendor_completions.d/sonolens.fish
zsh=share/zsh/site-functions/_sonolens
[ "$prefix" != /usr ] || zsh=share/zsh/vendor-completions/_sonolens

put() {
	mkdir -p "$(dirname "$root/$2")"
	install -m "${3:-644}" "$1" "$root/$2"
}

write() {
	mkdir -p "$(dirname "$root/$1")"
	cat >"$root/$1"
}

for path in bin/sonolens lib/sonolens "$docs" "$entry" "$icon" "$bash" "$fish" "$zsh"; do
	rm -rf "${root:?}/$path"
done
[ "$program" != --remove ] || exit 0

put "$program" bin/sonolens 755
for library in bin/libonnxruntime.* ${WITH_PROVIDERS:+bin/libonnxruntime_providers_*}; do
	[ ! -e "$library" ] || put "$library" "lib/sonolens/${library#bin/}"
done
"$program" completion bash | write "$bash"
"$program" completion fish | write "$fish"
"$program" completion zsh | write "$zsh"
"$here/documents.sh" "$program" "$root/$docs"

if go version -m "$program" | grep -q 'dep.fyne.io/fyne/'; then
	put assets/icon.png "$icon"
	COMMAND=${prefix:+$prefix/bin/}sonolens awk '/^Exec=/ { $0 = "Exec=\"" ENVIRON["COMMAND"] "\" %F" } 1' "$here/package/app.sonolens.desktop" | write "$entry"
fi
