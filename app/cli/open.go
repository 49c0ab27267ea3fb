package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
)

// access is how a command uses a study's annotations.
type access bool

const (
	reading access = false
	editing access = true
)

func addAnnotatorFlag(cmd *cobra.Command) {
	cmd.Flags().String("annotator", "", "whose annotations (default: the window's, else the login name)")
}

// withLibrary calls use on the annotations of s, and returns once its edits are on the disk.
func withLibrary(cmd *cobra.Command, s *study.Study, mode access, use func(*edit.Library) error) error {
	annotator, _ := cmd.Flags().GetString("annotator") // empty if the command has no such flag
	store, err := annotation.OpenStore(annotator)
	if err != nil {
		return err
	}
	if mode == reading {
		return use(edit.NewReader(s, store))
	}
	open := edit.NewLibrary
	if cmd.Flags().Changed("shard") {
		open = edit.NewShard
	}
	library := open(s, store, func(status annotation.SaveStatus) {
		if status.Receipt.Notice != "" {
			say(cmd, "%s", status.Receipt.Notice)
		}
	})
	if err = library.ReadOnly(); err == nil {
		err = use(library)
	}
	return errors.Join(err, library.Close())
}

// withStudy is withLibrary for the study at paths.
func withStudy(cmd *cobra.Command, paths []string, mode access, use func(*edit.Library) error) error {
	s, err := openStudy(cmd, paths)
	if err != nil {
		return err
	}
	return withLibrary(cmd, s, mode, use)
}

func openStudy(cmd *cobra.Command, paths []string) (*study.Study, error) {
	s, err := study.Open(paths...)
	if err != nil {
		return nil, err
	}
	return announce(cmd, s)
}

// openDivided is openStudy for a command that tunes or scores. A refusal is then its only message.
func openDivided(cmd *cobra.Command, paths []string) (*study.Study, error) {
	s, err := study.Open(paths...)
	if err == nil {
		err = s.CheckSplits()
	}
	if err != nil {
		return nil, err
	}
	return announce(cmd, s)
}

// announce prints a study's warnings, and settles the names that its cases go by.
func announce(cmd *cobra.Command, s *study.Study) (*study.Study, error) {
	for _, warning := range s.Warnings {
		say(cmd, "%s", warning)
	}
	switch realNames := cmd.Flag("real-names"); {
	case realNames != nil && realNames.Value.String() == "true":
		return s.WithRealNames(), nil
	case realNames == nil || !slices.ContainsFunc(s.Cases, func(c study.Case) bool { return c.Alias != c.Name }):
		return s, nil // no pseudonym goes out, so the folder is left as it is
	}
	return s, s.SaveKey()
}

func addRealNamesFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("real-names", false, "keep patients' names and IDs in the names of cases, instead of pseudonyms")
}

// openFile is openStudy for a command that takes one scan.
func openFile(cmd *cobra.Command, path string) (*study.Study, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name one scan", path)
	}
	return openStudy(cmd, []string{path})
}

// openCase is one scan with its annotations.
type openCase struct {
	source  *pipeline.Source
	library *edit.Library
	doc     *edit.Document
}

// withCase calls use on the scan at path, if it has the given frame.
func withCase(cmd *cobra.Command, path string, frameIndex int, mode access, use func(openCase) error) error {
	s, err := openFile(cmd, path)
	if err != nil {
		return err
	}
	source, err := pipeline.OpenSource(s.Cases[0])
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if frameIndex < 0 || frameIndex >= source.Frames {
		return fmt.Errorf("%s has frames 0 to %d, and no frame %d", path, source.Frames-1, frameIndex)
	}
	return withLibrary(cmd, s, mode, func(library *edit.Library) error {
		doc := library.Open(source.Case, source.Size)
		if doc.Problem != nil {
			return doc.Problem
		}
		return use(openCase{source, library, doc})
	})
}

// withTranslator calls use with the model loaded, or with nil if it is not needed.
func withTranslator(needed bool, options inference.Options, use func(*inference.Translator) error) error {
	if !needed {
		return use(nil)
	}
	translator, err := inference.OpenTranslator(options)
	if err != nil {
		return err
	}
	return errors.Join(use(translator), translator.Close())
}

// openAssistant also says what it had to assume of the network.
func openAssistant(cmd *cobra.Command, options inference.Options) (*inference.Assistant, error) {
	assistant, err := inference.OpenAssistant(options)
	if err == nil && assistant.Model().Assumptions() != "" {
		say(cmd, "%s. If it was trained otherwise, give --range, or state its scaling once with sonolens model add.", assistant.Model().Assumptions())
	}
	return assistant, err
}

func withAssistant(cmd *cobra.Command, options inference.Options, use func(*inference.Assistant) error) error {
	assistant, err := openAssistant(cmd, options)
	if err != nil {
		return err
	}
	return errors.Join(use(assistant), assistant.Close())
}

// batchError prints a batch's failures, and returns the error that the command ends with.
func batchError(cmd *cobra.Command, problems []error) error {
	switch {
	case len(problems) == 0:
		return nil
	case len(problems) == 1 || errors.Is(problems[0], context.Canceled):
		return problems[0]
	}
	for _, problem := range problems {
		say(cmd, "%s", oneLine(problem))
	}
	return fmt.Errorf("%d files failed", len(problems))
}

func addUnacceptedFlag(cmd *cobra.Command, target *bool) {
	cmd.Flags().BoolVar(target, "include-unaccepted", false, "also take a model's and carried masks that nobody has accepted")
}

func sayLeftOut(cmd *cobra.Command, count int) {
	if count > 0 {
		say(cmd, "%s, or give --include-unaccepted", edit.LeftOutMessage(count))
	}
}
