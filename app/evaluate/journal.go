package evaluate

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"sonolens/app/batch"
)

// Journal has a run note each case as it is done, so that the same run started again
// goes on from there, and so that several machines can share it. The zero value notes nothing.
type Journal struct {
	Folder string
	// Shard, unless it is zero, is the part of the cases to do. The run then ends with ErrShardDone.
	Shard batch.Shard
	// Merge computes nothing, and fails unless the shards have done every case.
	Merge bool
}

// outcome is what a run makes of one case.
type outcome interface{ status() Status }

type journalLine[T outcome] struct {
	Case    string `json:"case"`
	Stamp   string `json:"stamp"`
	Outcome T      `json:"outcome"`
}

// pass is one run over an open job's cases.
type pass[T outcome] struct {
	*openJob
	compute func(entry) T
	// take is given each case's outcome once, one call at a time.
	take func(i int, outcome T, resumed bool)

	taking sync.Mutex
	done   []bool
	count  int
}

// eachCase takes from the journal what it can, and computes the rest on every core.
func eachCase[T outcome](ctx context.Context, b *openJob, compute func(entry) T, take func(i int, outcome T, resumed bool)) error {
	if b.Journal.Shard.Count > 0 && b.translatorErr != nil {
		return b.translatorErr // the other shards may have a translation
	}
	defer b.Cache.begin(b.recipe)()
	p := &pass[T]{openJob: b, compute: compute, take: take, done: make([]bool, len(b.cases))}
	if err := p.resume(ctx); err != nil {
		return err
	}
	var missing []int
	for i, done := range p.done {
		if !done && b.Journal.Shard.Holds(i) {
			missing = append(missing, i)
		}
	}
	if b.Journal.Merge && len(missing) > 0 {
		return fmt.Errorf("%d of %d cases, such as %s, are in no shard with these settings and files; run the missing shards, or leave out --merge to do them here",
			len(missing), len(b.cases), b.cases[missing[0]].Name)
	}
	if err := p.computeAll(ctx, missing); err != nil || b.Journal.Shard.Count == 0 {
		return err
	}
	return batch.ErrShardDone
}

func (p *pass[T]) computeAll(ctx context.Context, missing []int) error {
	file, err := p.openJournal()
	if err != nil {
		return err
	}
	total := p.count + len(missing)
	p.report(total)
	problems := batch.ForEach(ctx, len(missing), nil, func(n int) error {
		i := missing[n]
		line := journalLine[T]{Case: p.cases[i].Alias}
		if file != nil {
			line.Stamp = p.journalStamp(p.cases[i])
		}
		if line.Outcome = p.compute(p.cases[i]); ctx.Err() != nil {
			return ctx.Err()
		}
		p.taking.Lock()
		defer p.taking.Unlock()
		p.take(i, line.Outcome, false)
		p.count++
		p.report(total)
		if file == nil {
			return nil
		}
		return json.NewEncoder(file).Encode(line)
	})
	if file != nil {
		problems = append(problems, errors.Join(file.Sync(), file.Close()))
	}
	return cmp.Or(problems...)
}

func (p *pass[T]) report(total int) {
	if p.Progress != nil {
		p.Progress(p.count, total)
	}
}

// journalStamp also follows the stored masks that are being scored.
func (b *openJob) journalStamp(c entry) string {
	facts := []any{b.stamp(c), fileStamps(b.elsewhere[c.Path])}
	if b.library != nil {
		facts = append(facts, recordStamp(b.library.Store, *c.Case))
	}
	return batch.Digest(facts...)[:16]
}

// journalName begins the names of this run's journals, and of no other run's.
func (b *openJob) journalName() string { return batch.Digest(b.recipe)[:16] }

func (b *openJob) journalPaths() []string {
	if b.Journal.Folder == "" {
		return nil
	}
	paths, _ := fs.Glob(os.DirFS(b.Journal.Folder), b.journalName()+"-*.jsonl") // the pattern is sound
	for i, name := range paths {
		paths[i] = filepath.Join(b.Journal.Folder, name)
	}
	return paths
}

func (b *openJob) openJournal() (*os.File, error) {
	if b.Journal.Folder == "" || b.Journal.Merge {
		return nil, nil
	}
	if err := os.MkdirAll(b.Journal.Folder, 0o777); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s-%d-of-%d.jsonl", b.journalName(), max(b.Journal.Shard.Index, 1), max(b.Journal.Shard.Count, 1))
	file, err := os.OpenFile(filepath.Join(b.Journal.Folder, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString("\n"); err != nil { // a crash may have cut the last line short
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// resume passes over lines that are cut short or out of date. A failed case is tried
// again, so a merge takes a failure only if no later try has done better.
func (p *pass[T]) resume(ctx context.Context) error {
	places := make(map[string]int, len(p.cases))
	for i, c := range p.cases {
		places[c.Alias] = i
	}
	failures := map[int]T{}
	for _, path := range p.journalPaths() {
		err := eachLine(path, func(text []byte) error {
			var line journalLine[T]
			if json.Unmarshal(text, &line) == nil {
				i, known := places[line.Case]
				switch {
				case !known || p.done[i] || !p.Journal.Shard.Holds(i) || line.Stamp != p.journalStamp(p.cases[i]):
				case line.Outcome.status() == Failed:
					failures[i] = line.Outcome
				default:
					p.restore(i, line.Outcome)
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	for i, failure := range failures {
		if p.Journal.Merge && !p.done[i] {
			p.restore(i, failure)
		}
	}
	return nil
}

func (p *pass[T]) restore(i int, outcome T) {
	p.take(i, outcome, true)
	p.done[i] = true
	p.count++
}

func eachLine(path string, use func([]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if len(line) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if len(line) == 0 {
			return err
		}
		if err := use(line); err != nil {
			return err
		}
	}
}

func (b *openJob) clearJournal() {
	paths := b.journalPaths()
	for _, path := range paths {
		_ = os.Remove(path) // a leftover does no harm
	}
	if len(paths) > 0 {
		_ = os.Remove(b.Journal.Folder) // which fails if it holds another run's
	}
}
