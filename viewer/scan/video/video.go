// Package video reads and writes video through ffmpeg as a child process.
package video

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sonolens/viewer/scan/internal/helper"
	"sonolens/viewer/scan/internal/source"
)

const timeLimit = 2 * time.Minute // for the probe, and for one frame

// Matches reports whether a file that starts with head is MP4, QuickTime or AVI.
func Matches(head []byte) bool {
	if len(head) < 12 {
		return false
	}
	if string(head[4:8]) == "ftyp" {
		return !slices.Contains([]string{"heic", "heix", "mif1", "avif", "M4A "}, string(head[8:12]))
	}
	return isAVI(head) || head[0] == 0 && slices.Contains([]string{"moov", "mdat", "wide"}, string(head[4:8]))
}

func isAVI(head []byte) bool { return string(head[:4]) == "RIFF" && string(head[8:12]) == "AVI " }

// inputArguments make ffmpeg read path as one local video file: never as an option, a URL or a playlist.
func inputArguments(path string, options ...string) []string {
	if !slices.Contains(options, "-v") {
		options = append(options, "-v", "error")
	}
	return append(options, "-protocol_whitelist", "file", "-format_whitelist", "mov,avi,mpegts,mpeg,mpegvideo,h264,hevc",
		"-fflags", "+discardcorrupt", "-max_pixels", strconv.Itoa(source.MaxPixels), "-i", "file:"+path)
}

// Open reads a video file's header and the times of its frames.
func Open(file *os.File, length int64) (*source.Source, error) {
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return nil, err
	}
	return open(path, func(found *probed) int {
		if isCut(file, length) {
			return found.Streams[0].Frames
		}
		return 0
	})
}

// OpenStream opens the video inside another file, which declares the number of frames.
// ffmpeg has to seek, so the stream is copied to a temporary file until the source is closed.
func OpenStream(stream io.Reader, declared int) (*source.Source, error) {
	copied, err := helper.NewTemporary()
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(copied, stream)
	var src *source.Source
	if err == nil {
		src, err = open(copied.Path, func(*probed) int { return declared })
	}
	if err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	stop := src.Close
	src.Close = func() error { return errors.Join(stop(), copied.Close()) }
	return src, nil
}

// open fails if the file has fewer frames than required says.
func open(path string, required func(*probed) int) (*source.Source, error) {
	// Starting ffmpeg takes as long as the probe, so the two overlap.
	p := newPlayer(path)
	if err := p.start(0); err != nil {
		return nil, errors.Join(err, p.close())
	}
	src, err := p.describe(required)
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return src, nil
}

func (p *player) describe(required func(*probed) int) (*source.Source, error) {
	found, err := probe(p.path)
	if err != nil {
		return nil, err
	}
	stream := found.Streams[0]
	src := &source.Source{
		Format: "MPEG", Encoding: stream.Codec, Size: stream.size(), FrameRate: stream.rate(), Frame: p.frame, Close: p.close,
		PixelAspect: stream.pixelAspect(), Loss: stream.loss(),
	}
	if found.Format.Name == "avi" {
		src.Format = "AVI"
	} else if strings.HasPrefix(found.Format.Name, "mov") {
		src.Format = "MP4"
	}
	if maker, ok := strings.CutPrefix(found.Format.Tags.Comment, source.SyntheticPrefix); ok {
		src.Synthetic = maker
	}
	src.Frames, p.timeline = found.timeline()
	p.size, p.gray = src.Size, strings.HasPrefix(stream.PixelFormat, "gray")
	if want := required(found); src.Frames < want {
		return nil, source.CutShort(src.Frames, want)
	}
	return src, source.CheckSize(src.Size, src.Frames)
}
