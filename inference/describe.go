package inference

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"maps"
)

// Describe loads a network of any kind just long enough to say what it is.
func Describe(name string) (Model, error) {
	options := Options{Model: cmp.Or(name, DefaultModel), Device: CPU}
	r, err := open(options, nil, func(*Model) error { return nil })
	if err != nil {
		return Model{}, err
	}
	if m := r.model; m.Kind == Unstated { // its output may not declare its shape
		if output, _, err := r.runPadded(trialPicture(m), maskMultiples, func(tensor, image.Point) error { return nil }); err == nil {
			m.Kind = m.kindByOutput(output[0].shape)
		}
	}
	return r.Model(), r.Close()
}

// Restate returns the network that options name with other metadata, once it has run with that.
// The second model is a SAM's decoder, and otherwise nil.
func Restate(options Options, metadata map[string]string) (Model, *Model, error) {
	original, err := Describe(options.Model)
	if err != nil {
		return Model{}, nil, err
	}
	named := func(err error) (Model, *Model, error) {
		return Model{}, nil, fmt.Errorf("model %s: %w", options.Model, err)
	}
	kind := cmp.Or(Kind(metadata[KindKey]), original.Kind)
	forSegmenter := cmp.Or(metadata[LabelsKey], metadata[MeanKey]) != ""
	switch {
	case kind == Unstated && forSegmenter:
		kind = Segments
	case kind == Unstated && metadata[OutputRangeKey] != "":
		kind = Translates
	case kind == Unstated:
		return named(errors.New("it may be a translator or a segmenter, and the file does not say: state its kind"))
	}
	switch {
	case kind == Translates && forSegmenter:
		return named(errors.New("a translator has no labels, mean or deviation"))
	case kind != Translates && metadata[OutputRangeKey] != "":
		return named(errors.New("only a translator has an output range"))
	case options.Decoder != "" && !original.isSAM:
		return named(errors.New("only a SAM's encoder has a decoder"))
	}
	stated := map[string]string{}
	maps.Copy(stated, metadata)
	if stated[KindKey] = string(kind); kind == Segments && stated[RangeKey] == "" && !original.scalingStated {
		stated[RangeKey] = cmp.Or(original.values, Range{0, 1}).String()
	}
	content, err := WithMetadata(original.content, stated)
	if err != nil {
		return named(err)
	}
	options.Device = CPU
	model, decoder, err := tryOut(kind, options, content)
	if err == nil && model.statedSize != (image.Point{}) && model.statedSize != model.size {
		return named(fmt.Errorf("its size is fixed at %d,%d", model.size.X, model.size.Y))
	}
	return model, decoder, err
}

func tryOut(kind Kind, options Options, content []byte) (Model, *Model, error) {
	if kind == Translates {
		translator, err := OpenContent(content, options)
		if err != nil {
			return Model{}, nil, err
		}
		_, err = translator.Translate(trialPicture(translator.model))
		return translator.Model(), nil, errors.Join(err, translator.Close())
	}
	assistant, err := openAssistant(options, content)
	if err != nil {
		return Model{}, nil, err
	}
	var decoder *Model
	if assistant.decoder != nil {
		decoder = assistant.decoder.model
	}
	return assistant.Model(), decoder, assistant.Close()
}
