package main

import (
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/pkg/folder"
	"github.com/gamut-sim/gamut/pkg/job"
)

// present prints what the job in f found, and draws its pictures.
func (o *output) present(cmd *cobra.Command, f *folder.Folder) error {
	show := summarise
	if o.json {
		show = printResult
	}
	if err := show(cmd, f.Files()); err != nil {
		return err
	}
	o.illustrate(cmd, f)
	return nil
}

func printResult(cmd *cobra.Command, files job.Files) error {
	result, err := files(job.ResultFile)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(result)
	}
	return err
}

// summarise prints what a job found. It reads only result.json.
func summarise(cmd *cobra.Command, files job.Files) error { return printResult(cmd, files) }

// illustrate says where the result is.
func (o *output) illustrate(cmd *cobra.Command, f *folder.Folder) {
	o.say(cmd, "The result is in %s.", f.Dir())
}
