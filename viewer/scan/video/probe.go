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

var errUnreadable = errors.New("the video is damaged or cut short, or of a kind that ffmpeg cannot read")

// probed is what ffprobe says of a file's first video stream.
type probed struct {
	Packets []struct {
		Time  *float64 `json:"pts_time,string"`
		Flags string   `json:"flags"`
	} `json:"packets"`
	Streams []stream `json:"streams"`
	Format  struct {
		Name string `json:"format_name"`
		Tags struct {
			Comment string `json:"comment"`
		} `json:"tags"`
	} `json:"format"`
}

type stream struct {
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
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	run, err := helper.FFprobe.Command(ctx, append([]string{
		"-select_streams", "V:0", "-of", "json=compact=1", "-read_intervals", fmt.Sprintf("%%+#%d", source.MaxFrames+1),
		"-show_entries", "packet=pts_time,flags:stream=codec_name,width,height,pix_fmt,avg_frame_rate,nb_frames:" +
			"stream_side_data=rotation:format=format_name:format_tags=comment",
	}, inputArguments(path)...)...)
	if err != nil {
		return nil, err
	}
	// ffprobe's own messages may quote the file's metadata, so they are not passed on.
	output, err := run.Output()
	var result probed
	if err != nil || json.Unmarshal(output, &result) != nil {
		return nil, errUnreadable
	}
	if len(result.Streams) == 0 {
		return nil, errors.New("the file has no video track")
	}
	return &result, nil
}

// times counts the frames that are shown. It gives their times, in order, if ffmpeg can seek to them exactly.
func (p *probed) times() (frames int, times []float64) {
	for _, packet := range p.Packets {
		if strings.Contains(packet.Flags, "D") { // trimmed away by an edit list
			continue
		}
		frames++
		if packet.Time != nil {
			times = append(times, *packet.Time)
		}
	}
	slices.Sort(times)
	indexed := p.Format.Name == "avi" || strings.HasPrefix(p.Format.Name, "mov")
	if !indexed || len(slices.Compact(times)) < frames {
		return frames, nil
	}
	return frames, times
}

// size is that of the frames once ffmpeg has turned them upright.
func (s stream) size() image.Point {
	for _, side := range s.SideData {
		if math.Abs(math.Abs(math.Mod(side.Rotation, 180))-90) < 1 {
			return image.Pt(s.Height, s.Width)
		}
	}
	return image.Pt(s.Width, s.Height)
}

func (s stream) rate() float64 {
	var frames, seconds float64
	if _, err := fmt.Sscanf(s.Rate, "%g/%g", &frames, &seconds); err != nil || source.Rate(seconds/frames) == 0 {
		return 0
	}
	return frames / seconds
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
