package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "cancel JOB...",
		Short:             "Stop jobs, keeping their best results so far",
		SuggestFor:        []string{"stop", "kill"},
		Example:           "  gamut cancel $job && gamut get $job --out out/partial",
		Args:              arguments("JOB..."),
		ValidArgsFunction: completeJob(job.Queued, job.Running, job.Waiting),
	}
	return remote(cmd, eachJob(func(cmd *cobra.Command, c *client.Client, id string) (string, error) {
		status, err := c.Cancel(cmd.Context(), id)
		switch status.State {
		case job.Cancelled:
			return "is cancelled", err
		case job.Succeeded, job.Failed:
			return "had already " + string(status.State), err
		}
		return "is stopping, and keeps its best result so far", err
	}))
}

// eachJob acts on every job named, though some be refused, and says what became of each.
func eachJob(act func(cmd *cobra.Command, c *client.Client, id string) (outcome string, err error)) remoteRun {
	return func(cmd *cobra.Command, c *client.Client, ids []string) (failures error) {
		for _, id := range ids {
			outcome, err := act(cmd, c, id)
			if err == nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "Job %s %s.\n", id, outcome)
			} else if failures = errors.Join(failures, err); exitCode(err) != exitRefused {
				break
			}
		}
		return failures
	}
}
