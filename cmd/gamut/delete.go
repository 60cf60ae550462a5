package main

import (
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/client"
)

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "delete JOB...",
		Short:             "Delete jobs and their files for good",
		SuggestFor:        []string{"rm", "remove"},
		Example:           "  gamut delete $job",
		Args:              arguments("JOB..."),
		ValidArgsFunction: completeJob(),
	}
	return remote(cmd, eachJob(func(cmd *cobra.Command, c *client.Client, id string) (string, error) {
		return "is deleted", c.Delete(cmd.Context(), id)
	}))
}
