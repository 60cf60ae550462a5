package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// collector waits for a job in the service, and brings its result here.
type collector struct {
	output
	wait bool
	dir  string
	// origin is what the folder says it holds, if not the job's id.
	origin string
}

func (o *collector) register(cmd *cobra.Command) {
	o.output.register(cmd, "print the job's status, with its result if it has one, as JSON")
	cmd.Flags().BoolVarP(&o.wait, "wait", "w", false, "wait for the job to end, and exit as it did")
	outFlag(cmd, &o.dir, "wait, and then write the result and report to this `folder`")
}

func (o *collector) waits() bool { return o.wait || o.dir != "" }

// collect shows a job to its end, and then what it found.
func (o *collector) collect(cmd *cobra.Command, c *client.Client, status job.Status) error {
	status, err := o.follow(cmd.Context(), c, status)
	if err != nil {
		return err
	}
	if status.State == job.Succeeded {
		o.sayDone(cmd, status.Progress)
	}
	result, err := resultOf(cmd.Context(), c, status)
	if err != nil {
		return err
	}
	var f *folder.Folder
	if o.dir != "" && result != nil {
		if f, err = folder.Open(o.dir); err != nil {
			return err
		}
		defer f.Close()
		if err := o.download(cmd.Context(), c, status.ID, f); err != nil {
			return err
		}
	}
	if err := o.show(cmd, status, result); err != nil {
		return err
	}
	if f != nil {
		o.illustrate(cmd, f)
	}
	return ending(status, result != nil)
}

func (o *collector) follow(ctx context.Context, c *client.Client, status job.Status) (job.Status, error) {
	if status.State.Ended() {
		return status, nil
	}
	c.Patience = longPatience
	report, stop := o.meter()
	defer stop()
	last, err := c.Follow(ctx, status.ID, func(s job.Status) {
		if s.State != job.Running || s.Cancelling || s.Progress.Phase == "" {
			s.Progress.Phase = stateOf(s)
		}
		report(s.Progress)
	})
	switch {
	case err == nil || o.origin != "":
		return last, err
	case ctx.Err() != nil:
		return last, interruption("stopped waiting, but the job goes on; see gamut get %[1]s, or gamut cancel %[1]s", status.ID)
	}
	return last, fmt.Errorf("waiting for job %s: %w", status.ID, err)
}

// resultOf returns a job's result.json, or nil if it has none.
func resultOf(ctx context.Context, c *client.Client, status job.Status) (json.RawMessage, error) {
	if status.State != job.Succeeded && status.State != job.Cancelled {
		return nil, nil
	}
	result, err := c.File(ctx, status.ID, job.ResultFile)
	if client.Status(err) == http.StatusConflict {
		return nil, nil
	}
	return result, err
}

// download copies a job's stored files. Its pictures are drawn from them here.
func (o *collector) download(ctx context.Context, c *client.Client, id string, f *folder.Folder) error {
	identity := &folder.Job{Origin: cmp.Or(o.origin, "the service's job "+id)}
	if err := f.Admits(identity); err != nil {
		return err
	}
	list, err := c.FileList(ctx, id)
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, file := range list {
		if file.Bytes == 0 {
			continue
		}
		if files[file.Name], err = c.File(ctx, id, file.Name); err != nil {
			return err
		}
	}
	if _, err := f.Claim(identity); err != nil {
		return err
	}
	return f.Finish(files)
}

// show prints what a job found. result may be nil.
func (o *collector) show(cmd *cobra.Command, status job.Status, result json.RawMessage) error {
	if o.json {
		return printJSON(cmd, struct {
			job.Status
			Result json.RawMessage `json:"result,omitempty"`
		}{status, result})
	}
	if result == nil {
		return nil
	}
	return summarise(cmd, func(string) ([]byte, error) { return result, nil })
}

// ending returns the error that a job's final state amounts to.
func ending(status job.Status, hasResult bool) error {
	switch {
	case status.State == job.Failed:
		return exitf(exitFailed, "job %s failed: %s", status.ID, status.Error)
	case status.State == job.Cancelled && hasResult:
		return exitf(exitCancelled, "job %s was cancelled; this is its best result until then", status.ID)
	case status.State == job.Cancelled:
		return exitf(exitCancelled, "job %s was cancelled before it had a result", status.ID)
	}
	return nil
}

func stateOf(status job.Status) string {
	if status.Cancelling {
		return "cancelling"
	}
	return string(status.State)
}
