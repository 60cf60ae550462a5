package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type serveOptions struct {
	process
	address, data string
	limits        api.Limits
}

func serveCommand() *cobra.Command {
	o := serveOptions{limits: api.DefaultLimits()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service: the API and a worker",
		Long: "Run the API and a worker; with --jobs 0, the API alone. Without DATABASE_URL it starts\n" +
			"a private PostgreSQL. On any address but loopback, requests need a token.\n\n" + environmentHelp,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.serve(cmd.Context()) },
	}
	flags, limits := cmd.Flags(), &o.limits
	o.register(flags)
	dataFlag(flags, &o.data)
	flags.StringVar(&o.address, "listen", "127.0.0.1:8080", "the `address` of the API")
	flags.Var(&limits.Body, "max-body", "the largest spec")
	flags.Var(&limits.Table, "max-table", "the largest uploaded table")
	flags.Var(&limits.JobMemory, "max-job-memory", "the most memory that one job may plan to use")
	flags.IntVar(&limits.Nesting, "max-nesting", limits.Nesting, "the most brackets within one another in an expression")
	flags.IntVar(&limits.Runs, "max-runs", limits.Runs, "the most runs that one job may make")
	flags.IntVar(&limits.Samples, "max-samples", limits.Samples, "the most draws in one request, and samples in one exploration")
	flags.IntVar(&limits.Queued, "max-queued", limits.Queued, "the most queued jobs of each owner")
	return cmd
}

func (o *serveOptions) serve(ctx context.Context) (err error) {
	if min(o.limits.Runs, o.limits.Samples, o.limits.Queued) < 1 {
		return errors.New("--max-runs, --max-samples and --max-queued must be at least 1")
	}
	if o.limits.Nesting < 1 || o.limits.Nesting > autodiff.MaxDepth {
		return fmt.Errorf("--max-nesting must be from 1 to %d", autodiff.MaxDepth)
	}
	if err := o.prepare(); err != nil {
		return err
	}
	front, err := o.listen(o.address)
	if err != nil {
		return err
	}
	defer front.Close()
	if o.url == "" {
		o.log.Info("starting a private PostgreSQL", "data", o.data)
		var private *postgres.Server
		if private, err = postgres.Start(ctx, o.data); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, private.Stop()) }()
		o.url = private.URL
	}
	return o.run(ctx, func(ctx context.Context, _ *errgroup.Group, config api.Config) error {
		config.Limits, config.Loopback = o.limits, front.Addr().(*net.TCPAddr).IP.IsLoopback()
		front.HandOver(api.New(ctx, config))
		o.log.Info("serving the API", "url", front.url())
		if !config.Loopback {
			o.log.Info("requests need a token on this address; gamut token create makes one")
			if o.metricsListen == "" {
				o.log.Info("metrics are not served on this address; --metrics-listen gives them their own")
			}
		}
		return nil
	})
}
