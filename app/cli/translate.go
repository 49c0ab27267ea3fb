package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/inference"
)

func init() { register("", newTranslateCommand) }

func newTranslateCommand() *cobra.Command {
	job := pipeline.Translations{Frame: pipeline.AllFrames}
	var model inference.Options
	cmd := &cobra.Command{
		Use:   "translate INPUT... -o DIR",
		Short: "Translate scans into images that look like cut tissue",
		Long: "Translate scans, or folders of them, into DIR/NAME.png at the scan's size, marked synthetic in the metadata.\n" +
			"A cine gives NAME_0000.png and so on, unless --frame picks one.\n" +
			"A PNG in DIR that the same model made from the same pixels is left as it is.\n" +
			"Burned-in text is found and filled in first, since it may be a patient's name.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := openStudy(cmd, args)
			if err != nil {
				return err
			}
			job.Inputs = args
			model.Lanes = inference.LanesFor(job.Journal.Shard.Size(len(s.Cases)))
			return withTranslator(true, model, func(translator *inference.Translator) error {
				job.Translator = translator
				done, err := job.Write(cmd.Context(), s, progress(cmd, "translating"))
				if err != nil {
					return stopped(cmd, err, job.Journal.Shard, done.Failures)
				}
				return reportTranslated(cmd, job, done)
			})
		},
	}
	addOutputFlag(cmd, &job.Folder, "folder for the translations")
	addModelFlags(cmd, &model)
	addOutputRangeFlag(cmd, &model)
	addAreaFlag(cmd, &job.Area)
	cmd.Flags().BoolVar(&job.DICOM, "dicom", false, "write each as one derived DICOM file, NAME.dcm")
	cmd.Flags().BoolVar(&job.KeepText, "keep-text", false, "leave burned-in text legible, as the window shows it")
	parsedFlag(cmd, &job.Frame, func(text string) (int, error) {
		index, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, errors.New("it must be a frame's number, counting from 0")
		}
		return int(index), nil
	}, "frame", "int", "", "translate only this frame of each cine")
	addRealNamesFlag(cmd)
	addShardFlags(cmd, &job.Journal.Shard, &job.Journal.Merge)
	return cmd
}

func reportTranslated(cmd *cobra.Command, job pipeline.Translations, done pipeline.Translated) (err error) {
	for _, path := range job.Inputs {
		if _, err := os.Stat(path); err != nil {
			done.Failures = append(done.Failures, errors.New("not every input was found"))
			break
		}
	}
	if len(done.Files) > 0 {
		result := map[string]any{"files": done.Files, "reused": done.Reused, "failed": len(done.Failures), "model": job.Translator.Model(), "device": done.Device}
		text := fmt.Sprintf("%d translated into %s on %s", len(done.Files), job.Folder, done.Device.Provider)
		if done.Reused > 0 {
			text += fmt.Sprintf("; %d of them were there already", done.Reused)
		}
		err = printResult(cmd, result, "%s", text)
	}
	return errors.Join(err, batchError(cmd, done.Failures))
}
