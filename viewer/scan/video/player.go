package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/helper"
)

const (
	// Reading through this many frames is quicker than starting ffmpeg again.
	maxSkip = 40
	// The latest frames are kept, for requests that arrive out of order and for stepping back.
	maxRecent      = 8
	maxRecentBytes = 32 << 20
)

// player keeps one ffmpeg running while frames are asked for in order, and starts another to seek.
type player struct {
	path  string
	size  image.Point
	gray  bool
	times []float64 // nil if seeking by time would not be exact
	life  context.Context
	end   context.CancelFunc

	mutex  sync.Mutex
	child  *exec.Cmd
	output io.Reader
	next   int            // the frame that output gives next
	recent []*frame.Frame // those just before next
}

func newPlayer(path string) *player {
	p := &player{path: path}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

func (p *player) frame(i int) (*frame.Frame, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.life.Err() != nil {
		return nil, os.ErrClosed
	}
	keep := min(max(maxRecentBytes/(4*p.size.X*p.size.Y), 1), maxRecent)
	if oldest := p.next - len(p.recent); p.child == nil || i < oldest || i > p.next+maxSkip {
		first := i
		if i == oldest-1 {
			first = max(i+1-keep, 0)
		}
		if err := p.start(first); err != nil {
			return nil, err
		}
	}
	for ; p.next <= i; p.next++ {
		f, err := p.read()
		if err != nil {
			p.stop()
			return nil, err
		}
		p.recent = append(slices.Delete(p.recent, 0, max(len(p.recent)+1-keep, 0)), f)
	}
	return p.recent[len(p.recent)-(p.next-i)], nil
}

func (p *player) read() (*frame.Frame, error) {
	child := p.child.Process
	watchdog := time.AfterFunc(timeLimit, func() { _ = child.Kill() })
	defer watchdog.Stop()
	img := image.NewRGBA(image.Rectangle{Max: p.size})
	if _, err := io.ReadFull(p.output, img.Pix); err != nil {
		return nil, errors.New("ffmpeg cannot decode it; the video may be damaged")
	}
	f := &frame.Frame{Image: img, White: math.MaxUint8}
	if p.gray {
		f = frame.New(f.Gray(frame.Red))
	}
	return f, nil
}

func (p *player) start(first int) error {
	p.stop()
	args, skip := []string{"-nostdin"}, first
	if first > 0 && p.times != nil {
		// Nearer to the wanted frame, as ffmpeg rounds to the stream's ticks, which in AVI are whole frames.
		between := (p.times[first-1] + 3*p.times[first]) / 4
		args, skip = append(args, "-seek_timestamp", "1", "-ss", fmt.Sprintf("%.6f", between)), 0
	}
	// The step through rgb24 drops any alpha, which a frame must not have.
	filters := fmt.Sprintf("trim=start_frame=%d,scale=flags=bilinear+accurate_rnd+full_chroma_int,format=rgb24", skip)
	args = append(append(args, inputArguments(p.path)...),
		"-map", "0:V:0", "-vsync", "passthrough", "-vf", filters, "-f", "rawvideo", "-pix_fmt", "rgba", "-threads", "1", "pipe:1")
	child, err := helper.FFmpeg.Command(p.life, args...)
	if err != nil {
		return err
	}
	if p.output, err = child.StdoutPipe(); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	p.child, p.next = child, first
	return nil
}

func (p *player) stop() {
	if p.child != nil {
		_ = p.child.Process.Kill()
		_ = p.child.Wait() // it was killed, so its status says nothing
	}
	p.child, p.recent = nil, nil
}

func (p *player) close() error {
	p.end() // also frees a caller that is waiting for a frame
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stop()
	return nil
}
