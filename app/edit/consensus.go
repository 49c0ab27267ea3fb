package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// ConsensusReader is the name that a consensus is usually saved under.
const ConsensusReader = "consensus"

// isConsensus is true for a record that has no vote. It may have been corrected by hand, in adjudication.
func isConsensus(record *annotation.Record) bool {
	return record.Annotator == ConsensusReader || slices.ContainsFunc(record.History, isConsensusEvent) && !slices.ContainsFunc(
		slices.Collect(maps.Values(record.Frames)), func(f annotation.Frame) bool { return f.Origin != annotation.Consensus })
}

const consensusTool = "consensus of "

func isConsensusEvent(event annotation.Event) bool {
	return strings.HasPrefix(event.Tool, consensusTool)
}

// ConsensusEvent is the provenance of a consensus.
func ConsensusEvent(annotators []string, frameIndex int) annotation.Event {
	return annotation.Event{Tool: consensusTool + strings.Join(slices.Sorted(slices.Values(annotators)), ", "), Frame: frameIndex}
}

// CheckConsensusReader refuses to save a consensus under the name of a person who has worked on the study.
func (l *Library) CheckConsensusReader(name string) error {
	store, err := l.Store.As(name)
	if err != nil || name == ConsensusReader {
		return err
	}
	summaries, _ := store.Summaries(l.Study.Cases) // an unreadable record fails its own case
	for i, summary := range summaries {
		byPerson := summary.Review != annotation.Review{} && len(summary.Frames) == 0
		for _, f := range summary.Frames {
			byPerson = byPerson || f.Origin != annotation.Consensus
		}
		if byPerson {
			return fmt.Errorf("%s has annotated %s, and a consensus is a reader of its own; choose another name", name, l.Study.Cases[i].Name)
		}
	}
	return nil
}

// SaveConsensus saves the majority of each frame that two have worked on as the masks of a reader, in place of that
// reader's earlier consensus. A frame that someone has corrected there stays. It returns the number of frames.
func (l *Library) SaveConsensus(c study.Case, panel Panel, reader string) (int, error) {
	store, err := l.Store.As(reader)
	if err != nil || len(panel.Records) == 0 {
		return 0, err
	}
	record, err := store.Load(c, panel.size)
	if err != nil {
		return 0, err
	}
	before, voters, count := maps.Clone(record.Frames), map[string]bool{}, 0
	maps.DeleteFunc(record.Frames, func(_ int, f annotation.Frame) bool { return f.Origin == annotation.Consensus })
	for _, index := range panel.Frames() {
		opinions, err := panel.Opinions(c, index)
		if err != nil {
			return 0, err
		}
		if _, corrected := record.Frames[index]; len(opinions) > 1 && !corrected {
			record.Frames[index], count = annotation.Frame{Layers: opinions.Consensus(panel.size), Origin: annotation.Consensus}, count+1
			for name := range opinions {
				voters[name] = true
			}
		}
	}
	if maps.EqualFunc(before, record.Frames, func(a, b annotation.Frame) bool { return a.Layers.Equal(b.Layers) }) {
		return count, nil
	}
	record.Labels = l.Labels()
	record.Log(ConsensusEvent(slices.Collect(maps.Keys(voters)), 0))
	_, err = store.Save(c, record)
	return count, err
}
