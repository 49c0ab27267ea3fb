package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/inference"
)

// Setting is something that a user can state of a network. Its row gives the flag and the field in the window.
type Setting struct {
	Flag, Title string
	Form        string // of its value
	Hint        string
	Example     string // for an empty field
	key         string
}

// Settings lists them all.
var Settings = []Setting{
	{"kind", "Kind", "segmenter|translator", "needed where one picture goes in and one comes out", "", inference.KindKey},
	{
		"range", "Input range", "LO,HI", "the values for black and white (default: 0,1 for a segmenter and -1,1 for a translator)",
		"Black,white: 0,1 or, for a translator, -1,1", inference.RangeKey,
	},
	{
		"mean", "Mean", "NUMBERS|scan", "subtracted from those values: one number, one for each colour, or scan for each scan's own",
		"Such as 0.485,0.456,0.406; or scan, for its own", inference.MeanKey,
	},
	{"deviation", "Deviation", "NUMBERS", "what they are then divided by", "Such as 0.229,0.224,0.225", inference.DeviationKey},
	{"size", "Size", "W,H", "what scans are resized to, if the network leaves that free", "Width,height, if the network leaves them free", inference.SizeKey},
	{
		"labels", "Labels", "NAMES", "the classes in order, without the background, as cavity,myocardium or 2=myocardium",
		"In order, without the background: cavity,wall", inference.LabelsKey,
	},
	{
		"output-range", "Output range", "LO,HI", "a translator's values for black and white, if they are not its input's",
		"A translator's, if it is not its input's: 0,255", inference.OutputRangeKey,
	},
}

// Addition asks for somebody's own network to be kept, with what they state of it.
type Addition struct {
	Model   string
	Decoder string            // a SAM's, unless it lies beside the encoder under a like name
	Name    string            // empty for the file's
	Stated  map[string]string // by Setting.Flag; what is empty stays as the file has it
}

// Keep tries the network as stated, and writes a copy with that in its metadata among the user's models.
func (a Addition) Keep() (Entry, inference.Model, error) {
	metadata := map[string]string{}
	for _, setting := range Settings {
		if text := strings.TrimSpace(a.Stated[setting.Flag]); text != "" {
			metadata[setting.key] = text
		}
	}
	if names, stated := metadata[inference.LabelsKey]; stated {
		labels, _ := json.Marshal(parseLabels(names)) // numbers and text always marshal
		metadata[inference.LabelsKey] = string(labels)
	}
	model, decoder, err := inference.Restate(inference.Options{Model: Resolve(a.Model), Decoder: a.Decoder}, metadata)
	if err != nil {
		return Entry{}, model, err
	}
	content := model.Content()
	if decoder != nil { // so that the same encoder with another decoder is another model
		if content, err = inference.WithMetadata(content, map[string]string{"sonolens.decoder": decoder.SHA256}); err != nil {
			return Entry{}, model, err
		}
	}
	name := cmp.Or(strings.TrimSpace(a.Name), strings.TrimSuffix(model.Name, filepath.Ext(model.Name)))
	own, _ := Card(a.Model) // it may have none
	card := fmt.Sprintf("# %s\n\nYour own %s, from %s. **For research, not diagnosis.**\n\n%s\n\n%s", name, model.Kind, model.Name, Statement(model), own)
	entry, err := keep(model.Kind, content, name, card)
	if err == nil && decoder != nil {
		err = output.Write(strings.TrimSuffix(entry.Path, extension)+inference.DecoderSuffix, output.Bytes(decoder.Content()))
	}
	return entry, model, err
}

// parseLabels reads names with commas between them. Each has the number before its =, or else the one after the last.
func parseLabels(text string) []inference.Label {
	labels, id := []inference.Label{}, 0
	for i, name := range strings.Split(text, ",") {
		id++
		before, after, _ := strings.Cut(name, "=")
		if number, err := strconv.Atoi(strings.TrimSpace(before)); err == nil && after != "" {
			id, name = number, after
		}
		if name = strings.TrimSpace(name); i == 0 && (strings.EqualFold(name, "background") || strings.EqualFold(name, "bg")) {
			id = 0
			continue
		}
		labels = append(labels, inference.Label{ID: id, Name: name})
	}
	return labels
}

// Statement lists what a network's file states of it, a line for each setting.
func Statement(model inference.Model) string {
	var lines []string
	for _, setting := range Settings {
		text := model.Stated(setting.key)
		if setting.key == inference.LabelsKey {
			var names []string
			for _, label := range model.Labels {
				names = append(names, fmt.Sprintf("%d=%s", label.ID, label.Name))
			}
			text = strings.Join(names, ", ")
		}
		if text != "" && setting.key != inference.KindKey {
			lines = append(lines, fmt.Sprintf("- %s: %s", setting.Title, text))
		}
	}
	return strings.Join(lines, "\n")
}
