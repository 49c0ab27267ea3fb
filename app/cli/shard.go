package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/batch"
)

// addShardFlags adds --shard and --merge.
func addShardFlags(cmd *cobra.Command, shard *batch.Shard, merge *bool) {
	parsedFlag(cmd, shard, batch.ParseShard, "shard", "I/N", "", "do only the Ith of N parts, counting from 1")
	cmd.Flags().BoolVar(merge, "merge", false, "join the results of the shards, and fail if any is missing")
	cmd.MarkFlagsMutuallyExclusive("shard", "merge")
}

func reportShard(cmd *cobra.Command, shard batch.Shard) error {
	return printResult(cmd, map[string]int{"shard": shard.Index, "shards": shard.Count},
		"Shard %d of %d is done. When all are, give the same command --merge in place of --shard.", shard.Index, shard.Count)
}

// stopped ends a command whose batch.Work has no whole result. A shard succeeds although some cases
// failed, so that a scheduler goes on to the merge, which fails as the unsharded command would.
func stopped(cmd *cobra.Command, err error, shard batch.Shard, failures []error) error {
	if !errors.Is(err, batch.ErrShardDone) {
		return err
	}
	for _, failure := range failures {
		say(cmd, "%s", oneLine(failure))
	}
	return reportShard(cmd, shard)
}
