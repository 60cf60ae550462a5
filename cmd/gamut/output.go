package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/folder"
	"github.com/gamut-sim/gamut/pkg/job"
)

// output holds the flags that choose what a command prints. Data goes to
// standard output, and messages to standard error.
type output struct{ json, quiet bool }

func (o *output) register(cmd *cobra.Command, jsonUsage string) {
	cmd.Flags().BoolVar(&o.json, "json", false, jsonUsage)
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "show no progress, and no messages but errors")
}

// say prints a message.
func (o *output) say(cmd *cobra.Command, format string, args ...any) {
	if !o.quiet {
		fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
	}
}

// present prints what the job in f found, and draws its pictures.
func (o *output) present(cmd *cobra.Command, f *folder.Folder) error {
	result, err := f.Files()(job.ResultFile)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(result)
	return err
}

func outFlag(cmd *cobra.Command, dir *string, usage string) {
	cmd.Flags().StringVarP(dir, "out", "o", "", usage)
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
}
