package evaluate

import (
	"sonolens/app/study"
)

// AllSplits is the Protocol.Split that takes every case.
const AllSplits = study.AllSplits

// Splits is the study's.
func Splits(s *study.Study) []string { return s.Splits() }

// DefaultSplit is the study's ScoringSplit.
func DefaultSplit(s *study.Study) string { return s.ScoringSplit() }

// ExploringSplit is the study's.
func ExploringSplit(s *study.Study) string { return s.ExploringSplit() }
