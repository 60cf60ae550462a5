//go:build unix

package service

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

var seed = flag.Uint64("seed", 1, "the seed of the fault test's jobs and faults")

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
	code := pgtest.Run(m)
	os.RemoveAll(dir)
	os.Exit(code)
}

// specs are jobs of every kind, each with room for a seed.
var specs = []string{
	smallSpec,
	designSpec,
	`{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 20}, replicates: 50, derivatives: true}`,
	`{kind: design, seed: %d, size: 12, criterion: entropy, method: exchange, candidates: {sobol: 400}, ` + square + `}`,
	`{kind: emulate, seed: %d, data: {csv: "x,y\n0,0\n0.2,0.7\n0.4,1\n0.6,0.6\n0.8,-0.1\n1,-0.8"}, inputs: [x], outputs: [y]}`,
	`{kind: explore, seed: %d, model: {builtin: sir}, budget: {runs: 500}, samples: 200}`,
	`{kind: design, seed: %d, stages: [4, 2], candidates: {grid: 9}, model: {outputs: [{name: y, value: "sin(6*a) + b"}]}, ` + square + `}`,
}

const square = `parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]`

// targetSpec runs long enough to be hit.
const targetSpec = `{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 40}, replicates: 300}`

// lengthySpecs take a second or so, in many steps: one for each kind of checkpoint.
var lengthySpecs = []string{
	`{kind: simulate, seed: %d, model: {builtin: sir}, points: {lhs: 100}, replicates: 2000}`,
	`{kind: design, seed: %d, size: 6, method: exact, candidates: {grid: 11}, kernel: {type: exponential, theta: 1}, ` + square + `}`,
	`{kind: design, seed: %d, size: 150, criterion: entropy, method: exchange, candidates: {sobol: 10000}, ` + square + `}`,
	`{kind: explore, seed: %d, model: {builtin: sir}, budget: {runs: 20000}, samples: 2000}`,
	`{kind: design, seed: %d, size: 50, model: {builtin: borehole}, derivatives: true}`,
	`{kind: emulate, seed: %d, inputs: [x], outputs: [u, v, w], data: {csv: "` + waves(500) + `"}}`,
}

func waves(rows int) string {
	text := []byte(`x,u,v,w`)
	for i := range rows {
		x := float64(i) / float64(rows)
		text = fmt.Appendf(text, `\n%g,%.2f,%.2f,%.2f`, x, math.Sin(9*x), math.Cos(20*x), math.Sin(40*x*x))
	}
	return string(text)
}

// TestFaults runs jobs on three workers while those are killed, frozen and
// stopped, and the database crashes. Every job must end once, with the files
// that the engine gives when left alone.
func TestFaults(t *testing.T) {
	t.Parallel()
	jobs, rounds := testkit.Size(24, 200), testkit.Size(1, 10)
	c := newCluster(t, 2*time.Second)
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
		if testkit.Long() && random.IntN(3) == 0 {
			spec, delay = lengthySpecs[random.IntN(len(lengthySpecs))], time.Duration(random.IntN(3000))*time.Millisecond
		}
		target := submit(spec, 0)
		c.workerOf(target)
		time.Sleep(delay)
		faults[step%len(faults)](c.workerOf(target))
	}

	restarted := 0
	for id, spec := range submitted {
		restarted += min(c.verify(id, spec).Starts-1, 1)
	}
	var stored, endings, resumes int
	c.check(c.connect().QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM jobs), count(*) FILTER (WHERE ended), count(*) FILTER (WHERE NOT ended) FROM audit`).Scan(&stored, &endings, &resumes))
	t.Logf("%d jobs met %d faults; %d were started again, with %d resumes from a checkpoint", jobs, rounds*len(faults), restarted, resumes)
	if stored != jobs || endings != jobs {
		t.Errorf("%d jobs were accepted and %d stored, and they ended %d times", jobs, stored, endings)
	}
	if restarted == 0 || testkit.Long() && resumes == 0 {
		t.Error("the faults missed the jobs, so this run shows nothing")
	}
}

// TestEveryKindResumes kills the worker of each kind of job once that has a
// checkpoint. The lease is the default, so the times logged are a user's.
func TestEveryKindResumes(t *testing.T) {
	testkit.Study(t) // it waits out a lease for each kind
	c := newCluster(t, worker.Defaults().Lease)
	database := c.connect()
	for _, spec := range lengthySpecs {
		spec = fmt.Sprintf(spec, 0)
		status, err := c.client.Submit(t.Context(), []byte(spec), client.SubmitOptions{})
		c.check(err)
		await := func(condition string, args ...any) (epoch int) {
			for met := false; !met; time.Sleep(5 * time.Millisecond) {
				var ended bool
				c.check(database.QueryRow(t.Context(), `SELECT `+condition+`, finished_at IS NOT NULL, epoch FROM jobs WHERE id = $1`,
					append([]any{status.ID}, args...)...).Scan(&met, &ended, &epoch))
				if ended && !met {
					t.Fatalf("the job ended before %s:\n%.200s", condition, spec)
				}
			}
			return epoch
		}
		// Checkpoints go by the clock, so a pause brings the first on however fast the machine.
		first := c.workerOf(status.ID)
		time.Sleep(100 * time.Millisecond)
		c.signal(first, syscall.SIGSTOP)
		time.Sleep(2 * time.Second)
		c.signal(first, syscall.SIGCONT)
		epoch := await(`checkpoint > 0 AND state = 'running'`)
		killed := time.Now()
		for i := range c.workers {
			c.signal(i, syscall.SIGKILL)
		}
		for i := range c.workers {
			<-c.workers[i].exited
			c.startWorker(i)
		}
		await(`epoch > $2`, epoch)
		t.Logf("resumed after %.1f s: %.70s", time.Since(killed).Seconds(), spec)
		c.verify(status.ID, spec)
	}
}

func TestMeasureRunsEveryLoad(t *testing.T) {
	testkit.Study(t)
	f, err := Measure(t.Context(), binary, Sizes{Jobs: 10, Polls: 20, Stored: 100, Probes: 2})
	if err != nil {
		t.Fatal(err)
	}
	if f.Jobs.Count != 10 || f.Polls.Count != 20 || f.JobCost.Commits < 3 || f.Design.Count+f.BusyJobs.Count+f.Listing.Count != 6 {
		t.Errorf("got %+v", f)
	}
}
