package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/models"
)

func init() { register("model", newModelAddCommand) }

func newModelAddCommand() *cobra.Command {
	job := models.Addition{Stated: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "add FILE",
		Short: "Keep your own ONNX network, with its input scaling and label names",
		Long: "Try an ONNX segmenter, translator or SAM encoder as you state it, and keep a copy with that in its metadata.\n" +
			"--model then takes its name, and the window's Model menu lists it. Your file is not changed.",
		Example: "  sonolens model add unet.onnx --name heart --size 256 --mean 0.2 --deviation 0.25 --labels cavity,myocardium,atrium",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Model = args[0]
			entry, model, err := job.Keep()
			if err != nil {
				return err
			}
			return printResult(cmd, entry, "kept the %s %s\n%s", entry.Kind, entry.Name, models.Statement(model))
		},
	}
	cmd.Flags().StringVar(&job.Name, "name", "", "what to call it (default: the file's name)")
	cmd.Flags().StringVar(&job.Decoder, "decoder", "", "the decoder of a SAM's encoder (default: the one of a like name beside it)")
	for _, setting := range models.Settings {
		keep := func(text string) (string, error) {
			job.Stated[setting.Flag] = text
			return text, nil
		}
		parsedFlag(cmd, new(string), keep, setting.Flag, setting.Form, "", setting.Hint)
	}
	return cmd
}
