package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/api"
)

func workerCommand() *cobra.Command {
	var p process
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run jobs from the database in DATABASE_URL",
		Long: "Run jobs from the database in DATABASE_URL. Any number of workers may share one.\n" +
			"On SIGTERM a worker saves its jobs and hands them to the others.\n\n" + environmentHelp,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := p.prepare(); err != nil {
				return err
			}
			if p.url == "" {
				return errors.New("a worker needs DATABASE_URL or --database-url-file; on one machine, gamut serve runs its own")
			}
			if p.worker.Jobs == 0 {
				return errors.New("--jobs must be at least 1")
			}
			return p.run(cmd.Context(), func(context.Context, *errgroup.Group, api.Config) error { return nil })
		},
	}
	p.register(cmd.Flags())
	return cmd
}
