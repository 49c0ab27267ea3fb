package output

import (
	"encoding/json"
	"io"
)

// WriteJSON is Write for a value as indented JSON.
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
