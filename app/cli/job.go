package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"sonolens/app/batch"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// jobFlags are what evaluate, sweep and repeatability have in common.
type jobFlags struct {
	job              evaluate.Job
	model, assistant inference.Options
	output, from     string
	report           evaluate.ReportOptions
	earlier          *evaluate.Record // read from the file of --from
}

// recordedFlags are those that --from stands in for, beside MorphGAC's.
var recordedFlags = []string{"split", "size", "channel", "scan-channel", "method", "on", "annotator", "reference", "include-unaccepted", "corrections", "range", "vary", "metric", "tune", "report-on", "label"}

// addJobFlags takes the default size, and says in words what the default split is.
func addJobFlags(cmd *cobra.Command, size int, usualSplit string) *jobFlags {
	f := &jobFlags{job: evaluate.Job{Protocol: evaluate.PaperProtocol()}}
	flags, protocol := cmd.Flags(), &f.job.Protocol
	addOutputFlag(cmd, &f.output, "folder for the results")
	addRealNamesFlag(cmd)
	flags.StringVar(&protocol.Reference, "reference", "",
		"the annotator, or consensus, whose finished cases are the truth (default: the masks that came with the study, else your own)")
	addUnacceptedFlag(cmd, &protocol.Unaccepted)
	flags.StringVar(&protocol.Split, "split", "", "a split's name, or all (default: "+usualSplit+")")
	flags.IntVar(&protocol.Size, "size", size, "side of the square that scans are resized to; 0 keeps their size")
	parsedFlag(cmd, &protocol.TranslationChannel, frame.ParseChannel, "channel", "luma|red|green|blue",
		string(protocol.TranslationChannel), "channel of the translation that is segmented")
	parsedFlag(cmd, &protocol.ScanChannel, frame.ParseChannel, "scan-channel", "luma|red|green|blue",
		string(protocol.ScanChannel), "channel of a colour scan that is segmented")
	flags.StringVar(&f.from, "from", "", "the JSON file of an earlier run: take its settings, and check that the scores are the same")
	flags.StringVar(&f.report.Note, "note", "", "your own words for the top of the report")
	addAllPlotsFlag(cmd, &f.report.AllPlots)
	flags.BoolVar(&f.report.NoGallery, "no-gallery", false, "keep the study's images out of the report")
	addModelFlags(cmd, &f.model)
	addParamFlags(cmd, &protocol.Params, segmenter.Settings())
	return f
}

// addMethodFlags adds --method and what the methods need.
func (f *jobFlags) addMethodFlags(cmd *cobra.Command) {
	addMethodsFlag(cmd, &f.job.Protocol.Methods,
		fmt.Sprintf("what to score, of %s; the first is tested against the rest", methods(outline.Methods(outline.InEvaluation))))
	f.job.Protocol.On = pipeline.OnScan
	choiceFlag(cmd, &f.job.Protocol.On, pipeline.Pictures(), "on", "the image that MorphGAC runs on, for the method assist+gac")
	cmd.Flags().StringVar(&f.job.MaskFolder, "masks", "", "a folder of masks from elsewhere, for method folder")
	cmd.Flags().StringVar(&f.job.Protocol.Annotator, "annotator", "", "whose masks method annotations takes (default: your own)")
	modelFlag(cmd, &f.assistant.Model, "assistant", inference.DefaultAssistant, "the network that outlines, where --model names a translator")
}

// settle fills in what follows from the flags that were given, and refuses those that the methods have no use for.
func (f *jobFlags) settle(cmd *cobra.Command) error {
	fill := f.fillDefaults
	if f.from != "" {
		fill = f.readEarlier
	}
	if err := fill(cmd); err != nil {
		return err
	}
	on, scored := f.job.Protocol.On, methods(f.job.Protocol.Methods)
	if scored.outlineByModel(cmd, on) {
		f.assistant.Model, f.assistant.Range = f.model.Model, cmp.Or(f.model.Range, f.assistant.Range)
	}
	return cmp.Or(
		scored.checkModelFlags(cmd, on),
		scored.refuseUnless(cmd, scored.translate(on), "channel"),
		scored.refuseUnless(cmd, slices.Contains(scored, outline.Assistant), "corrections"),
		scored.refuseUnless(cmd, scored.use(outline.UsesFolder), "masks"))
}

func (f *jobFlags) fillDefaults(cmd *cobra.Command) error {
	protocol, given := &f.job.Protocol, cmd.Flags().Changed
	if !given("method") && (given("masks") || given("annotator")) {
		protocol.Methods = nil
	}
	if given("masks") {
		protocol.Methods = append(protocol.Methods, outline.Folder)
	}
	if given("annotator") {
		protocol.Methods = append(protocol.Methods, outline.Annotations)
	}
	// Only the paper's settings for seeds call for the paper's size.
	if !given("size") && !slices.ContainsFunc(protocol.Methods, outline.MethodName.GrowsFromSeeds) {
		protocol.Size = 0
	}
	return methods(protocol.Methods).defaultIterations(cmd, &protocol.Params.Iterations)
}

