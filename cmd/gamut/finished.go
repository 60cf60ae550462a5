package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

const finishedHelp = "DIR is a result folder, and JOB the id of a job in the service."

// jobID matches the ids that the service gives, so that a mistyped folder is
// sent nowhere.
var jobID = regexp.MustCompile(`^[a-z2-7]{16}$`)

// findFinished opens the DIR|JOB argument of a command that needs one file.
// That file may also stand alone, or be named itself.
func findFinished(ctx context.Context, c *client.Client, name, needed string) (job.Files, error) {
	dir := name
	if filepath.Base(name) == needed {
		dir = filepath.Dir(name)
	}
	if _, err := os.Stat(filepath.Join(dir, needed)); err == nil {
		return folder.Files(dir), nil
	}
	return findJob(ctx, c, name, dir)
}

// findJob opens the result folder dir or, if there is none, the service's job.
func findJob(ctx context.Context, c *client.Client, id, dir string) (job.Files, error) {
	files, refusal := folder.Result(dir)
	if _, err := os.Stat(dir); err == nil || !jobID.MatchString(id) {
		return files, refusal
	}
	_, err := c.FileList(ctx, id)
	switch client.Status(err) {
	case http.StatusNotFound:
		return nil, fault.New("", "%v, and %v", refusal, err)
	case http.StatusConflict:
		return nil, fault.New("", "%v", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, and as for a job of that name: %w", refusal.Error(), err)
	}
	return c.Files(ctx, id), nil
}

// tableOfPoints completes a command that turns a table of points into another
// table, by way of one file of a finished job.
func tableOfPoints(cmd *cobra.Command, needed string, apply func(context.Context, job.Files, []byte) (table.Sheet, error)) *cobra.Command {
	cmd.Args = arguments("DIR|JOB", "POINTS")
	cmd.Long += " POINTS may be - for standard input.\n" + finishedHelp
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array in place of CSV")
	return remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		files, err := findFinished(cmd.Context(), c, args[0], needed)
		if err != nil {
			return err
		}
		points, err := readInput(cmd, args[1])
		if err != nil {
			return err
		}
		sheet, err := apply(cmd.Context(), files, points)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, sheet)
		}
		return sheet.WriteCSV(cmd.OutOrStdout())
	})
}
