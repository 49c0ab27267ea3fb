package study

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestHoldOutIsStratifiedAndKeepsGroups(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		cases, sizes := make([]Case, 400), map[string]float64{}
		for i := range cases {
			cases[i] = Case{Name: fmt.Sprint(i), Class: []string{"benign", "benign", "malignant", "normal"}[random.IntN(4)]}
			if sizes[cases[i].Class]++; i%2 == 0 {
				cases[i].Group = fmt.Sprint("group ", random.IntN(70))
			}
		}
		counts, splitOf := map[[2]string]float64{}, map[string]string{}
		for _, c := range (&Study{Cases: cases}).HoldOut(seed).Cases {
			if other, seen := splitOf[c.Group]; seen && c.Group != "" && other != c.Split {
				t.Fatalf("seed %d: %s is in two splits", seed, c.Group)
			}
			splitOf[c.Group] = c.Split
			counts[[2]string{c.Class, c.Split}]++
		}
		for class, size := range sizes {
			for split, share := range map[string]float64{"train": 0.8, "val": 0.05, "test": 0.15} {
				if got := counts[[2]string{class, split}]; math.Abs(got-share*size) > 1.5 {
					t.Errorf("seed %d: %s has %v of %v %s cases", seed, split, got, size, class)
				}
			}
		}
	}
}
