#!/usr/bin/env bash
# Takes the manual's screenshots, by walking through its guides in the real window on simulated scans.
# Usage: screenshots.sh PROGRAM FOLDER. It needs Linux, Xvfb, xdotool and ffmpeg.
set -euo pipefail

program=$(realpath "$1") images=$(realpath "$2") work=$(mktemp -d)
server='' window=''
trap 'kill $window $server 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"

mkfifo display
Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>display 2>/dev/null &
server=$!
read -r number <display
export DISPLAY=:$number FYNE_SCALE=1 SONOLENS_HOME=$work/settings XDG_CONFIG_HOME=$work/settings

# settle waits until the window has all but stopped using the processor.
settle() {
	local before=-99 now
	for _ in $(seq 200); do
		sleep 0.8
		now=$(awk '{ print $14 + $15 }' "/proc/$window/stat")
		((now - before > 3)) || return 0
		before=$now
	done
	echo "screenshots.sh: the window stays busy" >&2
	return 1
}

press() { xdotool key --delay 600 "$@" && settle; }
point() { xdotool mousemove "$1" "$2" sleep 0.4; }
click() { point "$1" "$2" && xdotool click 1 && settle; }

# drag takes the points of a stroke, as X Y X Y and so on.
drag() {
	point "$1" "$2"
	xdotool mousedown 1 sleep 0.4
	while shift 2 && (($# > 0)); do point "$1" "$2"; done
	xdotool mouseup 1
	settle
}

# Speckle makes a PNG twice the size.
shoot() {
	settle
	ffmpeg -loglevel error -y -f x11grab -draw_mouse 0 -video_size 1280x720 -i "$DISPLAY" -frames:v 1 -pix_fmt yuvj444p -q:v 5 "$images/$1.jpg"
}

simulate() {
	rm -rf practice settings
	"$program" synth scan -o practice "$@"
}

start() {
	"$program" practice/ --device cpu &
	window=$!
	until xdotool search --onlyvisible --name Sonolens >/dev/null; do kill -0 "$window" && sleep 0.5; done
	point 640 40
	settle
}

quit() {
	xdotool key ctrl+q
	wait "$window"
	window=''
}

simulate
start
shoot radiologist-compare
press d
press v m
drag 566 357 731 357
xdotool key shift+n sleep 3 # the caret blinks, so the window does not settle
xdotool type 'Margin drawn too smooth'
press Escape
shoot radiologist-wipe
quit

simulate
rm practice/*_mask.png
start
press v v v v v q
click 230 12  # Review
click 270 308 # Pre-label the study
press Return
press f
shoot annotator-draft
press u bracketright bracketright bracketright bracketright
drag 745 225 728 265 738 295 744 325 742 355 730 385 726 420
press o
shoot annotator-corrected
quit

simulate --count 18
start
press d
press c
click 455 360
point 640 40
shoot window
press z
shoot research-grid
click 97 40    # Evaluate
click 1170 173 # Split
click 1170 205 # half-1
click 1062 666 # Run
shoot research-scores
click 84 104   # Sweep
click 1062 666 # Run
shoot research-sweep
quit
