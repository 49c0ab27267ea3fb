//go:build headless

package cli

import (
	"context"
	"errors"

	"sonolens/inference"
)

func showWindow(context.Context, []string, inference.Options) error {
	return errors.New("this build has no window; see sonolens --help for its commands")
}
