package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict DIR|JOB POINTS [--gradient]",
		Short: "Predict outputs at some points with a job's emulator",
		Long: "Print CSV of the points in a table and, for each output y, the emulator's y, y_sd and its\n" +
			"95% interval y_lower, y_upper.",
		Example: "  gamut predict out/emulator points.csv --gradient > predictions.csv",
	}
	gradient := cmd.Flags().Bool("gradient", false, "add dy/dx for each continuous input x")
	return tableOfPoints(cmd, emulate.EmulatorFile, func(ctx context.Context, files job.Files, points []byte) (table.Sheet, error) {
		return emulate.Predict(ctx, files, points, *gradient)
	})
}
