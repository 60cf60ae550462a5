package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

func probabilityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probability DIR|JOB --where CONDITION",
		Short: "Say how likely an outcome is, from an exploration's runs",
		Long: "Print the probability that a run meets a condition when its parameters are drawn from\n" +
			"their priors, with a 95% interval. No model is run.\n" + finishedHelp,
		Example: "  gamut probability out/sir --where 'S > 0.3 && I > 0.3'",
		Args:    arguments("DIR|JOB"),
	}
	var request job.ProbabilityRequest
	cmd.Flags().StringVar(&request.Where, "where", "", "a `condition` on outputs, parameters and behaviour")
	asJSON := cmd.Flags().Bool("json", false, "print value, lower and upper as JSON")
	return remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		files, err := findFinished(cmd.Context(), c, args[0], explore.ProposalFile)
		if err != nil {
			return err
		}
		p, err := explore.Probability(cmd.Context(), files, request)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, p)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), report.Likelihood(p))
		return err
	})
}
