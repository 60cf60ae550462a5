package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Bound is one figure of [MeasureBounds], beside what it should be.
type Bound struct{ What, Target, Measured string }

const (
	// endlessSpec has runs that take hours, though few enough to pass for short.
	endlessSpec = `{kind: simulate, points: {sobol: 1500}, parameters: [{name: w, min: 1, max: 2}], %s model: {duration: 1e9, max_steps: 10000000,
states: [{name: u, initial: 1, rate: "w*v"}, {name: v, initial: 0, rate: "-w*u"}], outputs: [{name: y, value: u}]}}`
	exploreSpec = `{kind: explore, model: {builtin: borehole}, budget: {runs: %d}}`
)

// rivalry is a service with two owners. The hog does its worst.
type rivalry struct {
	service     *process
	hog, modest *client.Client
	hogToken    string
	see         func(Bound)
}

// MeasureBounds finds how far one job or owner can hold up the service, and what a
// second worker gains. It runs binary, or a fresh build if that is empty.
func MeasureBounds(ctx context.Context, binary string, see func(Bound)) error {
	dir, err := os.MkdirTemp("", "gamut-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		if binary, err = Build(ctx, dir); err != nil {
			return err
		}
	}
	return errors.Join(measureRivalry(ctx, binary, filepath.Join(dir, "rivalry"), see), measureSharing(ctx, binary, filepath.Join(dir, "sharing"), see))
}

func measureRivalry(ctx context.Context, binary, data string, see func(Bound)) (err error) {
	r := &rivalry{see: see}
	if r.service, err = start(context.WithoutCancel(ctx), binary, "", "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0", "--data", data); err != nil {
		return err
	}
	defer r.service.stop()
	var tokens []string
	for _, owner := range []string{"hog", "modest"} {
		create := exec.CommandContext(ctx, binary, "token", "create", owner, "--data", data)
		create.Env = append(os.Environ(), "DATABASE_URL=", "GAMUT_DATABASE_URL_FILE=")
		token, err := create.Output()
		if err != nil {
			return err
		}
		tokens = append(tokens, strings.TrimSpace(string(token)))
	}
	r.hog, r.modest, r.hogToken = client.New(r.service.url, tokens[0]), client.New(r.service.url, tokens[1]), tokens[0]
	return errors.Join(r.uploads(ctx), r.slowJobs(ctx), r.reports(ctx), r.stopping(ctx))
}

func timed(do func() error) (time.Duration, error) {
	began := time.Now()
	err := do()
	return time.Since(began).Round(10 * time.Millisecond), err
}

// finish runs a job to its end.
func finish(ctx context.Context, c *client.Client, spec string) (status job.Status, took time.Duration, err error) {
	took, err = timed(func() error {
		if status, err = c.Submit(ctx, []byte(spec), client.SubmitOptions{}); err == nil {
			status, err = c.Wait(ctx, status.ID)
		}
		return err
	})
	return status, took, err
}

// beside times do alone, and then while the hog makes a number of requests at once.
func (r *rivalry) beside(ctx context.Context, what string, requests int, hog func(context.Context), do func() error) error {
	usual, err := timed(do)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var hogging sync.WaitGroup
	defer hogging.Wait()
	defer stop()
	for range requests {
		hogging.Go(func() {
			for ctx.Err() == nil {
				hog(ctx)
			}
		})
	}
	time.Sleep(time.Second)
	took, err := timed(do)
	r.see(Bound{what, "usual + 1s", fmt.Sprintf("%v, usually %v", took, usual)})
	return err
}

// trickle is an endless body that comes at 8 kB a second.
type trickle struct{}

func (trickle) Read(p []byte) (int, error) {
	time.Sleep(100 * time.Millisecond)
	return copy(p, bytes.Repeat([]byte("1\n"), 400)), nil
}

func (r *rivalry) uploads(ctx context.Context) error {
	table := []byte("a,b,c,d,e\n")
	for i := range 1_000_000 {
		x := float64(i) / 7e6
		table = fmt.Appendf(table, "%v,%v,%v,%v,%v\n", x, x/3, x/11, x/13, x/17)
	}
	err := r.beside(ctx, fmt.Sprintf("upload of %d MB beside 20 at 8 kB/s", len(table)/1e6), 20, func(ctx context.Context) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.service.url+"/v1/datasets", io.NopCloser(trickle{})) // the URL is good
		request.Header.Set("Authorization", "Bearer "+r.hogToken)
		if answer, err := http.DefaultClient.Do(request); err == nil {
			answer.Body.Close()
		}
	}, func() error {
		table[0]++ // makes it a new table
		_, err := r.modest.Upload(ctx, table)
		return err
	})
	if p, noProc := procfs.NewProc(r.service.Pid); noProc == nil {
		status, _ := p.NewStatus() // zero shows that it is unknown
		r.see(Bound{"peak memory with uploads of 1,000,000 rows", "200 MB", fmt.Sprint(status.VmHWM/1e6, " MB")})
	}
	return err
}

