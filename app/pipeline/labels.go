package pipeline

import (
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/inference"
)

// Labelling gives the study's label for each of a network's that has a name, by the network's ID. Others keep their IDs.
type Labelling map[int]annotation.Label

// LabelsFor matches a network's labels with a study's by name. One that the study lacks keeps its ID, unless the study
// has given that another name. The result may hold labels that the study has yet to be given.
func LabelsFor(model inference.Model, labels annotation.Labels) Labelling {
	matched, taken := Labelling{}, map[int]bool{}
	for _, own := range model.Labels {
		if label, found := labels.Named(own.Name); found {
			matched[own.ID], taken[label.ID] = label, true
		}
	}
	isUnnamed := func(id int, name string) bool { return name == annotation.DefaultLabel(id).Name }
	var displaced []inference.Label
	for _, own := range model.Labels {
		switch label := labels.ByID(own.ID); {
		case matched[own.ID].ID != 0:
		case !taken[own.ID] && isUnnamed(own.ID, own.Name):
			matched[own.ID], taken[own.ID] = label, true
		case !taken[own.ID] && isUnnamed(own.ID, label.Name):
			label.Name = own.Name
			matched[own.ID], taken[own.ID], labels = label, true, annotation.Labels{label}.Merge(labels)
		default:
			displaced = append(displaced, own)
		}
	}
	for _, label := range matched {
		labels = labels.Merge(annotation.Labels{label})
	}
	for _, own := range displaced {
		label := labels.Next()
		label.Name = own.Name
		matched[own.ID], labels = label, labels.Merge(annotation.Labels{label})
	}
	return matched
}

// Of is the study's label for one of the network's.
func (l Labelling) Of(id int) annotation.Label {
	if label, named := l[id]; named {
		return label
	}
	return annotation.DefaultLabel(id)
}

// Adopt is Of, and gives the study that label if it lacks it.
func (l Labelling) Adopt(library *edit.Library, id int) (annotation.Label, error) {
	label, named := l[id]
	labels := library.Labels()
	if !named {
		label = labels.ByID(id)
	}
	if slices.Contains(labels, label) {
		return label, nil
	}
	return label, library.SetLabel(label)
}

// Place renumbers a network's layers as the study's.
func (l Labelling) Place(layers annotation.Layers) annotation.Layers {
	placed := annotation.Layers{}
	for id, m := range layers {
		placed[l.Of(id).ID] = m
	}
	return placed
}
