package main

import (
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

func densityCommand() *cobra.Command {
	return tableOfPoints(&cobra.Command{
		Use:     "density DIR|JOB POINTS",
		Short:   "Give the log-density of an exploration's proposal at some points",
		Long:    "Print CSV of the points in a table, with the log_density of an exploration's proposal\nat each.",
		Example: "  gamut density out/sir points.csv",
	}, explore.ProposalFile, explore.Density)
}
