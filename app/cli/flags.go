package cli

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/models"
	"sonolens/app/pipeline"
	"sonolens/inference"
)

// parsed is a flag whose text is checked and converted as it is read.
type parsed struct {
	text, kind string
	set        func(string) error
}

func (p *parsed) String() string { return p.text }
func (p *parsed) Type() string   { return p.kind }

func (p *parsed) Set(text string) error {
	p.text = text
	return p.set(text)
}

// parsedFlag adds a flag that parse reads into target. shown is the default for the help to show.
// If kind lists alternatives, as NUMBER|auto does, the shell completes those in lower case.
func parsedFlag[T any](cmd *cobra.Command, target *T, parse func(string) (T, error), name, kind, shown, usage string) {
	cmd.Flags().Var(&parsed{shown, kind, func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}, name, usage)
	if words := strings.Split(kind, "|"); len(words) > 1 {
		words = slices.DeleteFunc(words, func(word string) bool { return word != strings.ToLower(word) })
		complete(cmd, name, cobra.ShellCompDirectiveNoFileComp, func() []string { return words })
	}
}

// complete has the shell offer a flag's values.
func complete(cmd *cobra.Command, name string, directive cobra.ShellCompDirective, values func() []string) {
	// It fails only for an unknown flag, or one that has its values already.
	_ = cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(values()), func(value string) bool { return !strings.HasPrefix(value, typed) }), directive
	})
}

// repeatedFlag adds a flag that may be given many times.
func repeatedFlag[T any](cmd *cobra.Command, target *[]T, parse func(string) (T, error), name, kind, usage string) {
	parsedFlag(cmd, target, func(text string) ([]T, error) {
		value, err := parse(text)
		return append(*target, value), err
	}, name, kind, "", usage)
}

// modelFlag adds a flag that takes a model's name or file.
func modelFlag(cmd *cobra.Command, target *string, name, fallback, usage string) {
	*target = fallback
	parsedFlag(cmd, target, func(text string) (string, error) { return models.Resolve(text), nil }, name, "string", fallback, usage)
	complete(cmd, name, cobra.ShellCompDirectiveDefault, func() (names []string) {
		for _, model := range models.List() {
			names = append(names, model.Name)
		}
		return names
	})
}

// addModelFlags adds --model, --device and --range.
func addModelFlags(cmd *cobra.Command, options *inference.Options) {
	modelFlag(cmd, &options.Model, "model", inference.DefaultModel, "a name from sonolens model list, or an ONNX file")
	addRunFlags(cmd, options)
}

// addRunFlags adds --device and --range.
func addRunFlags(cmd *cobra.Command, options *inference.Options) {
	addDeviceFlag(cmd, &options.Device)
	parsedFlag(cmd, &options.Range, inference.ParseRange, "range", "LO,HI", "",
		"values for black and white in a network that does not record them (default: -1,1, or 0,1 for a segmenter)")
	checkFirst(cmd, func() error { return checkRange(cmd, *options) })
}

// checkRange refuses a --range that the network's own would override.
func checkRange(cmd *cobra.Command, options inference.Options) error {
	if !cmd.Flags().Changed("range") || options.Model == "" {
		return nil
	}
	model, err := inference.Read(options) // a file that cannot be read is reported when it is opened
	return refuseFlagsIf(cmd, err == nil && model.Range() != options.Range, fmt.Sprintf("on %s, which records its range as %s", options.Model, model.Range()), "range")
}

// addOutputRangeFlag adds --output-range, for a translator.
func addOutputRangeFlag(cmd *cobra.Command, options *inference.Options) {
	parsedFlag(cmd, &options.OutputRange, inference.ParseRange, "output-range", "LO,HI", "", "the network's output for black and white, if that is not its --range")
	checkFirst(cmd, func() error {
		if !cmd.Flags().Changed("output-range") {
			return nil
		}
		model, err := inference.Read(*options)
		why := fmt.Sprintf("on %s, which records it as %s", options.Model, model.OutputRange())
		return refuseFlagsIf(cmd, err == nil && model.OutputRange() != options.OutputRange, why, "output-range")
	})
}

func addDeviceFlag(cmd *cobra.Command, target *inference.Device) {
	parsedFlag(cmd, target, inference.ParseDevice, "device", "auto|cpu|gpu", string(inference.Auto), "where the network runs; or name a provider, such as tensorrt")
}

// addOutputFlag adds the required -o.
func addOutputFlag(cmd *cobra.Command, target *string, usage string) {
	cmd.Flags().StringVarP(target, "output", "o", "", usage)
	_ = cmd.MarkFlagRequired("output") // fails only for an unknown flag
}

func parsePoint(text string) (image.Point, error) {
	n, err := parseIntegers(text, "X,Y")
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(n[0], n[1]), nil
}

func parseRectangle(text string) (image.Rectangle, error) {
	n, err := parseIntegers(text, "X,Y,WIDTH,HEIGHT")
	if err != nil {
		return image.Rectangle{}, err
	}
	if n[2] < 1 || n[3] < 1 {
		return image.Rectangle{}, errors.New("its width and height must be positive")
	}
	return image.Rect(n[0], n[1], n[0]+n[2], n[1]+n[3]), nil
}

// parseIntegers reads as many whole numbers as form has names.
func parseIntegers(text, form string) ([]int, error) {
	var numbers []int
	for field := range strings.SplitSeq(text, ",") {
		n, err := strconv.ParseInt(strings.TrimSpace(field), 10, 32)
		if err != nil {
			numbers = nil
			break
		}
		numbers = append(numbers, int(n))
	}
	if len(numbers) != strings.Count(form, ",")+1 {
		return nil, fmt.Errorf("it must be %s in whole numbers", form)
	}
	return numbers, nil
}

// choiceFlag adds a flag that names one of choices; target's value is the default.
func choiceFlag[T fmt.Stringer](cmd *cobra.Command, target *T, choices []T, name, usage string) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = strings.ReplaceAll(choice.String(), " ", "-")
	}
	parse := func(text string) (T, error) { return annotation.Parse(text, choices) }
	const widest = 36 // the help indents every flag's text by the widest kind
	kind := strings.Join(names, "|")
	if len(kind) > widest {
		kind, usage = "NAME", usage+": "+strings.Join(names, ", ")
	}
	parsedFlag(cmd, target, parse, name, kind, strings.ReplaceAll((*target).String(), " ", "-"), usage)
	complete(cmd, name, cobra.ShellCompDirectiveNoFileComp, func() []string { return names })
}

func addFrameFlag(cmd *cobra.Command, target *int) {
	cmd.Flags().IntVar(target, "frame", 0, "the frame of a cine or volume, counting from 0")
}

func addAreaFlag(cmd *cobra.Command, target *pipeline.AreaChoice) {
	parsedFlag(cmd, target, func(text string) (choice pipeline.AreaChoice, err error) {
		if choice.Whole, choice.Find = text == "whole", text == "find"; !choice.Whole && !choice.Find {
			choice.Area, err = parseRectangle(text)
		}
		return choice, err
	}, "area", "X,Y,W,H|whole|find", "", "the scan area inside the scanner's frame")
}
