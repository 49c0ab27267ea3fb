package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"sonolens/app/output"
	"sonolens/viewer"
)

// HomeVariable names the environment variable that moves the user's own files.
const HomeVariable = "SONOLENS_HOME"

const maxRecent = 10

// Home is the folder of the user's own files: settings, samples, and annotations of folders that cannot be written.
func Home() string {
	if home := os.Getenv(HomeVariable); home != "" {
		return home
	}
	config, err := os.UserConfigDir()
	if err != nil {
		config = os.TempDir()
	}
	return filepath.Join(config, "sonolens")
}

// Settings are what the window remembers between runs.
type Settings struct {
	Annotator string     `json:"annotator,omitempty"`
	Recent    [][]string `json:"recent,omitempty"` // the paths of each study, latest first
	Habits    Habits     `json:"window,omitzero"`
}

// Habits are how the user left the window.
type Habits struct {
	Width       float32           `json:"width"`
	Height      float32           `json:"height"`
	Comparison  viewer.Comparison `json:"comparison"`
	MaskStyle   string            `json:"mask_style"`
	BrushRadius float64           `json:"brush_radius"`
	Opacity     *float64          `json:"opacity,omitempty"`
	Private     bool              `json:"hide_patients,omitempty"`
}

func settingsPath() string { return filepath.Join(Home(), "settings.json") }

// LoadSettings returns the defaults if there are no readable settings.
func LoadSettings() Settings {
	var settings Settings
	if content, err := robustio.ReadFile(settingsPath()); err != nil || json.Unmarshal(content, &settings) != nil {
		return Settings{}
	}
	return settings
}

// UpdateSettings changes the stored settings.
func UpdateSettings(change func(*Settings)) error {
	settings := LoadSettings()
	change(&settings)
	return output.WriteJSON(settingsPath(), settings)
}

// Remember puts a study first among the recent ones.
func (s *Settings) Remember(paths []string) {
	others := slices.DeleteFunc(s.Recent, func(recent []string) bool { return slices.Equal(recent, paths) })
	s.Recent = append([][]string{paths}, others[:min(len(others), maxRecent-1)]...)
}
