package study

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"sonolens/app/output"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const identityFile, identityVersion = "identity.json", 1

// identity says which picture the annotations beside it were made on. Each test is dearer than the one before, and forgives more.
type identity struct {
	Version  int       `json:"format_version"`
	Modified time.Time `json:"modified"`
	sample
	SHA256 string `json:"sha256,omitempty"`
	Pixels string `json:"pixels_sha256,omitempty"` // which outlasts a new header, or another lossless format
}

// sample finds a file among many.
type sample struct {
	Bytes  int64  `json:"bytes"`
	Digest string `json:"sample_sha256"`
}

// glance reads little of a file. A detached header says nothing of its picture, so there it takes the pixels.
func glance(path string) identity {
	if isDetached(path) {
		return identity{Version: identityVersion, sample: sample{0, pixelDigest(path)}}
	}
	info, err := os.Stat(path)
	if err != nil {
		return identity{}
	}
	return identity{Version: identityVersion, Modified: info.ModTime().UTC(), sample: sample{info.Size(), sampleDigest(path)}}
}

// sampleDigest is the SHA-256 of a file's start, middle and end.
func sampleDigest(path string) string {
	const sampleLength = 16 << 10
	sum := sha256.New()
	if file, err := os.Open(path); err == nil {
		length, _ := file.Seek(0, io.SeekEnd)
		for _, at := range []int64{0, length / 2, max(length-sampleLength, 0)} {
			_, _ = io.Copy(sum, io.NewSectionReader(file, at, sampleLength)) // a part matches nothing
		}
		_ = file.Close()
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// pixelDigest covers the first, middle and last frames. It is empty if they cannot be read.
func pixelDigest(path string) string {
	file, err := scan.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, file.Size, file.Frames) // a hash does not fail
	for _, index := range slices.Compact([]int{0, file.Frames / 2, file.Frames - 1}) {
		f, err := file.Frame(index)
		if err != nil {
			return ""
		}
		sum.Write(f.Gray(frame.Luma).Pix)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// readIdentity is zero for the annotations of version 0.1.0, which had none.
func readIdentity(folder string) (id identity) {
	content, _ := os.ReadFile(filepath.Join(folder, identityFile))
	if json.Unmarshal(content, &id) != nil {
		return identity{}
	}
	return id
}

// fits reports whether a file shows the picture, and returns the identity that knows it most quickly.
func (id identity) fits(path string) (identity, bool) {
	now := glance(path)
	if id.Version > identityVersion || now.sample == id.sample && now.Modified.Equal(id.Modified) {
		return id, true
	}
	now.SHA256, now.Pixels = output.FileDigest(path), id.Pixels
	if id.Version == 0 || now.SHA256 == id.SHA256 && !isDetached(path) {
		return now, true
	}
	return now, id.Pixels != "" && id.Pixels == pixelDigest(path)
}

// KeepIdentity ties a folder of annotations to a case's picture. Call it before anything is saved there.
func (c Case) KeepIdentity(folder string) error {
	stored := readIdentity(folder)
	if stored.Pixels != "" || stored.Version > identityVersion {
		return nil
	}
	id, same := stored.fits(c.Path)
	if id.Pixels = pixelDigest(c.Path); !same || id.Version == 0 || id == stored {
		return nil // the next opening reports a scan that was replaced or removed meanwhile
	}
	return output.WriteJSON(filepath.Join(folder, identityFile), id)
}

// isWritable also holds back a user whom the system would let write anywhere.
// Windows calls a folder read-only when it merely has an icon of its own, as Documents has.
func isWritable(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && (info.Mode()&0o222 != 0 || runtime.GOOS == "windows")
}
