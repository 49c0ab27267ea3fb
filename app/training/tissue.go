package training

import (
	"context"
	"fmt"
	"math/rand/v2"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/inference/synth"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// TissueJob makes the optical domain: pictures of tissue with lesions, and their masks.
type TissueJob struct {
	// Photographs is a folder of photographs of meat, and Masks a study whose training masks give the lesions' shapes, which are otherwise made up.
	Photographs, Masks, Output string
	Count, Size                int
	Seed                       uint64

	// Warn and Progress are required.
	Warn     func(message string)
	Progress func(done, total int)
}

// Run writes tissue-N.png and tissue-N_mask.png into a folder of their own.
func (job TissueJob) Run(ctx context.Context) error {
	const mostPictures, smallest, largest = 100000, 64, 2048
	switch {
	case job.Count < 1 || job.Count > mostPictures:
		return fmt.Errorf("count %d is not from 1 to %d", job.Count, mostPictures)
	case job.Size < smallest || job.Size > largest:
		return fmt.Errorf("size %d is not from %d to %d", job.Size, smallest, largest)
	}
	return output.WriteAll(job.Output, output.Run{Command: "synth tissue", Alone: true}, func(out *output.Folder) error { return job.write(ctx, out) })
}

func (job TissueJob) write(ctx context.Context, out *output.Folder) error {
	shapes, err := job.readShapes(ctx)
	if err != nil {
		return err
	}
	textures, err := job.readTextures(ctx)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(job.Seed, 0))
	order := random.Perm(len(shapes))
	for i := range job.Count {
		if err := ctx.Err(); err != nil {
			return err
		}
		picture, lesions := synth.Tissue(textures, shapes[order[i%len(order)]], job.Size, random)
		stem := fmt.Sprintf("tissue-%04d", i+1)
		const maker = "sonolens synth tissue"
		if err := out.Write(stem+"_mask.png", output.DataSet, pipeline.PNG(lesions.Gray(), maker)); err != nil {
			return err
		}
		if err := out.Write(stem+".png", output.DataSet, pipeline.PNG(picture, maker)); err != nil {
			return err
		}
		job.Progress(i+1, job.Count)
	}
	return nil
}

func (job TissueJob) readShapes(ctx context.Context) ([]*mask.Mask, error) {
	if job.Masks == "" {
		const mostShapes = 600
		return synth.LesionShapes(min(job.Count, mostShapes), min(job.Size, 512), job.Seed), nil
	}
	cases, err := openTraining(job.Masks, job.Warn)
	if err != nil {
		return nil, err
	}
	r, err := newReader(Reading{}, true, job.Warn)
	if err != nil {
		return nil, err
	}
	if cases, err = r.labelled(job.Masks, cases); err != nil {
		return nil, err
	}
	return readCases(ctx, r, cases, func(_ *frame.Frame, lesions *mask.Mask) *mask.Mask { return lesions })
}

func (job TissueJob) readTextures(ctx context.Context) ([]synth.Texture, error) {
	cases, err := openTraining(job.Photographs, job.Warn)
	if err != nil {
		return nil, err
	}
	r, err := newReader(wholePictures, false, job.Warn)
	if err != nil {
		return nil, err
	}
	textures, err := readCases(ctx, r, cases, func(photograph *frame.Frame, _ *mask.Mask) synth.Texture {
		return synth.NewTexture(photograph)
	})
	return synth.RichestTextures(textures), err
}
