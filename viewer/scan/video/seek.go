package video

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"time"
)

// A timeline is what it takes to seek to a frame, in the stream's ticks.
type timeline struct {
	tick      float64 // in seconds
	times     []int64 // when each frame is shown
	keyframes []packet
}

// seek gives ffmpeg's options and filters to start at a frame. In an open GOP, the frames just before a keyframe are
// stored after it and need the keyframe before, so decoding starts at the last one that is not shown later.
func (t *timeline) seek(frame int) (options []string, filters string) {
	options = []string{"-copyts"}
	for _, key := range t.keyframes[min(1, len(t.keyframes)):] {
		if *key.Shown <= t.times[frame] {
			at := min(*key.Shown, key.Decoded)
			options = []string{"-copyts", "-noaccurate_seek", "-seek_timestamp", "1", "-ss", fmt.Sprintf("%.6f", (float64(at)+0.25)*t.tick)}
		}
	}
	// showinfo reports each frame's time, by which the seek is checked.
	return append(options, "-v", "info", "-nostats", "-hide_banner"), fmt.Sprintf("trim=start_pts=%d,showinfo=checksum=0", t.times[frame])
}

var firstShown = regexp.MustCompile(`showinfo.* n: *0 +pts: *(-?\d+)`)

// landsAt reads ffmpeg's log, and reports whether the first frame has the given time. It goes on draining the log.
func landsAt(log io.Reader, want int64) bool {
	landed := make(chan bool, 1)
	go func() {
		defer close(landed)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if found := firstShown.FindStringSubmatch(lines.Text()); found != nil {
				landed <- found[1] == strconv.FormatInt(want, 10)
				break
			}
		}
		_, _ = io.Copy(io.Discard, log) // until ffmpeg ends
	}()
	select {
	case exact := <-landed:
		return exact
	case <-time.After(timeLimit):
		return false
	}
}
