package scan

import (
	"bytes"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sonolens/viewer/frame"
)

const countedFrames = 100

// countingClip has frames whose brightness tells their number.
func countingClip(size image.Point) Clip {
	return Clip{Frames: countedFrames, FrameRate: 29.97, Synthetic: "a 'test'; $(x)", Frame: func(i int) (*frame.Frame, error) {
		pix := bytes.Repeat([]byte{uint8(20 + 23*(i%10))}, size.X*size.Y)
		copy(pix, bytes.Repeat([]byte{uint8(20 + 23*(i/10))}, size.X*(size.Y/2)))
		return frame.New(&image.Gray{Pix: pix, Stride: size.X, Rect: image.Rectangle{Max: size}}), nil
	}}
}

func checkCounts(t *testing.T, s *Scan, order ...int) {
	t.Helper()
	if s.Frames != countedFrames {
		t.Fatalf("%d frames", s.Frames)
	}
	for _, i := range order {
		f, err := s.Frame(i)
		if err != nil {
			t.Fatal(err)
		}
		digit := func(y int) int { return int(math.Round(float64(f.Values(image.Pt(8, y))[0]-20) / 23)) }
		if got := 10*digit(4) + digit(s.Size.Y-6); got != i {
			t.Errorf("asked for frame %d and got %d", i, got)
		}
	}
}

func saveVideo(t testing.TB, name string, clip Clip) string {
	t.Helper()
	needHelpers(t)
	path := filepath.Join(t.TempDir(), name)
	var content bytes.Buffer
	if err := errors.Join(WriteVideo(t.Context(), &content, filepath.Ext(name), clip), os.WriteFile(path, content.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func remux(t testing.TB, path, name, options string) string {
	out := filepath.Join(t.TempDir(), name)
	tool(t, "ffmpeg", append(append([]string{"-v", "error", "-i", path}, strings.Fields(options)...), out)...)
	return out
}

func TestVideoRoundTripAndSeeking(t *testing.T) {
	clip := countingClip(image.Pt(47, 33))
	for name, size := range map[string]image.Point{"-y écho:%d.mp4": {48, 34}, "concat:a|b.AVI": {47, 33}} {
		t.Run(name[len(name)-3:], func(t *testing.T) {
			t.Chdir(filepath.Dir(saveVideo(t, name, clip)))
			s := mustOpen(t, name)
			if s.Size != size || s.Synthetic != clip.Synthetic || math.Abs(s.FrameRate-clip.FrameRate) > 0.01 {
				t.Errorf("read back as %+v", s)
			}
			checkCounts(t, s, 0, 1, 3, 2, 99, 98, 97, 41)
		})
	}
}

func TestSeekingInOtherEncodings(t *testing.T) {
	original := saveVideo(t, "a.mp4", countingClip(image.Pt(48, 32)))
	uneven := remux(t, original, "uneven.mkv", "-vf setpts=PTS*(1+N/50) -g 12") // which keeps the times in every version of ffmpeg
	for _, path := range []string{remux(t, original, "b-frames.avi", "-c:v libx264 -g 12"), remux(t, uneven, "uneven.mp4", "-c copy -output_ts_offset 3")} {
		checkCounts(t, mustOpen(t, path), 77, 23)
	}
	turned := mustOpen(t, remux(t, original, "turned.mp4", "-c copy -metadata:s:v rotate=90"))
	if _, err := turned.Frame(0); err != nil || turned.Size.X*turned.Size.Y != 48*32 {
		t.Errorf("a turned video: %v, %v", turned.Size, err)
	}
}

func TestVideoInsideDICOM(t *testing.T) {
	privateTemp(t)
	original := saveVideo(t, "a.mp4", countingClip(image.Pt(48, 32)))
	for _, path := range []string{original, remux(t, original, "a.ts", "-c copy")} {
		stream := load(t, path)
		set := madeDICOM(h264UID+".1", "YBR_PARTIAL_420", image.Pt(48, 32), 8, field{"OB", [][]byte{stream[:1000], stream[1000:]}})
		s := mustOpen(t, save(t, "video.dcm", set.with(fields{tagFrames: {"IS", "100"}, tagDuration: {"DS", "20"}}).file()))
		if checkCounts(t, s, 0, 88); s.FrameRate != 50 {
			t.Errorf("%g frames a second", s.FrameRate)
		}
		_, err := Open(save(t, "short.dcm", set.with(fields{tagFrames: {"IS", "130"}}).file()))
		wantError(t, err, "30 of its 130 frames are missing")
	}
}

func TestCutVideo(t *testing.T) {
	for _, name := range []string{"a.mp4", "a.avi"} {
		whole := load(t, saveVideo(t, name, speckleClip(image.Pt(64, 48), 30, false)))
		_, err := Open(save(t, name, whole[:len(whole)*3/4]))
		wantError(t, err, name, "of its 30 frames are missing")
	}
}

func TestPlaylistsAreNotFollowed(t *testing.T) {
	privateTemp(t)
	target := saveVideo(t, "a.mp4", speckleClip(image.Pt(32, 32), 2, false))
	t.Setenv("TMPDIR", filepath.Dir(target)) // where a relative name in the list would be looked for
	for _, list := range []string{
		"ffconcat version 1.0\nfile a.mp4\n\n",
		"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + target + "\n#EXT-X-ENDLIST\n",
	} {
		_, err := Open(save(t, "list.mp4", []byte(list)))
		wantError(t, err, "not a known format")
		list += strings.Repeat("\n", len(list)%2)
		_, err = Open(save(t, "list.dcm", madeDICOM(h264UID, "YBR_PARTIAL_420", image.Pt(32, 32), 8, field{"OB", [][]byte{[]byte(list)}}).file()))
		wantError(t, err, "ffmpeg cannot read")
	}
}

func TestFailedVideoLeavesNoFile(t *testing.T) {
	needHelpers(t)
	broken, temporaries := errors.New("no frame"), t.TempDir()
	t.Setenv("TMPDIR", temporaries)
	var content bytes.Buffer
	clip := Clip{Frames: 9, Frame: func(i int) (*frame.Frame, error) {
		if named, _ := os.ReadDir(temporaries); len(named) > 0 && runtime.GOOS == "linux" {
			t.Error("a kill would leave a temporary file behind")
		}
		if i == 5 {
			return nil, broken
		}
		return speckle(image.Pt(32, 32), i, false), nil
	}}
	if err := WriteVideo(t.Context(), &content, ".mp4", clip); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if content.Len() > 0 {
		t.Error("part of a video is left")
	}
	wantError(t, WriteVideo(t.Context(), &content, ".gif", clip), ".mp4 or .avi")
}

func TestMissingHelpersAreNamed(t *testing.T) {
	video := saveVideo(t, "a.mp4", speckleClip(image.Pt(32, 32), 2, false))
	coded := transcode(t, saveDerived(t, speckleClip(image.Pt(32, 32), 1, false)), "gdcmconv --j2k")
	t.Setenv("PATH", t.TempDir())
	_, err := ReadFrame(video, 0)
	wantError(t, err, "a.mp4", "apt install ffmpeg")
	_, err = ReadFrame(coded, 0)
	wantError(t, err, "gdcmconv", "apt install libgdcm-tools")
	if helper := Helpers()[0]; helper.Path != "" {
		t.Errorf("found %+v", helper)
	}
}
