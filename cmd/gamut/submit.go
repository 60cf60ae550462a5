package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

type submitOptions struct {
	collector
	priority, key string
}

func submitCommand() *cobra.Command {
	var o submitOptions
	cmd := &cobra.Command{
		Use:   "submit SPEC [--wait] [--out DIR]",
		Short: "Send a job to the service",
		Long: "Send a job to the service, and print its id. Tables given as {file: PATH} are uploaded first.\n" +
			"SPEC may be - for standard input.",
		Example: "  gamut submit sir.yaml --out out/sir\n" +
			"  job=$(gamut submit sir.yaml --priority low)",
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
	}
	o.register(cmd)
	cmd.Flags().StringVar(&o.priority, "priority", "", "high, normal or low (default normal)")
	cmd.Flags().StringVar(&o.key, "key", "", "any `text`; submitting again with the same one gives the first job, not a second")
	offer(cmd, "priority", job.Priorities)
	return remote(cmd, o.run)
}

func (o *submitOptions) run(cmd *cobra.Command, c *client.Client, args []string) error {
	var faults fault.List
	if o.priority != "" && !fault.OneOf(&faults, "--priority", job.Priority(o.priority), job.Priorities...) {
		return faults
	}
	spec, err := readSpec(cmd, args[0])
	if err != nil {
		return err
	}
	// With a key the job may be the one that the folder already holds.
	if o.dir != "" && o.key == "" {
		if err := folder.Vacant(o.dir); err != nil {
			return err
		}
	}
	text, err := uploadTables(cmd.Context(), c, spec.Text, spec.Table)
	if err != nil {
		return spec.blame(err)
	}
	status, err := c.Submit(cmd.Context(), text, client.SubmitOptions{Priority: job.Priority(o.priority), Key: o.key})
	if err != nil {
		return spec.blame(err)
	}
	o.say(cmd, "Submitted %s job %s.", status.Kind, status.ID)
	if sent, _ := kinds.All.Parse(text); sent.Shared().Model != nil && sent.Shared().Model.External {
		o.say(cmd, "Its model is external: answer its runs with gamut drive %s -- COMMAND", status.ID)
	}
	switch {
	case o.waits():
		return o.collect(cmd, c, status)
	case o.json:
		return printJSON(cmd, status)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), status.ID)
	return err
}
