package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
)

type demoOptions struct{ collector }

func demoCommand() *cobra.Command {
	o := demoOptions{collector{origin: "gamut demo"}}
	cmd := &cobra.Command{
		Use:   "demo [--out DIR]",
		Short: "Explore an epidemic on a throwaway service",
		Long: "Start a service on a throwaway PostgreSQL and a free loopback port, submit the example sir\n" +
			"over REST, print what it finds, write its report, and stop. Only the result folder is left.",
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.output.register(cmd, "print the job's status and result as JSON")
	o.dir = filepath.Join("out", "demo")
	outFlag(cmd, &o.dir, "the `folder` for the result")
	return cmd
}

func (o *demoOptions) run(cmd *cobra.Command) (err error) {
	data, err := os.MkdirTemp("", "gamut-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()
	o.say(cmd, "Starting a private PostgreSQL.")
	private, err := postgres.Start(cmd.Context(), data)
	if err != nil {
		return cmp.Or(cmd.Context().Err(), err)
	}
	defer func() { err = errors.Join(err, private.Stop()) }()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()

	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
	service := process{url: private.URL, worker: worker.Defaults(), log: log}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	return service.run(ctx, func(ctx context.Context, group *errgroup.Group, config api.Config) error {
		defer stop()
		config.Limits, config.Loopback = api.DefaultLimits(), true
		serveHTTP(ctx, group, listener, api.New(ctx, config), log)
		cmd.SetContext(ctx) // a service that fails then ends the wait too
		return o.explore(cmd, "http://"+listener.Addr().String())
	})
}

func (o *demoOptions) explore(cmd *cobra.Command, address string) error {
	o.say(cmd, "The service is at %s. Sending this to POST /v1/jobs:\n\n%s", address, examples.SIR)
	c := client.New(address, "")
	status, err := c.Submit(cmd.Context(), []byte(examples.SIR), client.SubmitOptions{})
	if err != nil {
		return err
	}
	return o.collect(cmd, c, status)
}
