package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

// refuseFlags is the error for the first of some flags that was given although it would have no effect.
// why goes on from "has no effect", as in "without --model".
func refuseFlags(cmd *cobra.Command, why string, flags ...string) error {
	if i := slices.IndexFunc(flags, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s has no effect %s", flags[i], why)
	}
	return nil
}

// refuseFlagsIf is refuseFlags under a condition.
func refuseFlagsIf(cmd *cobra.Command, condition bool, why string, flags ...string) error {
	if !condition {
		return nil
	}
	return refuseFlags(cmd, why, flags...)
}

// checkFirst has a command fail before it runs, if check fails once the flags are read.
func checkFirst(cmd *cobra.Command, check func() error) {
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if earlier != nil {
			if err := earlier(cmd, args); err != nil {
				return err
			}
		}
		return check()
	}
}

// noEffectIf has a command refuse some flags whenever a condition holds.
func noEffectIf(cmd *cobra.Command, condition func() bool, why string, flags ...string) {
	checkFirst(cmd, func() error { return refuseFlagsIf(cmd, condition(), why, flags...) })
}

// noEffectWithout has a command refuse some flags unless another is given.
func noEffectWithout(cmd *cobra.Command, needed string, flags ...string) {
	noEffectIf(cmd, func() bool { return !cmd.Flags().Changed(needed) }, "without --"+needed, flags...)
}

// noEffectWith has a command refuse some flags while a switch is on.
func noEffectWith(cmd *cobra.Command, other string, flags ...string) {
	noEffectIf(cmd, func() bool { return cmd.Flag(other).Value.String() == "true" }, "with --"+other, flags...)
}
