//go:build unix

package service

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

var (
	long = flag.Bool("long", false, "run the fault test in full: 200 jobs")
	seed = flag.Uint64("seed", 1, "the seed of the fault test's jobs and faults")
)

// binary is the gamut that the tests run.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gamut-build-")
	if err == nil {
		binary, err = Build(context.Background(), dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// specs are jobs of every kind, each with room for a seed.
var specs = []string{
	smallSpec,
	designSpec,
	`{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 20}, replicates: 50, derivatives: true}`,
	`{kind: design, seed: %d, size: 12, method: exchange, candidates: {sobol: 400}, parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]}`,
	`{kind: emulate, seed: %d, data: {csv: "x,y\n0,0\n0.2,0.7\n0.4,1\n0.6,0.6\n0.8,-0.1\n1,-0.8"}, inputs: [x], outputs: [y]}`,
}

// targetSpec runs long enough to be hit.
const targetSpec = `{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 40}, replicates: 300}`

// lengthySpecs run long enough to save checkpoints.
var lengthySpecs = []string{
	`{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 100}, replicates: 2000}`,
	`{kind: design, seed: %d, size: 6, method: exact, candidates: {grid: 11}, kernel: {type: exponential, theta: 1},
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]}`,
}

// TestFaults runs jobs on three workers while those are killed, frozen and
// stopped, and the database crashes. Every job must end once, with the files
// that the engine gives when left alone.
func TestFaults(t *testing.T) {
	jobs, rounds := 24, 1
	if *long {
		jobs, rounds = 200, 10
	}
	c := newCluster(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	faults := []func(worker int){c.kill, c.freeze, c.terminate, func(int) { c.crashDatabase() }}
	submitted := map[string]string{}
	submit := func(spec string, seed int) string {
		spec = fmt.Sprintf(spec, seed)
		status, err := c.client.Submit(t.Context(), []byte(spec), client.SubmitOptions{Priority: job.Priorities[random.IntN(len(job.Priorities))]})
		c.check(err)
		submitted[status.ID] = spec
		return status.ID
	}
	for step := range rounds * len(faults) {
		if step%len(faults) == 0 {
			random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		// A few different seeds will do, as each needs an undisturbed run.
		for range jobs/(rounds*len(faults)) - 1 {
			submit(specs[len(submitted)%len(specs)], random.IntN(rounds))
		}
		// Each fault is aimed at a job: at its start, or about its first checkpoint.
		spec, delay := targetSpec, time.Duration(0)
		if *long && random.IntN(2) == 0 {
			spec, delay = lengthySpecs[random.IntN(len(lengthySpecs))], time.Duration(random.IntN(4000))*time.Millisecond
		}
		target := submit(spec, 0)
		c.workerOf(target)
		time.Sleep(delay)
		faults[step%len(faults)](c.workerOf(target))
	}

	undisturbed := map[string]*engine.Output{}
	restarted := 0
	for id, spec := range submitted {
		status, err := c.client.Wait(t.Context(), id)
		if err != nil || status.State != job.Succeeded {
			t.Fatalf("job %s is %s: %s %v", id, status.State, status.Error, err)
		}
		restarted += min(status.Starts-1, 1)
		if undisturbed[spec] == nil {
			undisturbed[spec], err = engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{})
			c.check(err)
		}
		for name, want := range undisturbed[spec].Files {
			if got, err := c.client.File(t.Context(), id, name); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s of job %s differs after %d starts: %v\n%s", name, id, status.Starts, err, spec)
			}
		}
	}
	var stored, endings, resumes int
	c.check(c.connect().QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM jobs), count(*) FILTER (WHERE ended), count(*) FILTER (WHERE NOT ended) FROM audit`).Scan(&stored, &endings, &resumes))
	t.Logf("%d jobs met %d faults; %d were started again, with %d resumes from a checkpoint", jobs, rounds*len(faults), restarted, resumes)
	if stored != jobs || endings != jobs {
		t.Errorf("%d jobs were accepted and %d stored, and they ended %d times", jobs, stored, endings)
	}
	if restarted == 0 || *long && resumes == 0 {
		t.Error("the faults missed the jobs, so this run shows nothing")
	}
}

func TestMeasureRunsEveryLoad(t *testing.T) {
	f, err := Measure(t.Context(), binary, Sizes{Jobs: 10, Polls: 20, Stored: 100, Probes: 2})
	if err != nil {
		t.Fatal(err)
	}
	if f.Jobs.Count != 10 || f.Polls.Count != 20 || f.JobCost.Commits < 3 || f.Design.Count+f.BusyJobs.Count+f.Listing.Count != 6 {
		t.Errorf("got %+v", f)
	}
}
