package evaluate

import (
	"context"

	"sonolens/app/batch"
)

// outcome is what a run makes of one case.
type outcome interface{ status() Status }

// eachCase takes from the journal what it can, and computes the rest on every core.
// take is given each case's outcome once, one call at a time.
func eachCase[T outcome](ctx context.Context, b *openJob, compute func(entry) T, take func(i int, outcome T, resumed bool)) error {
	if b.Journal.Shard.Count > 0 && b.translatorErr != nil {
		return b.translatorErr // the other shards may have a translation
	}
	defer b.Cache.begin(b.recipe)()
	cases := batch.Cases{Journal: b.Journal, Recipe: batch.Digest(b.recipe), Stamp: b.journalStamp, Progress: b.Progress}
	for _, c := range b.cases {
		cases.Names = append(cases.Names, c.Alias)
	}
	pass := &batch.Pass[T]{
		Cases:   cases,
		Compute: func(i int) T { return compute(b.cases[i]) },
		Failed:  func(outcome T) bool { return outcome.status() == Failed },
		Take:    take,
	}
	return pass.Run(ctx)
}

// journalStamp also follows the stored masks that are being scored.
func (b *openJob) journalStamp(i int) string {
	c := b.cases[i]
	facts := []any{b.stamp(c), batch.FileStamps(b.elsewhere[c.Path]...)}
	if b.library != nil {
		facts = append(facts, recordStamp(b.library.Store, *c.Case))
	}
	return batch.Digest(facts...)[:16]
}

func (b *openJob) clearJournal() { b.Journal.Clear(batch.Digest(b.recipe)) }
