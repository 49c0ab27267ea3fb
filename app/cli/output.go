package cli

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/cheggaaa/pb/v3"
	"github.com/spf13/cobra"

	"sonolens/app/report"
)

// printResult prints a command's result on stdout: object with --json, else the formatted text.
func printResult(cmd *cobra.Command, object any, format string, args ...any) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetEscapeHTML(false)
		return encoder.Encode(object)
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}

// say prints a message on stderr.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf(format+"\n", args...)
}

// progress returns a bar for stderr that any goroutine may move. It is
// silent unless stderr is a terminal, so that logs hold only messages.
func progress(cmd *cobra.Command, label string) func(done, total int) {
	var drawing sync.Mutex
	var bar *pb.ProgressBar
	return func(done, total int) {
		drawing.Lock()
		defer drawing.Unlock()
		if bar == nil {
			bar = pb.ProgressBarTemplate(label + ` {{counters .}} {{bar .}} {{rtime . "%s left"}}`).New(total)
			bar.SetWriter(cmd.ErrOrStderr()).Set(pb.Static, true).Set(pb.CleanOnFinish, true).Start()
		}
		if !bar.GetBool(pb.Terminal) {
			return
		}
		drawn := bar.SetTotal(int64(total)).SetCurrent(int64(done))
		if done == total {
			bar = nil // another stage may follow
			drawn.Finish()
		}
		drawn.Write()
	}
}

func addMarkdownFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("markdown", false, "print the tables as Markdown")
	noEffectWith(cmd, "json", "markdown")
}

// printTables prints object with --json, and else the tables as text or Markdown.
func printTables(cmd *cobra.Command, object any, tables report.Tabled) error {
	if markdown, _ := cmd.Flags().GetBool("markdown"); markdown {
		return printResult(cmd, object, "%s", report.Markdown(tables))
	}
	return printResult(cmd, object, "%s", report.Text(tables))
}

// warner prints each message that it is given on stderr.
func warner(cmd *cobra.Command) func(string) {
	return func(message string) { say(cmd, "%s", message) }
}
