package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

type runOptions struct {
	output
	dir   string
	model simulator
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SPEC [--out DIR] [-- COMMAND]",
		Short: "Run one job on this machine, with no service",
		Long: "Run one job in this process, and write its result and report to a folder.\n\n" +
			"If the job is stopped or killed, the same command goes on from where it was. The folder\n" +
			"takes no other job, but a larger budget continues this one. SPEC may be - for standard input.",
		Example: "  gamut example sir > sir.yaml\n" +
			"  gamut run sir.yaml --out out/sir\n" +
			"  gamut run model.yaml --parallel 4 -- python3 model.py",
		Args:              arguments("SPEC"),
		ValidArgsFunction: completeSpec,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.register(cmd, "print result.json in place of the summary")
	outFlag(cmd, &o.dir, "the `folder` for the result (default out/NAME, for a spec NAME.yaml)")
	o.model.register(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, path string) error {
	if path == stdinName && o.model.stdio != "" {
		return misuse(cmd, "with --stdio, standard input has the answers, so SPEC must be a file")
	}
	spec, err := readSpec(cmd, path)
	if err != nil {
		return err
	}
	if o.dir == "" {
		o.dir = filepath.Join("out", spec.stem())
	}
	spec.Accepted = folder.HoldsUnfinished(o.dir)
	plan, identity, err := spec.Plan(cmd.Context())
	if err != nil {
		return spec.blame(err)
	}
	if err := o.model.connect(cmd, &o.output, plan.Common, o.dir); err != nil {
		return err
	}
	defer o.model.close()
	identity.Command = o.model.identity()
	f, err := folder.Open(o.dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if begun, changed := f.AsBegun(cmd.Context(), spec.Source, identity); changed {
		spec.Source = begun
		if plan, identity, err = spec.Plan(cmd.Context()); err != nil {
			return err
		}
		identity.Command = o.model.identity()
	}
	if err := o.model.during(f, identity, func() error {
		if earlier := f.MustFinishFirst(identity); earlier != nil {
			if err := o.advance(cmd, spec, nil, earlier, f); err != nil {
				return err
			}
		}
		return o.advance(cmd, spec, plan, identity, f)
	}); err != nil {
		return err
	}
	return o.present(cmd, f)
}

// advance takes a job from where the folder has it to its end. plan, which may
// be nil, serves unless the job builds on an earlier result.
func (o *runOptions) advance(cmd *cobra.Command, spec specFile, plan *engine.Plan, j *folder.Job, f *folder.Folder) error {
	standing, err := f.Claim(j)
	if err != nil {
		return err
	}
	var previous job.Files
	switch standing {
	case folder.Finished:
		o.say(cmd, "The job in %s has already finished.", o.dir)
		return nil
	case folder.Resumed:
		o.say(cmd, "Resuming the job in %s.", o.dir)
	case folder.Extended:
		o.say(cmd, "Continuing the finished job in %s with a larger budget.", o.dir)
		plan, previous = nil, f.Files()
	}
	if plan == nil {
		if plan, err = spec.Replan(cmd.Context(), j.Budget, previous); err != nil {
			return errors.Join(spec.blame(err), f.Release())
		}
	}
	return o.work(cmd.Context(), plan, f)
}

// work runs the plan to its end, and stores the result.
func (o *runOptions) work(ctx context.Context, plan *engine.Plan, f *folder.Folder) error {
	report, stop := o.meter()
	env := engine.Env{Checkpoints: f, Report: report}
	out, err := o.model.run(ctx, plan, env, f)
	stop()
	switch {
	case err == nil:
		return f.Finish(out.Files)
	case interrupted(ctx, err):
		return interruption("stopped; the same command goes on from what is saved in %s", f.Dir())
	}
	return errors.Join(fmt.Errorf("the job failed: %w", err), f.Release())
}
