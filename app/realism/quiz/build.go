package quiz

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/viewer/frame"
)

// Job asks for a quiz.
type Job struct {
	Real      string
	Synthetic []string
	Output    string
	Exclude   imageset.Exclusion
	// RealCount and Each are the questions from the real set and from each synthetic one.
	RealCount, Each, Examples int
	// Size is the pictures' side. With 0 it is the shortest among them, so that none is enlarged while others are sharp.
	Size int
	Seed uint64
	Warn func(message string)
}

// DefaultJob has the paper's numbers. It still needs its folders and Warn.
func DefaultJob() Job { return Job{RealCount: 60, Each: 30, Examples: 6, Seed: 1} }

func (job Job) validate() error {
	switch {
	case job.Real == "" || len(job.Synthetic) == 0 || job.Output == "":
		return errors.New("a quiz needs a real set, a synthetic one, and a folder of its own")
	case job.RealCount < 1 || job.Each < 1 || job.Examples < 0:
		return errors.New("a quiz needs at least one question from each set, and cannot have fewer than 0 examples")
	case max(job.RealCount, job.Each, job.Examples) > MaxPictures || job.Examples+job.RealCount+job.Each*len(job.Synthetic) > MaxPictures:
		return fmt.Errorf("a quiz has at most %d pictures", MaxPictures)
	case job.Size != 0 && (job.Size < MinSize || job.Size > MaxSize):
		return fmt.Errorf("size %d is not from %d to %d", job.Size, MinSize, MaxSize)
	}
	if answers, _ := os.ReadDir(filepath.Join(job.Output, HandoutFolder, answerFolder)); len(answers) > 0 {
		return fmt.Errorf("%s holds a quiz that has answers; choose another folder", job.Output)
	}
	return nil
}

// item is a picture that has been chosen.
type item struct {
	source
	picture *frame.Frame
}

// Run builds the quiz in a folder of its own. The same pictures and seed give the same quiz.
func (job Job) Run(ctx context.Context) (*Quiz, error) {
	if err := job.validate(); err != nil {
		return nil, err
	}
	sets, err := imageset.OpenAll(append([]string{job.Real}, job.Synthetic...), job.Warn)
	if err != nil {
		return nil, err
	}
	realSet, _, err := job.Exclude.Apply(sets[0], sets[1:])
	if err = cmp.Or(err, sets[0].SaveKey()); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(job.Seed, 0))
	items, err := job.choose(ctx, realSet, job.Examples+job.RealCount, uses{}, random)
	if err != nil {
		return nil, err
	}
	k, used := key{Seed: job.Seed}, uses{}
	for _, set := range sets[1:] {
		chosen, err := job.choose(ctx, set, job.Each, used, random)
		if err != nil {
			return nil, err
		}
		for i := range chosen {
			chosen[i].Set = set.Name
		}
		items, k.Sets = append(items, chosen...), append(k.Sets, set.Name)
	}
	var q *Quiz
	err = output.WriteAll(job.Output, output.Run{Command: "quiz build", Alone: true}, func(out *output.Folder) (err error) {
		q, err = job.write(out, k, items)
		return err
	})
	return q, err
}

// uses counts the pictures chosen under each file's name and of each patient. Synthetic sets share one,
// because they often draw the same slices under the same names, and a shape seen twice would stand out.
type uses map[string]int

func (u uses) compare(a, b imageset.Picture) int {
	return cmp.Or(u["file "+a.Name]-u["file "+b.Name], u["patient "+a.Unit()]-u["patient "+b.Unit()])
}

func (u uses) add(p imageset.Picture) {
	u["file "+p.Name]++
	u["patient "+p.Unit()]++
}

// choose draws pictures from as many patients as it can, and passes over those that cannot be read.
func (job Job) choose(ctx context.Context, set *imageset.Set, count int, used uses, random *rand.Rand) ([]item, error) {
	left, err := set.Pictures(ctx, job.Warn)
	if err != nil {
		return nil, err
	}
	random.Shuffle(len(left), func(i, j int) { left[i], left[j] = left[j], left[i] })
	var items []item
	for len(items) < count {
		if have := len(items) + len(left); have < count {
			return nil, fmt.Errorf("the quiz needs %d images from %s, which has %d", count, set.Root, have)
		}
		next := slices.MinFunc(left, used.compare)
		left = slices.DeleteFunc(left, func(p imageset.Picture) bool { return p == next })
		problems := imageset.Reading{HideText: true}.Read(ctx, []imageset.Picture{next}, func(_ int, in *pipeline.Input) error {
			used.add(next)
			items = append(items, item{source{File: next.Alias, Frame: next.Frame}, frame.New(in.Prepared.Gray(frame.Luma))})
			return nil
		})
		if err := imageset.WarnOnly(ctx, problems, 1, job.Warn); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// write shuffles the questions before it writes any, so that the files' times say nothing either.
func (job Job) write(out *output.Folder, k key, items []item) (*Quiz, error) {
	side, content := cmp.Or(job.Size, MaxSize), sha256.New()
	for _, it := range items {
		if job.Size == 0 {
			side = max(min(side, it.picture.Size().X, it.picture.Size().Y), MinSize)
		}
		content.Write(it.picture.Gray(frame.Luma).Pix)
	}
	// With the seed alone, every quiz of these numbers would have the same answers.
	questions, random := items[job.Examples:], rand.New(rand.NewPCG(job.Seed, binary.BigEndian.Uint64(content.Sum(nil))))
	random.Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })

	q := &Quiz{Examples: job.Examples, Questions: len(questions), folder: filepath.Join(job.Output, HandoutFolder)}
	shown := sha256.New()
	relative := func(path string) string {
		name, _ := filepath.Rel(job.Output, path) // it lies within
		return name
	}
	for i, it := range items {
		path := q.Example(i)
		if i >= job.Examples {
			path, k.Sources = q.Question(i-job.Examples), append(k.Sources, it.source)
		}
		// Without compression, smooth pictures are no smaller than speckled ones.
		encoder, picture := png.Encoder{CompressionLevel: png.NoCompression}, it.picture.Resize(image.Pt(side, side)).Gray(frame.Luma)
		if err := out.Write(relative(path), output.Result, func(w io.Writer) error { return encoder.Encode(io.MultiWriter(w, shown), picture) }); err != nil {
			return nil, err
		}
	}
	q.ID = hex.EncodeToString(shown.Sum(nil)[:8])
	k.ID = q.ID
	if err := out.WriteJSON(keyFile, output.Result, k); err != nil {
		return nil, err
	}
	return q, out.WriteJSON(HandoutFolder+"/"+manifestFile, output.Result, q)
}
