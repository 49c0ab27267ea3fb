package edit

import (
	"slices"

	"sonolens/app/annotation"
)

// ReplaceNote sets the note unseen, as a command does, and so keeps the one that it replaces.
func (d *Document) ReplaceNote(note string) error {
	return d.change(func(record *annotation.Record) bool {
		old := record.Note
		if record.Note = note; old != "" && old != note {
			record.EarlierNotes = append(slices.Clip(record.EarlierNotes), old)
		}
		return old != note
	})
}
