package annotation

import (
	"os/user"
	"path/filepath"
	"strings"

	"sonolens/app"
)

// OpenStore returns an annotator's store. With no name it is the one in the settings, or else the login name.
func OpenStore(annotator string) (*Store, error) {
	if annotator == "" {
		annotator = app.LoadSettings().Annotator
	}
	if annotator == "" {
		annotator = "annotator"
		if login, err := user.Current(); err == nil && login.Username != "" {
			annotator = login.Username[strings.LastIndex(login.Username, `\`)+1:] // without a Windows domain
		}
	}
	return NewStore(annotator, filepath.Join(app.Home(), "annotations"))
}
