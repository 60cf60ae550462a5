package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

type getOptions struct {
	collector
	file string
}

func getCommand() *cobra.Command {
	var o getOptions
	cmd := &cobra.Command{
		Use:   "get JOB [--wait] [--out DIR | --file NAME]",
		Short: "Show a job, wait for it, or download its files",
		Example: "  gamut get $job\n" +
			"  gamut get $job --out out/sir\n" +
			"  gamut get $job --wait --file samples.csv > samples.csv",
		Args:              arguments("JOB"),
		ValidArgsFunction: completeJob(),
	}
	o.register(cmd)
	cmd.Flags().StringVar(&o.file, "file", "", "print the job's file of this `name`")
	return remote(cmd, o.run)
}

func (o *getOptions) run(cmd *cobra.Command, c *client.Client, args []string) error {
	if o.file != "" && (o.dir != "" || o.json) {
		return misuse(cmd, "--file goes with neither --out nor --json")
	}
	status, err := c.Job(cmd.Context(), args[0])
	switch {
	case err != nil:
		return err
	case o.file != "":
		return o.printFile(cmd, c, status)
	case o.waits():
		return o.collect(cmd, c, status)
	}
	result, err := resultOf(cmd.Context(), c, status)
	if err != nil {
		return err
	}
	if !o.json {
		lines := describe(status)
		if result != nil {
			lines = append(lines, nil)
		}
		if err := printTable(cmd, lines); err != nil {
			return err
		}
	}
	return o.show(cmd, status, result)
}

func (o *getOptions) printFile(cmd *cobra.Command, c *client.Client, status job.Status) (err error) {
	if o.wait {
		if status, err = o.follow(cmd.Context(), c, status); err != nil {
			return err
		}
	}
	data, err := c.File(cmd.Context(), status.ID, o.file)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(data)
	}
	if o.wait {
		return cmp.Or(ending(status, err == nil), err)
	}
	return err
}

func describe(status job.Status) [][]string {
	lines := [][]string{
		{"Job:", status.ID},
		{"Kind:", string(status.Kind)},
		{"State:", stateOf(status)},
		{"Priority:", string(status.Priority)},
		{"Submitted:", status.CreatedAt.Local().Format(time.DateTime + " MST")},
	}
	if status.Starts > 0 && !status.State.Ended() {
		lines = append(lines, []string{"Progress:", strings.Join(append([]string{percent(status)}, terminal.Details(status.Progress)...), ", ")})
	}
	if status.State.Ended() && !status.StartedAt.IsZero() {
		lines = append(lines, []string{"Took:", terminal.Duration(status.FinishedAt.Sub(status.StartedAt))})
	}
	if status.State == job.Waiting {
		lines = append(lines, []string{"Next:", "gamut drive " + status.ID + " -- COMMAND"})
	}
	if status.Error != "" {
		lines = append(lines, []string{"Error:", status.Error})
	}
	return lines
}

func percent(status job.Status) string {
	if status.State == job.Succeeded {
		return "100%"
	}
	return fmt.Sprintf("%d%%", int(100*status.Progress.Fraction))
}
