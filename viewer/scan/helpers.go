package scan

import (
	"context"
	"image"
	"os/exec"
	"time"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/helper"
)

// Helper is a program that some formats need: its Name, Purpose, Path (empty if missing), Fault and Debian Package.
type Helper = helper.Program

// Helpers lists the helper programs and where each was found, and tries them.
func Helpers() []Helper {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	helpers := []Helper{helper.GDCM, helper.FFmpeg, helper.FFprobe}
	for i, version := range []string{"--version", "-version", "-version"} {
		path, err := helpers[i].Find()
		if err != nil {
			continue
		}
		run, complaint := exec.CommandContext(ctx, path, version), &helper.Complaint{}
		helpers[i].Path, run.Stderr = path, complaint
		if err := run.Run(); err != nil {
			helpers[i].Fault = complaint.Cause(err)
		}
	}
	if ffmpeg, ffprobe := &helpers[1], helpers[2]; ffmpeg.Path != "" && ffprobe.Path != "" && ffmpeg.Fault+ffprobe.Fault == "" {
		if err := tryVideo(ctx); err != nil {
			ffmpeg.Fault = err.Error()
		}
	}
	return helpers
}

// RemoveLeftovers deletes the temporary files of a killed process, on the one system where they can be told from a running one's.
func RemoveLeftovers() { helper.RemoveLeftovers() }

// tryVideo writes a short video and reads it back, since ffmpeg's options change between versions.
func tryVideo(ctx context.Context) error {
	file, err := helper.NewTemporary()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	black := func(int) (*frame.Frame, error) { return frame.New(image.NewGray(image.Rect(0, 0, 32, 32))), nil }
	if err := WriteVideo(ctx, file, ".avi", Clip{Frames: 2, Frame: black}); err != nil {
		return err
	}
	_, err = ReadFrame(file.Path, 1)
	return err
}
