package scan

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"sonolens/assets/sharedtest"
	"sonolens/viewer/frame"
)

// readAll opens a file and decodes its frames in order, calling each after every one.
func readAll(b *testing.B, path string, each func(i int)) {
	s, err := Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	for i := range s.Frames {
		if _, err := s.Frame(i); err != nil {
			b.Fatal(err)
		}
		each(i)
	}
}

// BenchmarkAgainstPydicom reports pydicom's best time over ours, for reading a file and decoding all its frames.
func BenchmarkAgainstPydicom(b *testing.B) {
	python := os.Getenv("SONOLENS_PEER_PYTHON")
	if python == "" {
		b.Skip("SONOLENS_PEER_PYTHON does not name a Python with pydicom")
	}
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(b, "dicom"), "*.dcm"))
	var logSum, files, peerSum, ownSum float64
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			peer, err := strconv.ParseFloat(strings.TrimSpace(tool(b, python, "../../scripts/peers/pydicom_decode.py", path)), 64)
			if err != nil {
				b.Fatal(err)
			}
			if peer == 0 || strings.Contains(path, "HTJ2K") {
				b.Skip("not decoded by both")
			}
			own := math.Inf(1)
			for b.Loop() {
				start := time.Now()
				readAll(b, path, func(int) {})
				own = min(own, time.Since(start).Seconds())
			}
			b.ReportMetric(peer/own, "x-pydicom")
			logSum, files, peerSum, ownSum = logSum+math.Log(peer/own), files+1, peerSum+peer, ownSum+own
		})
	}
	b.Run("all", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(files, "files")
		b.ReportMetric(math.Exp(logSum/files), "x-pydicom-geomean")
		b.ReportMetric(peerSum/ownSum, "x-pydicom-total")
	})
}

// longCine saves 1,000 frames of 800×600 in the given way. Compressed ones repeat the same ten.
func longCine(b *testing.B, kind string, colored bool) string {
	const frames, distinct = 1000, 10
	size := image.Pt(800, 600)
	var made [distinct]*frame.Frame
	for i := range made {
		made[i] = speckle(size, i, colored)
	}
	clip := Clip{Frames: distinct, Synthetic: "a test", Frame: func(i int) (*frame.Frame, error) { return made[i%distinct], nil }}
	switch kind {
	case "MP4":
		looped := filepath.Join(b.TempDir(), "long.mp4")
		tool(b, "ffmpeg", "-v", "error", "-stream_loop", "99", "-i", saveVideo(b, "short.mp4", clip), "-c", "copy", looped)
		return looped
	case "raw":
		path := filepath.Join(b.TempDir(), "long.dcm")
		file, err := os.Create(path)
		if err != nil {
			b.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		if clip.Frames = frames; WriteDerivedDICOM(file, clip) != nil {
			b.Fatal("cannot write the cine")
		}
		return path
	}
	short := string(load(b, transcode(b, saveDerived(b, clip), map[string]string{
		"RLE": "dcmcrle -ot", "JPEG": "dcmcjpeg +eb -ot", "lossless-JPEG": "dcmcjpeg -ot", "JPEG-LS": "dcmcjpls -ot", "JPEG-2000": "gdcmconv --j2k",
	}[kind])))
	const count, pixelsStart, endLength = "\x28\x00\x08\x00IS", "\xe0\x7f\x10\x00OB\x00\x00\xff\xff\xff\xff\xfe\xff\x00\xe0\x00\x00\x00\x00", 8
	header, items, ok := strings.Cut(short, pixelsStart)
	if !ok {
		b.Fatal("the pixel data has an offset table")
	}
	header = strings.Replace(header, count+"\x02\x0010", count+"\x04\x001000", 1)
	items, end := items[:len(items)-endLength], items[len(items)-endLength:]
	return save(b, "long.dcm", []byte(header+pixelsStart+strings.Repeat(items, frames/distinct)+end))
}

// BenchmarkLongCine plays a cine through once; run it with -benchtime 1x. The heap is this process's, without its children.
func BenchmarkLongCine(b *testing.B) {
	needHelpers(b)
	for _, name := range strings.Fields("raw RLE RLE/colour JPEG/colour lossless-JPEG JPEG-LS JPEG-2000 MP4/colour") {
		b.Run(name, func(b *testing.B) {
			kind, _, colored := strings.Cut(name, "/")
			path := longCine(b, kind, colored)
			runtime.GC()
			runtime.GC() // the second empties the pools
			var first time.Duration
			var heap uint64
			frames := 0
			for b.Loop() {
				start := time.Now()
				readAll(b, path, func(i int) {
					if frames++; i == 0 {
						first = time.Since(start)
					} else if i%50 == 0 {
						var stats runtime.MemStats
						runtime.ReadMemStats(&stats)
						heap = max(heap, stats.HeapInuse)
					}
				})
			}
			b.ReportMetric(first.Seconds()*1000, "ms-to-first")
			b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
			b.ReportMetric(float64(heap)/1e6, "MB-heap")
		})
	}
}

func BenchmarkRecognize10000WithoutExtension(b *testing.B) {
	content, folder := load(b, saveDerived(b, speckleClip(image.Pt(8, 8), 1, false))), b.TempDir()
	paths := make([]string, 10_000)
	for i := range paths {
		paths[i] = filepath.Join(folder, fmt.Sprint("IM", i))
		if err := os.WriteFile(paths[i], content, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		for _, path := range paths {
			if !Recognize(path) {
				b.Fatal(path)
			}
		}
	}
}
