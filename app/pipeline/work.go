package pipeline

import (
	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/study"
	"sonolens/inference"
)

// StudyWork starts the description of a job over a study's cases. The recipe is all, besides the cases, that its results follow from.
func StudyWork[T any](s *study.Study, journal batch.Journal, progress func(done, total int), recipe ...any) batch.Work[T] {
	cases := batch.Cases{Journal: journal, Recipe: batch.Digest(append(recipe, app.Version)...), Progress: progress}
	for _, c := range s.Cases {
		cases.Names = append(cases.Names, c.Alias)
	}
	store, _ := annotation.OpenStore("any") // the name is sound, and the setup is shared by all annotators
	cases.Stamp = func(i int) string {
		c := s.Cases[i]
		setup, err := store.LoadSetup(c) // an unreadable one fails the case when it is opened
		return batch.Digest[any](batch.FileStamps(c.Path), batch.FileStamps(c.MaskPaths...), setup.Area, setup.Fill, err == nil)[:16]
	}
	return batch.Work[T]{Cases: cases, Redact: func(i int, message string) string { return s.Redact(s.Cases[i], message) }}
}

// ModelRecipe tells a network, as it is being used, from every other.
func ModelRecipe(model inference.Model) []any {
	return []any{model.SHA256, model.Range().String(), model.OutputRange().String()}
}
