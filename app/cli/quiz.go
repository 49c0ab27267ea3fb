package cli

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/realism/quiz"
)

func init() {
	register("quiz", newQuizBuildCommand)
	register("quiz", newQuizTakeCommand)
	register("quiz", newQuizResultsCommand)
}

func newQuizBuildCommand() *cobra.Command {
	job := quiz.DefaultJob()
	cmd := &cobra.Command{
		Use:   "build REAL SYNTHETIC... -o QUIZ",
		Short: "Make a blinded real-or-synthetic test from folders of images",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Real, job.Synthetic, job.Warn = args[0], args[1:], warner(cmd)
			q, err := job.Run(cmd.Context())
			if err != nil {
				return err
			}
			return printResult(cmd, q, "%d examples and %d questions. Give participants only %s, after looking through it for lettering that was missed.",
				q.Examples, q.Questions, filepath.Join(job.Output, quiz.HandoutFolder))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addOutputFlag(cmd, &job.Output, "the quiz's own folder")
	flags.IntVar(&job.RealCount, "real", job.RealCount, "questions from the real set")
	flags.IntVar(&job.Each, "each", job.Each, "questions from each synthetic set")
	flags.IntVar(&job.Examples, "examples", job.Examples, "further real images, shown first")
	flags.IntVar(&job.Size, "size", 0, "side of the images in pixels (default: the shortest among them)")
	flags.Uint64Var(&job.Seed, "seed", job.Seed, "seed of the choice and the order")
	addExcludeFlag(cmd, &job.Exclude)
	return cmd
}

func newQuizTakeCommand() *cobra.Command {
	var participant, cohort string
	cmd := &cobra.Command{
		Use:   "take QUIZ --participant NAME",
		Short: "Answer a quiz at the terminal, with its images open in a viewer",
		Long:  "Names each image in turn and reads a line. " + quizKeys + "\nThe window's Realism tab shows the images itself.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			q, err := quiz.Open(args[0])
			if err != nil {
				return err
			}
			sitting, err := q.Sit(participant, cohort)
			if err != nil {
				return err
			}
			if err := askQuiz(cmd, sitting); err != nil {
				return err
			}
			answered, questions := sitting.Progress()
			return printResult(cmd, map[string]int{"answered": answered, "questions": questions}, "%d of %d questions are answered and saved.", answered, questions)
		},
	}
	cmd.Flags().StringVar(&participant, "participant", "", "whose answers; the same name goes on where it stopped")
	cmd.Flags().StringVar(&cohort, "cohort", "", "their group, such as experts")
	_ = cmd.MarkFlagRequired("participant") // the flag exists
	return cmd
}

const quizKeys = "Type r for real, s for synthetic, b to go back, q to stop, or only Enter to go on."

// askQuiz goes on until the last open question is answered, or the participant stops.
func askQuiz(cmd *cobra.Command, sitting *quiz.Sitting) error {
	say(cmd, "%s", quizKeys)
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	lines := linesOf(ctx, cmd.InOrStdin())
	for {
		cmd.PrintErrf("%s, %s [%s]: ", sitting.Title(), sitting.Picture(), sitting.Given())
		var line string
		var more bool
		select {
		case <-ctx.Done():
			return ctx.Err()
		case line, more = <-lines:
		}
		before, questions := sitting.Progress()
		var err error
		switch word := strings.ToLower(strings.TrimSpace(line)); {
		case !more || word == "q":
			return nil
		case word == "":
			sitting.Move(1)
		case word == "b":
			sitting.Move(-1)
		case sitting.AtExample():
			say(cmd, "This one is known to be real. Press Enter to go on.")
		case word == "r" || word == string(quiz.Real):
			err = sitting.Give(quiz.Real)
		case word == "s" || word == string(quiz.Synthetic):
			err = sitting.Give(quiz.Synthetic)
		default:
			say(cmd, "%s", quizKeys)
		}
		if after, _ := sitting.Progress(); err != nil || after == questions && before < after {
			return err
		}
	}
}

// linesOf reads on its own goroutine, so that Ctrl+C need not wait for a line.
func linesOf(ctx context.Context, r io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

func newQuizResultsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "results QUIZ",
		Short: "Score each participant and cohort, overall and on each synthetic set",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := quiz.ReadResults(args[0])
			if err != nil {
				return err
			}
			return printTables(cmd, results, results)
		},
	}
	addMarkdownFlag(cmd)
	return cmd
}
