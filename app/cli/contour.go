package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// paramFlags names the flags that addParamFlags adds for all the settings.
func paramFlags() []string {
	names := []string{"preset"}
	for _, setting := range segmenter.Settings() {
		names = append(names, setting.String())
	}
	return names
}

// addParamFlags adds a flag for each of some settings of MorphGAC, with params as their defaults, and --preset.
func addParamFlags(cmd *cobra.Command, params *segmenter.Params, settings []segmenter.Setting) {
	for _, setting := range settings {
		spec, kind := setting.Spec(), "NUMBER"
		if spec.HasAuto() {
			kind += "|auto"
		}
		parse := func(text string) (segmenter.Params, error) { return params.WithText(setting, text) }
		parsedFlag(cmd, params, parse, setting.String(), kind, params.Text(setting), "MorphGAC: "+spec.Usage)
	}
	addPresetFlag(cmd, params)
}

// addPresetFlag adds --preset, which gives way to a setting's own flag wherever that stands.
func addPresetFlag(cmd *cobra.Command, params *segmenter.Params) {
	flags := cmd.Flags()
	parsedFlag(cmd, params, func(name string) (segmenter.Params, error) {
		chosen, err := preset.Find(name)
		if err != nil {
			return *params, err
		}
		for _, setting := range segmenter.Settings() {
			if flags.Changed(setting.String()) {
				chosen.Params = chosen.Params.With(setting, params.Get(setting)).WithAuto(setting, params.IsAuto(setting))
			}
		}
		switch {
		case flags.Lookup("size") != nil && !flags.Changed("size"):
			err = flags.Set("size", strconv.Itoa(chosen.Size))
		case flags.Lookup("size") == nil && chosen.Caveat() != "":
			say(cmd, "%s", chosen.Caveat())
		}
		return chosen.Params, err
	}, "preset", "NAME", "", "start from this named set of MorphGAC's settings; sonolens presets lists them")
	complete(cmd, "preset", cobra.ShellCompDirectiveNoFileComp, func() (names []string) {
		presets, _ := preset.List() // the readable ones will do
		for _, p := range presets {
			names = append(names, p.Name)
		}
		return names
	})
}

// contourFlags choose the picture that a contour runs on, and how.
type contourFlags struct {
	params  segmenter.Params
	on      pipeline.Picture
	channel frame.Channel
	model   inference.Options
}

func addContourFlags(cmd *cobra.Command, settings []segmenter.Setting) *contourFlags {
	c := &contourFlags{params: segmenter.DefaultParams(), on: pipeline.OnScan}
	addParamFlags(cmd, &c.params, settings)
	choiceFlag(cmd, &c.on, pipeline.Pictures(), "on", "the image that MorphGAC runs on")
	parsedFlag(cmd, &c.channel, frame.ParseChannel, "channel", "luma|red|green|blue", "", "the channel of a colour image (default: a scan's luma, a translation's blue)")
	addModelFlags(cmd, &c.model)
	return c
}
