package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
	"sonolens/app/preset"
)

func init() { register("", newSweepCommand) }

type sweepFlags struct {
	*jobFlags
	plan   evaluate.Plan
	tune   bool
	preset string
}

func newSweepCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep STUDY -o DIR",
		Short: "Tune MorphGAC's settings by grid search, and test the best on a held-out split",
		Long: "Tune MorphGAC by grid search, on a study or on one scan. Every combination of the settings that --vary\n" +
			"names is scored, by default 10 alphas by 10 sigmas. Repeat the command to resume an interrupted run.",
		Example: "  sonolens sweep study -o sweep --vary alpha=10:1000:10:log --vary iterations=50,100,200 --tune --save-preset mine",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("save-preset") {
				if err := preset.CheckName(flags.preset); err != nil {
					return err
				}
			}
			run := func(job evaluate.Job) (*evaluate.Sweep, error) { return flags.run(cmd, job) }
			return runJob(cmd, args[0], flags.jobFlags, run, func(sweep *evaluate.Sweep) error { return flags.show(cmd, sweep) })
		},
	}
	flags.jobFlags = addJobFlags(cmd, 0, "val, else train, else the first that is not test")
	addShardFlags(cmd, &flags.job.Journal.Shard, &flags.job.Journal.Merge)
	choiceFlag(cmd, &flags.job.Protocol.Methods[0], evaluate.SweptMethods(), "method", "the image that MorphGAC runs on")
	repeatedFlag(cmd, &flags.plan.Axes, evaluate.ParseAxis, "vary", "SETTING[=VALUES]", "a setting with a list 1,2,4 or a range FROM:TO:COUNT[:log]; repeat for more")
	addMetricFlag(cmd, &flags.plan.Metric)
	addScoredLabelsFlag(cmd, &flags.job.Protocol.Labels)
	cmd.Flags().BoolVar(&flags.tune, "tune", false, "also judge the best settings on a held-out split")
	cmd.Flags().StringVar(&flags.plan.ReportOn, "report-on", "", "the held-out split; implies --tune (default: test)")
	cmd.Flags().StringVar(&flags.preset, "save-preset", "", "store the best settings under this name")
	checkFirst(cmd, func() error { return flags.checkTuning(cmd) })
	return cmd
}

func addMetricFlag(cmd *cobra.Command, metric *evaluate.Metric) {
	choiceFlag(cmd, metric, evaluate.Metrics(), "metric", "the score to judge by")
}

// checkTuning refuses the flags that only tuning has a use for: it judges the best cell against the starting settings and the controls.
func (f sweepFlags) checkTuning(cmd *cobra.Command) error {
	if f.tune || f.plan.ReportOn != "" || f.from != "" {
		return nil
	}
	problems := []error{
		refuseFlags(cmd, "without --tune", "no-gallery"),
		refuseFlagsIf(cmd, f.job.Protocol.Methods[0].Translates(""), "on a translation, without --tune", "scan-channel"),
	}
	for _, axis := range f.axes() {
		problems = append(problems, refuseFlags(cmd, "on a setting that is varied; name others with --vary, or add --tune to test against it", axis.Setting.String()))
	}
	return cmp.Or(problems...)
}

func (f sweepFlags) axes() []evaluate.Axis {
	if f.plan.Axes == nil {
		return evaluate.UsualAxes()
	}
	return f.plan.Axes
}

func (f sweepFlags) run(cmd *cobra.Command, job evaluate.Job) (*evaluate.Sweep, error) {
	f.plan.Axes = f.axes()
	if f.earlier != nil && f.earlier.Plan != nil {
		f.plan = *f.earlier.Plan
	}
	if f.tune || f.plan.ReportOn != "" {
		return job.Tune(cmd.Context(), f.plan, nil)
	}
	return job.Sweep(cmd.Context(), f.plan, nil)
}

func (f sweepFlags) show(cmd *cobra.Command, sweep *evaluate.Sweep) error {
	sweep.ClearJournal()
	if err := printResult(cmd, sweep, "%s", sweep); err != nil {
		return err
	}
	if sweep.Best() < 0 {
		return errors.New("no case has a score")
	}
	if f.preset == "" {
		return nil
	}
	return preset.Save(preset.Preset{Name: f.preset, Params: sweep.Params(sweep.Best()), Size: sweep.Protocol.Size})
}
