// Package peertest runs scikit-image's MorphGAC for the benchmarks that are compared with it.
package peertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/segmenter/mask"
)

// Variable names the environment variable that holds a Python with scikit-image.
const Variable = "SONOLENS_PEER_PYTHON"

// Available reports whether there is a peer to run.
func Available() bool { return os.Getenv(Variable) != "" }

// Case is one contour, with the mask that the peer must arrive at too.
type Case struct {
	Picture *image.Gray
	Seed    image.Point
	Params  any // a segmenter.Params, whose own tests import this package
	Want    *mask.Mask
}

// Seconds returns the mean time that scikit-image takes for the cases' edge maps and evolutions.
func Seconds(tb testing.TB, cases []Case) float64 {
	tb.Helper()
	var jobs []map[string]any
	for _, c := range cases {
		folder := tb.TempDir()
		picture, want := filepath.Join(folder, "picture.png"), filepath.Join(folder, "want.png")
		if err := errors.Join(save(picture, c.Picture), save(want, c.Want.Gray())); err != nil {
			tb.Fatal(err)
		}
		jobs = append(jobs, map[string]any{"image": picture, "mask": want, "x": c.Seed.X, "y": c.Seed.Y, "params": c.Params})
	}
	request, err := json.Marshal(jobs)
	if err != nil {
		tb.Fatal(err)
	}
	peer := exec.CommandContext(tb.Context(), os.Getenv(Variable), filepath.Join(sharedtest.Root(), "scripts", "peers", "skimage_morphgac.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(request), os.Stderr
	reply, err := peer.Output()
	var seconds float64
	if err = errors.Join(err, json.Unmarshal(reply, &seconds)); err != nil {
		tb.Fatal(err)
	}
	return seconds
}

func save(path string, picture image.Image) error {
	var data bytes.Buffer
	return errors.Join(png.Encode(&data, picture), os.WriteFile(path, data.Bytes(), 0o600))
}
