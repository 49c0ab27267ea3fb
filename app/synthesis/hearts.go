// Package synthesis makes labelled echocardiograms from heart models, for the command line and the window alike.
package synthesis

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sonolens/inference/synth/heart"
)

// Hearts is where hearts come from: a shape model, or else a cohort whose members are used as they are.
type Hearts struct {
	// Title is a word or two, and Description a phrase, that says what they are.
	Title, Description string
	Model              *heart.Model // nil for a cohort
	kind               string       // starts the name of a model's heart
	members            []string     // a cohort's files and folders
}

// The files of an atlas.
const (
	atlasTemplate = "template"
	atlasPoints   = "ControlPoints.txt"
	atlasMomenta  = "OriginalDataSet.csv"
)

// OpenHearts reads an atlas, a heart, or a folder of hearts. Without a path it gives the schematic heart.
func OpenHearts(ctx context.Context, path string) (*Hearts, error) {
	if path == "" {
		return &Hearts{Title: "Schematic", Description: "the schematic heart (not real anatomy)", Model: heart.Schematic(), kind: "schematic"}, nil
	}
	if slices.ContainsFunc([]string{atlasPoints, atlasMomenta}, func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	}) {
		return openAtlas(path)
	}
	members, err := listHearts(path)
	if err != nil {
		return nil, err
	}
	meshes, err := corresponding(ctx, members)
	if err != nil {
		return nil, err
	}
	if meshes == nil {
		description := fmt.Sprintf("%d hearts, used as they are", len(members))
		if len(members) == 1 {
			description = "one heart, used as it is"
		}
		return &Hearts{Title: filepath.Base(path), Description: description, members: members}, nil
	}
	// They share their cells, so a tag or a face that one lacks, all lack.
	if _, err := meshes[0].Heart(""); err != nil {
		return nil, inFile(members[0], err)
	}
	model, err := heart.NewVertexModel(meshes)
	if err != nil {
		return nil, inFile(path, err)
	}
	return &Hearts{Title: filepath.Base(path), Description: fmt.Sprintf("a shape model of %d meshes", len(meshes)), Model: model, kind: "model"}, nil
}

func openAtlas(folder string) (*Hearts, error) {
	points, err := parseFile(filepath.Join(folder, atlasPoints), heart.ParseControlPoints)
	if err != nil {
		return nil, err
	}
	text, err := readText(filepath.Join(folder, atlasMomenta))
	if err != nil {
		return nil, err
	}
	momenta, err := heart.ParseMomenta(text, len(points))
	if err != nil {
		return nil, inFile(filepath.Join(folder, atlasMomenta), err)
	}
	template, err := readHeart(filepath.Join(folder, atlasTemplate), atlasTemplate)
	if err != nil {
		return nil, err
	}
	model, err := heart.NewAtlasModel(template, points, momenta)
	if err != nil {
		return nil, inFile(folder, err)
	}
	return &Hearts{Title: "Atlas", Description: fmt.Sprintf("an atlas of %d subjects", len(momenta)), Model: model, kind: "atlas"}, nil
}

// corresponding reads the members if they are several meshes with the same cells. It stops at the first that is not.
func corresponding(ctx context.Context, members []string) ([]*heart.Mesh, error) {
	if len(members) < 2 || slices.ContainsFunc(members, isVolume) {
		return nil, nil
	}
	var meshes []*heart.Mesh
	for _, path := range members[:min(len(members), heart.MaxSubjects+1)] {
		mesh, err := readMesh(path)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if meshes = append(meshes, mesh); !mesh.Corresponds(meshes[0]) {
			return nil, nil
		}
	}
	return meshes, nil
}

// Members is the size of a cohort, and 0 for a model.
func (h *Hearts) Members() int { return len(h.members) }

// Heart returns the heart with a seed. A model's 0 is its mean; a cohort's members are 1, 2 and so on, round and round.
func (h *Hearts) Heart(seed int) (*heart.Heart, error) {
	if h.Model == nil {
		path := h.members[max(seed-1, 0)%len(h.members)]
		name := stem(path)
		if slices.ContainsFunc(h.members, func(other string) bool { return other != path && stem(other) == name }) {
			name = filepath.Base(path)
		}
		return readHeart(path, name)
	}
	name := fmt.Sprintf("%s-%d", h.kind, seed)
	made, err := h.Model.Heart(name, h.Weights(seed))
	return made, inFile("heart "+name, err)
}

// Weights are the mode weights of a model's heart with a seed.
func (h *Hearts) Weights(seed int) []float64 {
	if seed == 0 {
		return make([]float64, len(h.Model.Deviations))
	}
	return h.Model.Weights(uint64(seed))
}
