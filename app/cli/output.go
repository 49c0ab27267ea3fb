package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"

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

// progress returns a counter for stderr that any goroutine may call. It is
// silent unless stderr is a terminal, so that logs hold only messages.
func progress(cmd *cobra.Command, label string) func(done, total int) {
	terminal := false
	if file, ok := cmd.ErrOrStderr().(*os.File); ok {
		info, err := file.Stat()
		terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	var printing sync.Mutex
	return func(done, total int) {
		if !terminal {
			return
		}
		printing.Lock()
		defer printing.Unlock()
		cmd.PrintErr("\r\x1b[K")
		if done < total {
			cmd.PrintErrf("%s %d/%d\r", label, done, total)
		}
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
