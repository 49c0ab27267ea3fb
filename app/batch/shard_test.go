package batch

import "testing"

func TestEachPieceIsInOneShard(t *testing.T) {
	for count := 1; count <= 9; count++ {
		for pieces := range 30 {
			holders := make([]int, pieces)
			for index := 1; index <= count; index++ {
				shard, held := Shard{index, count}, 0
				for i := range pieces {
					if shard.Holds(i) {
						held++
						holders[i]++
					}
				}
				if held != shard.Size(pieces) {
					t.Fatalf("%v holds %d of %d, and its size is %d", shard, held, pieces, shard.Size(pieces))
				}
			}
			for i, n := range holders {
				if n != 1 {
					t.Fatalf("piece %d is in %d of %d shards", i, n, count)
				}
			}
		}
	}
}
