package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"sonolens/app/synthesis"
	"sonolens/inference"
	"sonolens/inference/synth/tee"
)

func init() { register("synth", newSynthTEECommand) }

func newSynthTEECommand() *cobra.Command {
	job := synthesis.DefaultJob()
	var output, hearts, viewFile string
	var names []string
	var model inference.Options
	cmd := &cobra.Command{
		Use:   "tee -o DIR",
		Short: "Make labelled echocardiograms of the standard views from heart models",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			views, err := synthesis.LoadViews(viewFile)
			if err != nil {
				return err
			}
			if job.Views, err = synthesis.ChooseViews(views, names); err != nil {
				return err
			}
			if err := job.Validate(); err != nil {
				return err
			}
			if job.Hearts, err = synthesis.OpenHearts(cmd.Context(), hearts); err != nil {
				return err
			}
			return withTranslator(model.Model != "", model, func(generator *inference.Translator) error {
				if generator != nil {
					job.Generator, job.GeneratorName = generator, filepath.Base(model.Model)
				}
				if err := suitGenerator(cmd, &job); err != nil {
					return err
				}
				job.Progress = progress(cmd, "synthesizing")
				result, err := job.Run(cmd.Context(), output)
				if err != nil {
					return err
				}
				if warning := result.Warning(); warning != "" {
					say(cmd, "%s", warning)
				}
				return printResult(cmd, result, "%s", result)
			})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addOutputFlag(cmd, &output, "the data set's own folder")
	flags.StringSliceVar(&names, "view", []string{tee.AllViews}, "views by name, such as me-4ch, or by guideline number")
	flags.IntVar(&job.Count, "count", job.Count, "images of each view")
	flags.IntVar(&job.Frames, "frames", job.Frames, "make each image a cine of one beat, with this many frames")
	flags.Uint64Var(&job.Seed, "random-seed", job.Seed, "the same seed gives the same files")
	flags.StringVar(&hearts, "hearts", "", "an atlas, or tagged VTK meshes or label volumes (default: a schematic heart)")
	parsedFlag(cmd, &job.HeartSeeds, synthesis.ParseSeeds, "heart-seeds", "FIRST-LAST", job.HeartSeeds.String(), "the hearts to sample; 0 is the mean")
	flags.StringVar(&viewFile, "view-file", "", "a TOML file of more views")
	flags.IntVar(&job.Size, "size", job.Size, "side of the images in pixels")
	choiceFlag(cmd, &job.Renderer, synthesis.Renderers(), "renderer", "how a slice is drawn; with --model, as that was trained unless given")
	addModelFlags(cmd, &model)
	generator := flags.Lookup("model")
	model.Model, generator.DefValue, generator.Usage = "", "", "an ONNX generator that the drawn slice goes through"
	for s := range tee.SettingCount {
		d := s.Describe()
		parsedFlag(cmd, &job.Ranges[s], tee.ParseRange, d.Name, "LO,HI", d.Default.String(), d.Usage)
	}
	flags.Lookup(tee.ConeAngle.String()).Usage += "; with --model, the one it was trained on unless given"
	noEffectIf(cmd, func() bool { return job.Frames > 1 }, "in a cine, which has every phase", tee.Phase.String())
	noEffectWithout(cmd, "model", "device", "range")
	return cmd
}

// suitGenerator takes the renderer and the cone from the job's generator, unless they were given.
func suitGenerator(cmd *cobra.Command, job *synthesis.Job) error {
	if !cmd.Flags().Changed("renderer") {
		job.Renderer = synthesis.RendererFor(job.Generator)
	}
	if !cmd.Flags().Changed(tee.ConeAngle.String()) {
		job.Ranges[tee.ConeAngle] = synthesis.ConeFor(job.Generator)
	}
	var ignored []string
	for _, setting := range job.Renderer.Ignores() {
		ignored = append(ignored, setting.String())
	}
	return refuseFlagsIf(cmd, true, "with --renderer "+job.Renderer.String(), ignored...)
}
