package scan

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestFrameNIsFrameNInOpenGOPs(t *testing.T) {
	original := saveVideo(t, "a.mp4", countingClip(image.Pt(48, 32)))
	for name, options := range map[string]string{
		"h264.mp4":    "-c:v libx264 -x264-params open-gop=1:keyint=15:scenecut=0:bframes=3:b-adapt=0",
		"refresh.mp4": "-c:v libx264 -x264-params intra-refresh=1:keyint=15:bframes=0",
		"hevc.mp4":    "-s 192x128 -c:v libx265 -preset ultrafast -x265-params keyint=15:scenecut=0:log-level=none",
		"mpeg2.mov":   "-c:v mpeg2video -r 30000/1001 -g 12 -bf 2 -q:v 1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkCounts(t, mustOpen(t, remux(t, original, name, options)), 58, 14, 15+44, 99)
		})
	}
}

func TestVideoCutInsideAnOpenGOPHasOnlyWholeFrames(t *testing.T) {
	whole := remux(t, saveVideo(t, "a.mp4", countingClip(image.Pt(48, 32))), "b.mov", "-c:v mpeg2video -r 30000/1001 -g 12 -bf 2 -q:v 1 -sc_threshold 1000000000")
	cut := mustOpen(t, remux(t, whole, "cut.mov", "-c copy -ss 1 -use_editlist 0"))
	last, err := cut.Frame(cut.Frames - 1)
	if want := mustRead(t, whole, countedFrames-1); err != nil || !slices.Equal(values(last), values(want)) {
		t.Errorf("the last of %d frames is not the video's last: %v", cut.Frames, err)
	}
}

func TestPixelShapeOfVideo(t *testing.T) {
	clip := countingClip(image.Pt(48, 32))
	clip.Frames, clip.PixelAspect = 2, 45.0/64
	for _, name := range []string{"a.mp4", "a.avi"} {
		if s := mustOpen(t, saveVideo(t, name, clip)); math.Abs(s.PixelAspect-clip.PixelAspect) > 1e-3 || !s.Loss.Lossy {
			t.Errorf("%s: pixels of aspect %g, loss %v", name, s.PixelAspect, s.Loss)
		}
	}
}

func TestAHelpersOwnErrorIsShown(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	path, folder := saveVideo(t, "a.mp4", speckleClip(image.Pt(32, 32), 2, false)), t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ffmpeg"), []byte("#!/bin/sh\necho \"Unrecognized option 'map'.\" >&2\nexit 8\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if helper := Helpers()[1]; helper.Fault != "" {
		t.Errorf("the real ffmpeg: %+v", helper)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	_, err := ReadFrame(path, 0)
	wantError(t, err, "Unrecognized option 'map'")
	if helper := Helpers()[1]; helper.Fault == "" {
		t.Errorf("a broken ffmpeg passes: %+v", helper)
	}
}