func (r *rivalry) slowJobs(ctx context.Context) error {
	for range 12 {
		status, err := r.hog.Submit(ctx, fmt.Appendf(nil, endlessSpec, ""), client.SubmitOptions{Priority: job.High})
		if err != nil {
			return err
		}
		defer func() { _ = r.hog.Delete(ctx, status.ID) }() // a failure shows in the next figures
	}
	var slowest time.Duration
	for seed := range 10 {
		_, took, err := finish(ctx, r.modest, fmt.Sprintf(smallSpec, seed))
		if slowest = max(slowest, took); err != nil {
			return err
		}
		time.Sleep(300 * time.Millisecond)
	}
	r.see(Bound{"slowest of 10 small jobs beside 12 endless ones", "2s", slowest.String()})
	return nil
}

func (r *rivalry) reports(ctx context.Context) error {
	own, _, ownErr := finish(ctx, r.modest, fmt.Sprintf(exploreSpec, 5000))
	other, _, err := finish(ctx, r.hog, fmt.Sprintf(exploreSpec, 5000))
	if err := errors.Join(ownErr, err); err != nil {
		return err
	}
	narrow := job.SampleRequest{N: 1_000_000, Where: "y > 240"}
	if _, _, err := r.hog.Sample(ctx, other.ID, job.SampleRequest{N: 1, Where: narrow.Where}, client.CSV); err != nil {
		return err
	}
	return r.beside(ctx, "report beside 4 narrow samples of 1,000,000", 4, func(ctx context.Context) {
		_, _, _ = r.hog.Sample(ctx, other.ID, narrow, client.CSV) // it is cut short
	}, func() error {
		_, err := r.modest.File(ctx, own.ID, "report.html")
		return err
	})
}

func (r *rivalry) stopping(ctx context.Context) error {
	_, took, err := finish(ctx, r.hog, fmt.Sprintf(endlessSpec, "budget: {seconds: 1},"))
	if err != nil {
		return err
	}
	r.see(Bound{"endless runs with a budget of 1 s", "2s", took.String()})
	status, err := r.hog.Submit(ctx, fmt.Appendf(nil, exploreSpec, 1_500_000), client.SubmitOptions{})
	for err == nil && !status.State.Ended() && status.Progress.Runs < 870_000 {
		time.Sleep(20 * time.Millisecond)
		status, err = r.hog.Job(ctx, status.ID)
	}
	if err != nil {
		return err
	}
	took, err = timed(func() error {
		if _, err = r.hog.Cancel(ctx, status.ID); err == nil {
			status, err = r.hog.Wait(ctx, status.ID)
		}
		return err
	})
	r.see(Bound{"an exploration, from cancel to result", "1s", fmt.Sprintf("%v: %s after %d runs", took, status.State, status.Progress.Runs)})
	return err
}

// slowSpec has a number of runs of some 50 ms.
const slowSpec = `{kind: simulate, points: {lhs: %d}, model: {builtin: voter, steps: 1500, agents: {network: {complete: {nodes: 20000}}}}}`

func measureSharing(ctx context.Context, binary, data string, see func(Bound)) error {
	const runs = 200
	api, err := start(context.WithoutCancel(ctx), binary, "", "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0", "--jobs", "0", "--data", data)
	if err != nil {
		return err
	}
	defer api.stop()
	database, err := postgres.URL(data)
	if err != nil {
		return err
	}
	var took [2]time.Duration
	for i := range took {
		worker, err := startWith(ctx, []string{"GOMAXPROCS=1"}, binary, database, "working", func(entry) {}, "worker")
		if err != nil {
			return err
		}
		defer worker.stop()
		var status job.Status
		if status, took[i], err = finish(ctx, client.New(api.url, ""), fmt.Sprintf(slowSpec, runs)); err != nil || status.State != job.Succeeded {
			return errors.Join(err, errors.New(status.Error))
		}
	}
	see(Bound{fmt.Sprintf("two one-core workers against one, with runs of %v", (took[0] / runs).Round(time.Millisecond)), "1.8 times",
		fmt.Sprintf("%.2f times: %v and %v", took[0].Seconds()/took[1].Seconds(), took[1], took[0])})
	return nil
}
