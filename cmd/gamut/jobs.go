package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// jobsPerPage is the most that the service gives at a time.
const jobsPerPage = 1000

type jobsOptions struct {
	states, kinds []string
	limit         int
	json          bool
}

func jobsCommand() *cobra.Command {
	var o jobsOptions
	cmd := &cobra.Command{
		Use:        "jobs",
		Short:      "List your jobs, the newest first",
		SuggestFor: []string{"list", "ls", "ps"},
		Example:    "  gamut jobs --state queued,running\n  gamut jobs --kind design --limit 200 --json",
		Args:       arguments(),
	}
	cmd.Flags().StringSliceVar(&o.states, "state", nil, "only jobs in these `states`: queued, running, waiting, succeeded, failed, cancelled")
	cmd.Flags().StringSliceVar(&o.kinds, "kind", nil, "only jobs of these `kinds`: "+kinds.All.String())
	cmd.Flags().IntVarP(&o.limit, "limit", "L", 30, "the most jobs to list")
	cmd.Flags().BoolVar(&o.json, "json", false, "print a JSON array")
	offer(cmd, "state", job.States)
	offer(cmd, "kind", kinds.All.Names())
	return remote(cmd, o.run)
}

func (o *jobsOptions) run(cmd *cobra.Command, c *client.Client, _ []string) error {
	if o.limit < 1 {
		return misuse(cmd, "--limit must be at least 1")
	}
	filter := job.Filter{States: convert[job.State](o.states), Kinds: convert[job.Kind](o.kinds)}
	jobs := []job.Status{}
	for more := true; more && len(jobs) < o.limit; more = filter.Cursor != "" {
		filter.Limit = min(o.limit-len(jobs), jobsPerPage)
		page, err := c.Jobs(cmd.Context(), filter)
		if err != nil {
			return err
		}
		jobs, filter.Cursor = append(jobs, page.Jobs...), page.Next
	}
	if filter.Cursor != "" {
		defer fmt.Fprintln(cmd.ErrOrStderr(), "There are older jobs; a larger --limit lists them.")
	}
	switch {
	case o.json:
		return printJSON(cmd, jobs)
	case len(jobs) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "No jobs found.")
		return nil
	}
	lines := [][]string{{"ID", "KIND", "STATE", "DONE", "PRIORITY", "AGE"}}
	for _, s := range jobs {
		age := terminal.Duration(max(time.Since(s.CreatedAt), time.Second))
		lines = append(lines, []string{s.ID, string(s.Kind), stateOf(s), percent(s), string(s.Priority), age})
	}
	return printTable(cmd, lines)
}
