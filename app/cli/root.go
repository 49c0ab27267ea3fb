// Package cli is the command line: each subcommand reads its flags, makes one call and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sonolens/app"
	"sonolens/inference"
	"sonolens/viewer/scan"
)

type subcommand struct {
	parent string
	build  func() *cobra.Command
}

var subcommands []subcommand

// register adds a subcommand under the named parent, or at the top if that is empty.
func register(parent string, build func() *cobra.Command) {
	subcommands = append(subcommands, subcommand{parent, build})
}

// Run carries out a command line and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once

	scan.RemoveLeftovers()
	inference.WatchDrivers(filepath.Join(app.Home(), "gpu"), func(message string) { _, _ = fmt.Fprintln(stderr, message) })
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		_, _ = fmt.Fprintln(stderr, "sonolens: interrupted")
		return 130
	default:
		_, _ = fmt.Fprintln(stderr, "sonolens:", oneLine(err))
		return 1
	}
}

func newRootCommand() *cobra.Command {
	root := newWindowCommand()
	root.Version = app.Version
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.PersistentFlags().Bool("json", false, "print the result as one JSON object")

	parents := map[string]*cobra.Command{
		"":      root,
		"synth": newGroup(root, "synth", "Make labelled synthetic images"),
		"model": newGroup(root, "model", "List, describe, keep and speed up networks"),
		"quiz":  newGroup(root, "quiz", "Ask people to tell synthetic images from real ones"),
		"train": newGroup(root, "train", "Train a network"),
	}
	for _, sub := range subcommands {
		parents[sub.parent].AddCommand(sub.build())
	}
	arrangeHelp(root)
	return root
}

// newGroup adds a command that only holds others, and fails on a word that is none of them.
func newGroup(root *cobra.Command, name, summary string) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.AddCommand(group)
	return group
}

func oneLine(err error) string {
	return strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ")
}
