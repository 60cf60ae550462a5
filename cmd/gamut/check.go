package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/table"
)

// verdict is what check --json prints.
type verdict struct {
	Valid   bool             `json:"valid"`
	Errors  fault.List       `json:"errors,omitempty"`
	Runs    *int             `json:"runs,omitempty"`
	Bytes   int64            `json:"bytes,omitempty"`
	Network *job.NetworkSize `json:"network,omitempty"`
	Spec    kind.Spec        `json:"spec,omitempty"`
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check SPEC",
		Short: "Check a spec, and say how many runs its job will make",
		Long: "List every fault in a spec, or say how many runs its job will make. Nothing is run.\n" +
			"It calls the service only for a dataset or a job that the spec names there.",
		SuggestFor:        []string{"validate", "lint"},
		Example:           "  gamut check sir.yaml\n  gamut example sir | gamut check - --json",
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the faults, or the runs and the spec with its defaults, as JSON")
	asWritten := cmd.Flags().Bool("as-written", false, "only print the file as JSON, for a program that will add to it")
	return remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		spec, err := readSpec(cmd, args[0])
		if err != nil {
			return err
		}
		if *asWritten {
			fields, err := strict.Plain(spec.Text)
			if err != nil {
				return spec.blame(err)
			}
			return printJSON(cmd, fields)
		}
		plan, err := engine.Read(cmd.Context(), spec.Text, anywhere(spec, c))
		faults, refused := errors.AsType[fault.List](err)
		switch {
		case refused && *asJSON:
			return errors.Join(printJSON(cmd, verdict{Errors: faults}), spec.blame(err))
		case err != nil:
			return spec.blame(err)
		case *asJSON:
			return printJSON(cmd, verdict{Valid: true, Runs: &plan.Runs, Bytes: plan.Bytes, Network: plan.Traits.Network, Spec: plan.Spec})
		}
		lines := append([]string{fmt.Sprintf("%s is a valid %s job.", spec.name(), plan.Kind)}, report.DescribeNetwork(plan.Traits.Network)...)
		return printLines(cmd, append(lines, describeRuns(plan),
			fmt.Sprintf("It plans on %s of memory.", humanize.Bytes(uint64(max(plan.Bytes, 1e6)))))...)
	})
}

func describeRuns(plan *engine.Plan) string {
	runs := terminal.Count(plan.Runs, "run")
	budget := plan.Budget.Runs
	switch {
	case plan.Runs == 0:
		return "It runs no model."
	case plan.Traits.External && budget == 0:
		return fmt.Sprintf("It needs at most %s of your simulator, and repeats any that crash or are lost. Set budget.runs to cap the calls.", runs)
	case plan.Traits.External && budget > plan.Runs && !kinds.All.Named(plan.Kind).DividesBudget:
		return fmt.Sprintf("It needs at most %s of your simulator, and makes at most %s with retries.", runs, terminal.Count(budget, "call"))
	case plan.Traits.External:
		return fmt.Sprintf("It makes at most %s of your simulator, retries included.", runs)
	case plan.LearningRuns > 0:
		return fmt.Sprintf("It makes at most %s: %s to learn, and the rest for the report.", runs, humanize.Comma(int64(plan.LearningRuns)))
	}
	return fmt.Sprintf("It makes at most %s.", runs)
}

// anywhere reads what a spec names from this machine, or else from the service.
func anywhere(spec specFile, c *client.Client) engine.Inputs {
	return engine.Inputs{
		Table: func(ctx context.Context, source table.Source) ([]byte, error) {
			if source.File != "" {
				return spec.Table(ctx, source)
			}
			data, err := c.Dataset(ctx, source.Dataset)
			if client.Status(err) == http.StatusNotFound {
				err = fault.New("", "%v", err)
			}
			return data, err
		},
		Job: func(ctx context.Context, id string) (job.Files, error) { return findJob(ctx, c, id, spec.Resolve(id)) },
	}
}
