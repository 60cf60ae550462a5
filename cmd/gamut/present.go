package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/engine"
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
func summarise(cmd *cobra.Command, files job.Files) error {
	found, err := engine.Report(files)
	if err != nil {
		return err
	}
	paragraphs := found.Summary()
	for _, note := range found.Notes {
		paragraphs = append(paragraphs, "Note: "+note)
	}
	return printLines(cmd, terminal.Prose(os.Stdout, paragraphs))
}

// illustrate draws the report, and says where all is. The result is stored by
// now, so a picture that fails is only a warning.
func (o *output) illustrate(cmd *cobra.Command, f *folder.Folder) {
	if err := f.Illustrate(); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "gamut: the result is safe, but its report is not whole: %v\n", err)
	}
	if f.Has(report.PageFile) {
		o.say(cmd, "\nThe result and its pictures are in %s. Open %s for the report.", f.Dir(), filepath.Join(f.Dir(), report.PageFile))
	} else {
		o.say(cmd, "\nThe result is in %s.", f.Dir())
	}
}
