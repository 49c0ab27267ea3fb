package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Cases is a study as a journal knows it.
type Cases struct {
	Journal Journal
	// Recipe differs between any two runs that could make different things of one case.
	Recipe string
	// Names are written to the journal, so they are the cases' aliases.
	Names []string
	// Stamp changes with the files that a case's outcome follows from.
	Stamp func(i int) string
	// Progress may be nil.
	Progress func(done, total int)
}

// Pass is one run over the cases, or over a shard of them. T is what it makes of a case, and must survive JSON.
type Pass[T any] struct {
	Cases
	Compute func(i int) T
	Failed  func(T) bool
	// Intact, unless it is nil, reports whether what was written for a case in the journal is still there.
	Intact func(i int, outcome T) bool
	// Take is given each case's outcome once, one call at a time.
	Take func(i int, outcome T, resumed bool)

	taking sync.Mutex
	done   []bool
	count  int
}

type journalLine[T any] struct {
	Case    string `json:"case"`
	Stamp   string `json:"stamp"`
	Outcome T      `json:"outcome"`
}

// Run takes from the journal what it can, and computes the rest on every core.
func (p *Pass[T]) Run(ctx context.Context) error {
	p.done = make([]bool, len(p.Names))
	if err := p.resume(ctx); err != nil {
		return err
	}
	var missing []int
	for i, done := range p.done {
		if !done && p.Journal.Shard.Holds(i) {
			missing = append(missing, i)
		}
	}
	if p.Journal.Merge && len(missing) > 0 {
		return p.cannotMerge(missing)
	}
	if err := p.computeAll(ctx, missing); err != nil || p.Journal.Shard.Count == 0 {
		return err
	}
	return ErrShardDone
}

// cannotMerge lists the shards to run as a job array takes them.
func (c Cases) cannotMerge(missing []int) error {
	which := "the missing shards"
	if count := c.Journal.shardCount(c.Recipe); count > 0 {
		shards := map[int]bool{}
		for _, i := range missing {
			shards[shardOf(i, count)] = true
		}
		var numbers []string
		for _, index := range slices.Sorted(maps.Keys(shards)) {
			numbers = append(numbers, strconv.Itoa(index))
		}
		which += fmt.Sprintf(" (%s of %d)", strings.Join(numbers, ","), count)
	}
	return fmt.Errorf("%d of %d cases, such as %s, %w with these settings and files; run %s, or leave out --merge to do them here",
		len(missing), len(c.Names), c.Names[missing[0]], ErrInNoShard, which)
}

func (p *Pass[T]) computeAll(ctx context.Context, missing []int) (err error) {
	var file *os.File
	if p.Journal.Folder != "" && !p.Journal.Merge {
		if file, err = p.Journal.open(p.Recipe); err != nil {
			return err
		}
	}
	total := p.count + len(missing)
	p.report(total)
	problems := ForEach(ctx, len(missing), nil, func(n int) error {
		i := missing[n]
		line := journalLine[T]{Case: p.Names[i]}
		if file != nil {
			line.Stamp = p.Stamp(i)
		}
		if line.Outcome = p.Compute(i); ctx.Err() != nil {
			return ctx.Err()
		}
		p.taking.Lock()
		defer p.taking.Unlock()
		p.Take(i, line.Outcome, false)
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

func (p *Pass[T]) report(total int) {
	if p.Progress != nil {
		p.Progress(p.count, total)
	}
}

// resume passes over lines that are cut short or out of date. A failed case is tried
// again, so a merge takes a failure only if no later try has done better.
func (p *Pass[T]) resume(ctx context.Context) error {
	places := make(map[string]int, len(p.Names))
	for i, name := range p.Names {
		places[name] = i
	}
	failures := map[int]T{}
	for _, path := range p.Journal.paths(p.Recipe) {
		err := EachLine(path, func(text []byte) error {
			var line journalLine[T]
			if json.Unmarshal(text, &line) == nil {
				i, known := places[line.Case]
				switch {
				case !known || p.done[i] || !p.Journal.Shard.Holds(i) || line.Stamp != p.Stamp(i):
				case p.Intact != nil && !p.Intact(i, line.Outcome):
				case p.Failed(line.Outcome):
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

func (p *Pass[T]) restore(i int, outcome T) {
	p.Take(i, outcome, true)
	p.done[i] = true
	p.count++
}
