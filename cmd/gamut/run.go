package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

func runCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "run SPEC --out DIR",
		Short: "Run one job in this process",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			out, err := engine.Run(cmd.Context(), spec, localInputs(filepath.Dir(args[0])), engine.Env{})
			if err != nil {
				return err
			}
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			for name, data := range out.Files {
				if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
					return err
				}
			}
			_, err = cmd.OutOrStdout().Write(out.Files[job.ResultFile])
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "out", "out", "the folder for the result")
	return cmd
}

// localInputs reads tables and earlier results relative to the spec's folder.
func localInputs(base string) engine.Inputs {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}
	return engine.Inputs{
		Table: func(_ context.Context, source table.Source) ([]byte, error) {
			data, err := os.ReadFile(resolve(source.File))
			return data, fault.Under("", err)
		},
		Job: func(_ context.Context, dir string) (job.Files, error) {
			return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(resolve(dir), name)) }, nil
		},
	}
}
