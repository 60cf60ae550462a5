package main

import (
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

type sampleOptions struct {
	output
	request job.SampleRequest
}

func sampleCommand() *cobra.Command {
	var o sampleOptions
	cmd := &cobra.Command{
		Use:   "sample DIR|JOB [-n N] [--seed S] [--where CONDITION]",
		Short: "Draw parameters from what a job learned",
		Long: "Print CSV of parameters drawn from what a job learned, such as an exploration's proposal. No model is run.\n" +
			"With --where they are likely to give that outcome, and a message says how likely.\n" + finishedHelp,
		Example: "  gamut sample out/sir -n 1000 > points.csv\n" +
			"  gamut sample out/sir -n 20 --where 'S > 0.3 && I > 0.3'",
		Args: arguments("DIR|JOB"),
	}
	o.register(cmd, "print the points and the hit rate as JSON")
	cmd.Flags().IntVarP(&o.request.N, "number", "n", 100, "how many points to draw")
	cmd.Flags().Int64Var(&o.request.Seed, "seed", 0, "the same seed gives the same points")
	cmd.Flags().StringVar(&o.request.Where, "where", "", "a `condition` on outputs, parameters and behaviour")
	return remote(cmd, o.run)
}

func (o *sampleOptions) run(cmd *cobra.Command, c *client.Client, args []string) error {
	files, err := findFinished(cmd.Context(), c, args[0], explore.ProposalFile)
	if err != nil {
		return err
	}
	sample, err := kinds.All.Sample(cmd.Context(), files, o.request)
	if err != nil {
		return err
	}
	if o.json {
		return printJSON(cmd, sample)
	}
	if err := sample.Points.WriteCSV(cmd.OutOrStdout()); err != nil {
		return err
	}
	if hit := sample.HitRate; hit != nil && hit.Runs > 0 {
		o.say(cmd, "Hit rate: %.1f%% ± %.1f%%, measured on %s.", 100*hit.Rate, 100*hit.SE, terminal.Count(hit.Runs, "held-out run"))
	} else if hit == nil && o.request.Where != "" {
		o.say(cmd, "Hit rate: unknown, as too few of the job's runs lie near these points.")
	}
	return nil
}
