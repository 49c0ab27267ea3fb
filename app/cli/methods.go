package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
)

// methods are those that a command runs. What the registry says they use decides which flags it takes.
type methods []outline.MethodName

func (m methods) String() string {
	names := make([]string, len(m))
	for i, method := range m {
		names[i] = method.String()
	}
	return strings.Join(names, ", ")
}

func (m methods) use(use outline.Use) bool {
	return slices.ContainsFunc(m, func(method outline.MethodName) bool { return method.Uses(use) })
}

func (m methods) translate(on pipeline.Picture) bool {
	return slices.ContainsFunc(m, func(method outline.MethodName) bool { return method.Translates(on) })
}

// refuseUnless refuses flags that none of the methods has a use for.
func (m methods) refuseUnless(cmd *cobra.Command, used bool, flags ...string) error {
	return refuseFlagsIf(cmd, !used, "with method "+m.String(), flags...)
}

// outlineByModel reports whether --model names the network that outlines, as it does where nothing is translated.
func (m methods) outlineByModel(cmd *cobra.Command, on pipeline.Picture) bool {
	return m.use(outline.UsesAssistant) && !m.translate(on) && cmd.Flags().Changed("model") && !cmd.Flags().Changed("assistant")
}

// checkModelFlags refuses the flags of networks that the methods do not run.
func (m methods) checkModelFlags(cmd *cobra.Command, on pipeline.Picture) error {
	choose, assisted := slices.ContainsFunc(m, outline.MethodName.ChoosesPicture), m.use(outline.UsesAssistant)
	why := "with method " + m.String()
	if choose {
		why = "without --on translation"
	}
	if assisted && cmd.Flags().Changed("assistant") {
		why += ", beside --assistant"
	}
	return cmp.Or(
		refuseFlagsIf(cmd, !m.translate(on) && !m.outlineByModel(cmd, on), why, "model", "range"),
		m.refuseUnless(cmd, choose, "on"),
		m.refuseUnless(cmd, assisted, "assistant"),
		m.refuseUnless(cmd, assisted || m.translate(on), "device"))
}

// defaultIterations sets the number that the methods run by default, unless the user gave one.
func (m methods) defaultIterations(cmd *cobra.Command, iterations *int) error {
	contours := slices.DeleteFunc(slices.Clone(m), func(method outline.MethodName) bool { return !method.Uses(outline.UsesSettings) })
	if len(contours) == 0 || cmd.Flags().Changed("iterations") || cmd.Flags().Changed("preset") {
		return nil
	}
	*iterations = contours[0].Iterations()
	if slices.ContainsFunc(contours, func(method outline.MethodName) bool { return method.Iterations() != *iterations }) {
		return errors.New("methods " + contours.String() + " differ in their usual iterations: give --iterations, or score them apart and use compare-runs")
	}
	return nil
}

// addMethodFlag adds --method, for one of a place's methods.
func addMethodFlag(cmd *cobra.Command, target *outline.MethodName, place outline.Place, usage string) {
	parse := func(text string) (outline.MethodName, error) { return outline.Parse(text, place) }
	parsedFlag(cmd, target, parse, "method", "NAME", "", fmt.Sprintf("%s: %s", usage, methods(outline.Methods(place))))
	completeMethods(cmd, place)
}

// addMethodsFlag adds --method, for a list of the methods that are scored.
func addMethodsFlag(cmd *cobra.Command, target *[]outline.MethodName, usage string) {
	parsedFlag(cmd, target, func(text string) (list []outline.MethodName, err error) {
		for name := range strings.SplitSeq(text, ",") {
			method, err := outline.Parse(name, outline.InEvaluation)
			if err != nil {
				return nil, err
			}
			list = append(list, method)
		}
		return list, nil
	}, "method", "LIST", methods(*target).String(), usage)
	completeMethods(cmd, outline.InEvaluation)
}

func completeMethods(cmd *cobra.Command, place outline.Place) {
	complete(cmd, "method", cobra.ShellCompDirectiveNoFileComp, func() []string {
		return strings.Split(methods(outline.Methods(place)).String(), ", ")
	})
}
