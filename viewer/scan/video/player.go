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

var errMissedSeek = errors.New("ffmpeg did not seek to the frame")

// player keeps one ffmpeg running while frames are asked for in order, and starts another to seek.
type player struct {
	path string
	size image.Point
	gray bool
	life context.Context
	end  context.CancelFunc

	mutex     sync.Mutex
	timeline  *timeline // nil if seeking by time would not be exact
	child     *exec.Cmd
	output    io.Reader
	complaint *helper.Complaint // nil if child has sought, and so logs more than its errors
	next      int               // the frame that output gives next
	recent    []*frame.Frame    // those just before next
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
	f, err := p.play(i)
	if err != nil && p.complaint == nil && p.timeline != nil && p.life.Err() == nil {
		p.timeline = nil // counting from the start is slow, but sure
		return p.play(i)
	}
	return f, err
}

func (p *player) play(i int) (*frame.Frame, error) {
	keep := min(max(maxRecentBytes/(4*p.size.X*p.size.Y), 1), maxRecent)
	if oldest := p.next - len(p.recent); p.child == nil || i < oldest || i > p.next+maxSkip {
		first := i
		if i == oldest-1 {
			first = max(i+1-keep, 0)
		}
		if err := p.start(first); err != nil {
			p.stop()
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
		exit := p.child.Wait()
		if p.complaint == nil {
			return nil, errMissedSeek
		}
		return nil, fmt.Errorf("ffmpeg cannot decode it: %s", p.complaint.Cause(exit))
	}
	f := &frame.Frame{Image: img, White: math.MaxUint8}
	if p.gray {
		f = frame.New(f.Gray(frame.Red))
	}
	return f, nil
}

func (p *player) start(first int) error {
	p.stop()
	var seeking []string
	var log io.Reader
	trim := fmt.Sprintf("trim=start_frame=%d", first)
	if first > 0 && p.timeline != nil {
		seeking, trim = p.timeline.seek(first)
	}
	// At exactly one frame a second, no version of ffmpeg drops or repeats any; the option that asks for that has changed its name.
	// The step through rgb24 drops any alpha, which a frame must not have.
	filters := trim + ",settb=1,setpts=N,scale=flags=bilinear+accurate_rnd+full_chroma_int,format=rgb24"
	child, err := helper.FFmpeg.Command(p.life, slices.Concat([]string{"-nostdin"}, inputArguments(p.path, seeking...),
		[]string{"-map", "0:V:0", "-vf", filters, "-r", "1", "-f", "rawvideo", "-pix_fmt", "rgba", "-threads", "1", "pipe:1"})...)
	if err != nil {
		return err
	}
	if p.complaint = nil; seeking == nil {
		p.complaint = &helper.Complaint{Path: p.path}
		child.Stderr = p.complaint
	} else if log, err = child.StderrPipe(); err != nil {
		return err
	}
	if p.output, err = child.StdoutPipe(); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	if p.child, p.next = child, first; seeking != nil && !landsAt(log, p.timeline.times[first]) {
		return errMissedSeek
	}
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
