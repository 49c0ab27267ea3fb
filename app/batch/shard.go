package batch

import (
	"errors"
	"strconv"
	"strings"
)

// ErrShardDone ends a run that did its shard well, and has no result of its own.
var ErrShardDone = errors.New("the shard is done")

// ErrInNoShard ends a merge that lacks some cases.
var ErrInNoShard = errors.New("are in no shard")

// Shard is one of Count equal parts of a study, from 1 to Count.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, errors.New("it must be I/N with I from 1 to N, such as 2/8")
	}
	return Shard{index, count}, nil
}

// Holds reports whether the piece of work with an index, from 0, is this shard's. The zero shard holds all.
func (s Shard) Holds(i int) bool { return s.Count == 0 || shardOf(i, s.Count) == s.Index }

// Size is how many of so many pieces are this shard's.
func (s Shard) Size(pieces int) int {
	if s.Count == 0 {
		return pieces
	}
	return (pieces + s.Count - s.Index) / s.Count
}

// shardOf deals the pieces out in turn, so that each shard gets its share of a folder of long cines.
func shardOf(i, count int) int { return i%count + 1 }
