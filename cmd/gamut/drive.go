package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/client/drive"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
)

// drivePatience is long because a driver that gives up may hold hours of work.
const drivePatience = 24 * time.Hour

type driveOptions struct {
	collector
	model simulator
	lease time.Duration
}

func driveCommand() *cobra.Command {
	var o driveOptions
	cmd := &cobra.Command{
		Use:   "drive JOB [--umbridge URL] [-- COMMAND]",
		Short: "Make a job's runs on this machine",
		Long: "Ask the service for a job's runs, make them here, and tell it the answers, until the job ends.\n" +
			"Any number of drivers may work on one job, and each may be stopped or killed at any time.\n" +
			"A model in the spec needs no COMMAND: its runs are shared with the workers, if they are slow enough.",
		Example: "  gamut drive $(gamut submit model.yaml) --parallel 4 -- python3 model.py\n" +
			"  gamut drive JOB --umbridge http://localhost:4242",
		Args:              arguments("JOB"),
		ValidArgsFunction: completeJob(job.Queued, job.Running, job.Waiting),
	}
	o.output.register(cmd, "print the job's status, with its result if it has one, as JSON")
	outFlag(cmd, &o.dir, "write the result and report to this `folder`")
	o.model.register(cmd)
	cmd.Flags().DurationVar(&o.lease, "lease", 30*time.Second, "how long after this driver falls silent its runs are offered again")
	return remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error { return o.drive(cmd, c, args[0]) })
}

func (o *driveOptions) drive(cmd *cobra.Command, c *client.Client, id string) error {
	if o.lease < time.Second {
		return misuse(cmd, "--lease must be at least 1s")
	}
	spec := new(kind.Common)
	text, err := c.Spec(cmd.Context(), id)
	if err == nil {
		err = json.Unmarshal(text, spec)
	}
	if err != nil {
		return err
	}
	if err := o.model.connect(cmd, &o.output, spec, cmp.Or(o.dir, filepath.Join("out", id))); err != nil {
		return err
	}

	stopWatching := o.watch(cmd, *c, id)
	c.Patience = drivePatience
	if o.model.pool == nil {
		return o.help(cmd, c, id, stopWatching)
	}
	status, err := drive.Job(cmd.Context(), c, id, o.model.protocol, o.model.pool, o.lease)
	stopWatching()
	o.model.close()
	if interrupted(cmd.Context(), err) {
		return interruption("stopped; job %s keeps the runs that it was told, and waits for another gamut drive", id)
	} else if err != nil {
		return adviseOnModel(err)
	}
	return o.collect(cmd, c, status)
}

// help makes runs of the model in the job's spec.
func (o *driveOptions) help(cmd *cobra.Command, c *client.Client, id string, stopWatching func()) error {
	status, runs, err := drive.Help(cmd.Context(), c, id, o.lease)
	stopWatching()
	switch {
	case interrupted(cmd.Context(), err):
		return interruption("stopped; job %s goes on without this machine", id)
	case errors.Is(err, drive.ErrNoModel):
		return exitError{exitRefused, err}
	case err != nil:
		return err
	}
	o.say(cmd, "This machine made %d of the job's runs.", runs)
	return o.collect(cmd, c, status)
}

// watch shows the job's progress, to which other drivers may add, until stopped.
func (o *driveOptions) watch(cmd *cobra.Command, c client.Client, id string) (stop func()) {
	ctx, cancel := context.WithCancel(cmd.Context())
	report, stopMeter := o.meter()
	var watching sync.WaitGroup
	watching.Go(func() {
		for heard := true; ; {
			_, err := c.Follow(ctx, id, func(s job.Status) {
				heard = true
				report(s.Progress)
			})
			if err == nil || ctx.Err() != nil || client.Status(err)/100 == 4 {
				return
			}
			if heard {
				o.say(cmd, "The service does not answer. Finished runs are kept here until it does.")
			}
			heard = false
			clock.Pause(ctx, time.Second)
		}
	})
	return func() {
		cancel()
		watching.Wait()
		stopMeter()
	}
}
