package augment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/app/report"
	"sonolens/viewer/frame"
)

// Export describes a study's data set for nnU-Net.
type Export struct {
	Training int    `json:"training"`
	Test     int    `json:"test"`
	Splits   int    `json:"splits"`
	Output   string `json:"output"`
}

func (e Export) String() string {
	return fmt.Sprintf("%d training images, %d test images and %d splits for nnU-Net are in %s. Some lettering can be missed: look through the images before sharing.",
		e.Training, e.Test, e.Splits, e.Output)
}

// ExportNNUNet trains nothing. It writes the study's pictures into Output, which must be theirs alone,
// as one nnU-Net v2 data set with a split for each U-Net.
func (job Job) ExportNNUNet(ctx context.Context) (result Export, err error) {
	err = output.WriteAll(job.Output, output.Run{Command: "augment-study --nnunet", Alone: true}, func(out *output.Folder) (err error) {
		result, err = job.exportNNUNet(ctx, out)
		return err
	})
	return result, err
}

func (job Job) exportNNUNet(ctx context.Context, out *output.Folder) (Export, error) {
	job.Mix = Union // the only one that nnU-Net has
	p, err := job.plan(ctx)
	if err != nil {
		return Export{}, err
	}
	e := &nnUNet{folder: out, names: map[*sample]string{}, cases: [][]string{{"identifier", "scan", "frame", "patient"}}}
	problems := []error{e.add(ctx, "test", "Ts", p.test), e.add(ctx, "real", "Tr", slices.Concat(p.pool...))}
	for i, s := range p.synthetic {
		problems = append(problems, e.add(ctx, fmt.Sprint("synthetic", i+1), "Tr", s.samples))
	}
	result := Export{Training: len(e.names) - len(p.test), Test: len(p.test), Splits: len(p.cells()), Output: job.Output}
	for name, content := range e.describe(p, result.Training) {
		problems = append(problems, out.Write(name, output.DataSet, content))
	}
	return result, cmp.Or(problems...)
}

type nnUNet struct {
	folder *output.Folder
	names  map[*sample]string
	cases  [][]string
}

// add writes pictures without their lettering, and masks of 1 on 0.
func (e *nnUNet) add(ctx context.Context, prefix, part string, samples []*sample) error {
	for i, s := range samples {
		e.names[s] = fmt.Sprintf("%s_%05d", prefix, i+1)
		e.cases = append(e.cases, append([]string{e.names[s]}, s.cells()...))
	}
	return cmp.Or(imageset.Reading{HideText: true}.Read(ctx, pictures(samples), func(i int, in *pipeline.Input) error {
		name, label, mark := e.names[samples[i]], samples[i].truth.Crop(in.Area).Gray(), ""
		for at, value := range label.Pix {
			label.Pix[at] = min(value, 1)
		}
		if samples[i].patient == "" {
			mark = "a synthetic image of an augmentation study"
		}
		return cmp.Or(
			e.folder.Write("images"+part+"/"+name+"_0000.png", output.DataSet, pipeline.PNG(in.Prepared.Gray(frame.Luma), mark)),
			e.folder.Write("labels"+part+"/"+name+".png", output.DataSet, pipeline.PNG(label, "")))
	})...)
}

func (e *nnUNet) describe(p *plan, training int) report.Bundle {
	named := func(samples []*sample) (names []string) {
		for _, s := range samples {
			names = append(names, e.names[s])
		}
		return names
	}
	var splits []map[string][]string
	legend := [][]string{{"nnunet_fold", "synthetic", "share", "fold"}}
	for i, c := range p.cells() {
		splits = append(splits, map[string][]string{"train": named(slices.Concat(p.trainingSamples(c))), "val": named(p.validation(c.fold))})
		set := ""
		if c.synthetic != nil {
			set = output.Cell(c.synthetic.Name)
		}
		legend = append(legend, []string{strconv.Itoa(i), set, strconv.Itoa(c.share), strconv.Itoa(c.fold + 1)})
	}
	files := report.Bundle{}
	files.AddJSON("dataset.json", map[string]any{
		"channel_names": map[string]string{"0": "US"}, "labels": map[string]int{"background": 0, "structure": 1},
		"numTraining": training, "file_ending": ".png",
	})
	files.AddJSON("splits_final.json", splits)
	files.AddCSV("folds.csv", slices.Values(legend))
	files.AddCSV("cases.csv", slices.Values(e.cases))
	return files
}
