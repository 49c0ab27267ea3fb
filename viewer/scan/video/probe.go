package video

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"

	"sonolens/viewer/scan/internal/helper"
	"sonolens/viewer/scan/internal/source"
)

// probed is what ffprobe says of a file's first video stream.
type probed struct {
	Packets []packet `json:"packets"`
	Streams []stream `json:"streams"`
	Format  struct {
		Name string `json:"format_name"`
		Tags struct {
			Comment string `json:"comment"`
		} `json:"tags"`
	} `json:"format"`
}

// A packet holds one frame. Its times are in the stream's ticks.
type packet struct {
	Shown   *int64 `json:"pts"`
	Decoded int64  `json:"dts"`
	Flags   string `json:"flags"`
}

func (p packet) isKeyframe() bool { return strings.Contains(p.Flags, "K") }

// isTrimmed reports whether an edit list hides the frame.
func (p packet) isTrimmed() bool { return strings.Contains(p.Flags, "D") }

type stream struct {
	PixelShape  string `json:"sample_aspect_ratio"`
	Tick        string `json:"time_base"`
	Decodable   int    `json:"nb_read_frames,string"`
	Codec       string `json:"codec_name"`
	Width       int    `json:"width"`
	Height      int    `json:"height"`
	PixelFormat string `json:"pix_fmt"`
	Rate        string `json:"avg_frame_rate"`
	Frames      int    `json:"nb_frames,string"`
	SideData    []struct {
		Rotation float64 `json:"rotation"`
	} `json:"side_data_list"`
}

func probe(path string) (*probed, error) {
	found, err := runProbe(path)
	if err == nil && found.startsInsideGOP() {
		return runProbe(path, "-count_frames")
	}
	return found, err
}

func runProbe(path string, options ...string) (*probed, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	run, err := helper.FFprobe.Command(ctx, inputArguments(path, append(options,
		"-select_streams", "V:0", "-of", "json=compact=1", "-read_intervals", fmt.Sprintf("%%+#%d", source.MaxFrames+1),
		"-show_entries", "packet=pts,dts,flags:stream:format=format_name:format_tags=comment")...)...)
	if err != nil {
		return nil, err
	}
	complaint := &helper.Complaint{Path: path}
	run.Stderr = complaint
	output, err := run.Output()
	var result probed
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	if err != nil {
		return nil, fmt.Errorf("ffmpeg cannot read the video, which may be damaged or cut short: %s", complaint.Cause(err))
	}
	if len(result.Streams) == 0 {
		return nil, errors.New("the file has no video track")
	}
	return &result, nil
}

// startsInsideGOP reports whether frames are shown before the first keyframe, as in a video that was cut without
// encoding it again. Only decoding tells how many of them can be had.
func (p *probed) startsInsideGOP() bool {
	first := slices.IndexFunc(p.Packets, packet.isKeyframe)
	for i, other := range p.Packets {
		if first < 0 || other.isTrimmed() {
			continue
		}
		if key := p.Packets[first]; i < first || other.Shown != nil && key.Shown != nil && *other.Shown < *key.Shown {
			return true
		}
	}
	return false
}

// timeline counts the frames that are shown. It is nil unless ffmpeg can seek to them by their times.
func (p *probed) timeline() (frames int, t *timeline) {
	t = &timeline{tick: ratio(p.Streams[0].Tick, "%g/%g")}
	for _, packet := range p.Packets {
		if packet.isKeyframe() && packet.Shown != nil {
			t.keyframes = append(t.keyframes, packet)
		}
		if packet.isTrimmed() {
			continue
		}
		if frames++; packet.Shown != nil {
			t.times = append(t.times, *packet.Shown)
		}
	}
	slices.Sort(t.times)
	t.times = slices.Compact(t.times)
	canSeek := len(t.times) == frames && t.tick > 0 && (p.Format.Name == "avi" || strings.HasPrefix(p.Format.Name, "mov"))
	if decodable := p.Streams[0].Decodable; decodable > 0 && decodable < frames {
		return decodable, nil
	}
	if !canSeek {
		return frames, nil
	}
	return frames, t
}

func (s stream) isOnItsSide() bool {
	for _, side := range s.SideData {
		if math.Abs(math.Abs(math.Mod(side.Rotation, 180))-90) < 1 {
			return true
		}
	}
	return false
}

// size is that of the frames once ffmpeg has turned them upright.
func (s stream) size() image.Point {
	if s.isOnItsSide() {
		return image.Pt(s.Height, s.Width)
	}
	return image.Pt(s.Width, s.Height)
}

func (s stream) pixelAspect() float64 {
	if s.isOnItsSide() {
		return source.Aspect(1, ratio(s.PixelShape, "%g:%g"))
	}
	return source.Aspect(ratio(s.PixelShape, "%g:%g"), 1)
}

func (s stream) rate() float64 {
	if rate := ratio(s.Rate, "%g/%g"); source.Rate(1/rate) > 0 {
		return rate
	}
	return 0
}

// ratio is 0 for what is not one.
func ratio(text, format string) float64 {
	var above, below float64
	if _, err := fmt.Sscanf(text, format, &above, &below); err != nil || below == 0 {
		return 0
	}
	return above / below
}

func (s stream) loss() source.Loss {
	if slices.Contains([]string{"rawvideo", "ffv1", "huffyuv", "ffvhuff", "utvideo", "png", "qtrle"}, s.Codec) {
		return source.Loss{}
	}
	methods := map[string][]string{
		"mjpeg": source.JPEGLoss.Methods, "mpeg2video": {"ISO_13818_2"}, "h264": {"ISO_14496_10"}, "hevc": {"ISO_23008_2"},
	}
	return source.Loss{Lossy: true, Methods: methods[s.Codec]}
}

// isCut reports whether a top-level chunk of an AVI or MP4 file reaches past its end. The header's
// frame count cannot tell, as sound files also leave out dropped and trimmed frames.
func isCut(file io.ReaderAt, length int64) bool {
	var head [16]byte
	for at := int64(0); source.ReadFull(file, head[:], at) == nil; {
		size := int64(binary.BigEndian.Uint32(head[:]))
		switch {
		case string(head[:4]) == "RIFF":
			size = 8 + int64(binary.LittleEndian.Uint32(head[4:]))
		case size == 1:
			size = int64(binary.BigEndian.Uint64(head[8:]))
		}
		if size < 8 {
			return false
		}
		if size > length-at {
			return true
		}
		at += size
	}
	return false
}