func (f *jobFlags) readEarlier(cmd *cobra.Command) error {
	names := append(paramFlags(), recordedFlags...)
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--from takes its settings from %s, so leave out --%s", f.from, names[i])
	}
	record, err := evaluate.ReadRecord(f.from)
	if err != nil {
		return err
	}
	if record.Kind != cmd.Name() {
		return fmt.Errorf("%s is the record of the command %q", f.from, record.Kind)
	}
	f.earlier, f.job.Earlier, f.job.Protocol, f.model.Range = &record, &record.Recipe, record.Protocol, record.Range
	if record.Translator != nil && !cmd.Flags().Changed("model") {
		f.model.Model = record.Translator.Name
	}
	if record.Assistant != nil {
		if f.assistant.Range = record.Assistant.GivenRange; !cmd.Flags().Changed("assistant") {
			f.assistant.Model = record.Assistant.Name
		}
	}
	return nil
}

// finishedJob is the result of any kind of run.
type finishedJob interface {
	Files(ctx context.Context, options evaluate.ReportOptions) report.Bundle
	Record() evaluate.Record
	Failures() []string
}

// runJob opens the study and the models, calls run, saves its result, and passes that to show.
// Failed cases fail the command, but only after the rest is done.
func runJob[T finishedJob](cmd *cobra.Command, path string, f *jobFlags, run func(evaluate.Job) (T, error), show func(T) error) (err error) {
	if err := f.settle(cmd); err != nil {
		return err
	}
	job := f.job
	if job.Study, err = openDivided(cmd, []string{path}); err != nil {
		return err
	}
	folder, err := output.Claim(f.output, output.Run{Command: cmd.Name(), Shard: job.Journal.Shard.Count > 0})
	if err != nil {
		return err
	}
	defer folder.Release()
	f.model.Lanes = inference.LanesFor(job.Journal.Shard.Size(len(job.Study.Cases)))
	f.assistant.Device, f.assistant.Lanes = f.model.Device, f.model.Lanes
	var models openModels
	defer models.close()
	translator := openOnce(&models, f.model, inference.OpenTranslator)
	assistant := openOnce(&models, f.assistant, func(options inference.Options) (*inference.Assistant, error) { return openAssistant(cmd, options) })
	job.Translator = func(context.Context) (pipeline.Translator, error) { return translator() }
	job.Assistant = func(context.Context) (pipeline.Predictor, error) { return assistant() }
	job.Range, job.Progress, job.Journal.Folder = f.model.Range, progress(cmd, "scoring"), filepath.Join(f.output, batch.ProgressFolder)

	result, err := run(job)
	if errors.Is(err, batch.ErrShardDone) {
		return reportShard(cmd, job.Journal.Shard)
	} else if err != nil {
		return err
	}
	// Checked before saving, which may replace the earlier record.
	if f.earlier != nil && f.earlier.Digest != result.Record().Digest && output.Same(filepath.Dir(f.from), f.output) {
		return fmt.Errorf("%s: %w; to keep both, choose another folder", f.from, evaluate.ErrOtherScores)
	}
	if err := result.Files(cmd.Context(), f.report).SaveIn(cmd.Context(), folder); err != nil {
		return err
	}
	return errors.Join(show(result), f.check(cmd, result))
}

func (f *jobFlags) check(cmd *cobra.Command, result finishedJob) error {
	var problems []error
	if f.earlier != nil && f.earlier.Digest != result.Record().Digest {
		problems = append(problems, fmt.Errorf("%s: %w", f.from, evaluate.ErrOtherScores))
	} else if f.earlier != nil {
		say(cmd, "The scores are the same as those recorded in %s.", f.from)
	}
	for _, failure := range result.Failures() {
		say(cmd, "%s", failure)
	}
	if failed := len(result.Failures()); failed > 0 {
		problems = append(problems, fmt.Errorf("%d of the cases failed", failed))
	}
	return errors.Join(problems...)
}

// openModels are those that a command has loaded.
type openModels []io.Closer

func (m *openModels) close() {
	for _, model := range *m {
		_ = model.Close() // nothing more is asked of it
	}
}

// openOnce returns a function that loads a model at its first call.
func openOnce[T io.Closer](models *openModels, options inference.Options, open func(inference.Options) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) {
		model, err := open(options)
		if err == nil {
			*models = append(*models, model)
		}
		return model, err
	})
}

// reportTables prints a result as text, or as Markdown if that flag is set.
func reportTables(cmd *cobra.Command, result interface{ Markdown() string }) error {
	if markdown, _ := cmd.Flags().GetBool("markdown"); markdown {
		return printResult(cmd, result, "%s", result.Markdown())
	}
	return printResult(cmd, result, "%s", result)
}
