package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/helper"
	"sonolens/viewer/scan/internal/source"
)

const (
	defaultRate = 30
	toYUV       = "scale=flags=bilinear+accurate_rnd+full_chroma_inp"
)

var encoders = map[string][]string{
	// Players expect 4:2:0, which needs even sides.
	".mp4": {
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2," + toYUV, "-pix_fmt", "yuv420p", "-colorspace", "smpte170m",
		"-c:v", "libx264", "-preset", "veryfast", "-crf", "16", "-movflags", "+faststart", "-f", "mp4",
	},
	".avi": {"-vf", toYUV, "-pix_fmt", "yuvj422p", "-c:v", "mjpeg", "-q:v", "2", "-f", "avi"},
}

// Write encodes a clip as H.264 in MP4 or Motion JPEG in AVI, by the extension.
func Write(ctx context.Context, w io.Writer, extension string, clip source.Clip) error {
	encoder, ok := encoders[strings.ToLower(extension)]
	if !ok {
		return errors.New("a video's name must end in .mp4 or .avi")
	}
	encoded, err := helper.NewTemporary() // ffmpeg has to seek
	if err != nil {
		return err
	}
	defer func() { _ = encoded.Close() }()
	var child *exec.Cmd
	var input io.WriteCloser
	complaint := &helper.Complaint{Path: encoded.Path}
	begin := func(first *frame.Frame) (err error) {
		if child, err = helper.FFmpeg.Command(ctx, writeArguments(encoded.Path, clip, first, encoder)...); err != nil {
			return err
		}
		child.Stderr = complaint
		if input, err = child.StdinPipe(); err != nil {
			return err
		}
		return child.Start()
	}
	var pipeErr error
	err = clip.Each(begin, func(f *frame.Frame) error {
		_, pipeErr = input.Write(f.RGBA().Pix[:4*f.Size().X*f.Size().Y])
		return pipeErr
	})
	if child == nil || child.Process == nil {
		return err
	}
	_ = input.Close() // Wait reports any fault
	if exit := child.Wait(); ctx.Err() != nil {
		err = ctx.Err()
	} else if exit != nil && (err == nil || pipeErr != nil) {
		err = fmt.Errorf("ffmpeg failed: %s", complaint.Cause(exit))
	}
	if err == nil {
		_, err = io.Copy(w, encoded)
	}
	return err
}

func writeArguments(path string, clip source.Clip, first *frame.Frame, encoder []string) []string {
	rate := clip.FrameRate
	if rate <= 0 {
		rate = defaultRate
	}
	args := append([]string{
		"-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb0", "-video_size", fmt.Sprintf("%dx%d", first.Size().X, first.Size().Y),
		"-framerate", strconv.FormatFloat(rate, 'f', 3, 64), "-i", "pipe:0",
	}, encoder...)
	if clip.PixelAspect > 0 {
		args[slices.Index(args, "-vf")+1] += fmt.Sprintf(",setsar=sar=%f:max=1000", 1/clip.PixelAspect)
	}
	if clip.Synthetic != "" {
		args = append(args, "-metadata", "comment="+source.SyntheticPrefix+clip.Synthetic)
	}
	return append(args, "file:"+path)
}
