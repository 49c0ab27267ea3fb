package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/models"
	"sonolens/app/report"
	"sonolens/app/training"
	"sonolens/inference"
)

func init() {
	register("model", newModelListCommand)
	register("model", newModelInfoCommand)
	register("model", newModelKeepCommand)
}

func newModelListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the built-in models and your own", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries := models.List()
			var lines [][]string
			for _, entry := range entries {
				lines = append(lines, []string{entry.Name, fmt.Sprint(entry.Kind), cmp.Or(entry.Path, "built in")})
			}
			return printResult(cmd, map[string]any{"models": entries}, "%s", report.Columns(lines))
		},
	}
}

func newModelInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "info NAME|FILE", Short: "Show a model's kind, checksum and card", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := inference.Describe(models.Resolve(args[0]))
			if err != nil {
				return err
			}
			card, err := models.Card(args[0])
			if err != nil {
				say(cmd, "%v", err)
			}
			if model.Kind == inference.Unstated {
				say(cmd, "It takes one picture and returns one, and does not say what that means. sonolens model add --kind states it.")
			}
			return printResult(cmd, map[string]any{"model": model, "kind": model.Kind, "card": card},
				"%s: %s, SHA-256 %s\n\n%s", model.Name, model.Kind, model.SHA256, cmp.Or(strings.TrimSpace(card), models.Statement(model)))
		},
	}
}

func newModelKeepCommand() *cobra.Command {
	var step int
	cmd := &cobra.Command{
		Use: "keep RUN", Short: "Add a training run's network to your models", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := training.Reopen(args[0])
			if err != nil {
				return err
			}
			checkpoint, err := job.Checkpoint(step)
			if err != nil {
				return err
			}
			entry, err := job.Keep(checkpoint)
			if err != nil {
				return err
			}
			return printResult(cmd, entry, "kept the %s %s", entry.Kind, entry.Name)
		},
	}
	cmd.Flags().IntVar(&step, "step", 0, "the checkpoint to keep (default: the latest)")
	return cmd
}
