// Package service measures the real service under load: gamut serve with its
// private PostgreSQL, on loopback, with every default and so with full
// durability. The clients share the machine with it. Its tests kill and freeze
// real workers.
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Sizes bound each measurement. Each also stops after a minute.
type Sizes struct {
	// Jobs is how many small jobs to run, Polls how many statuses to get, and
	// Stored how many jobs to list among.
	Jobs, Polls, Stored int
	// Probes is how many times each latency is taken.
	Probes int
}

// Full is the size of the published figures.
var Full = Sizes{Jobs: 10_000, Polls: 50_000, Stored: 1_000_000, Probes: 300}

// Figures is what [Measure] found.
type Figures struct {
	// Jobs is small jobs from submit to result, from many clients, and Design is
	// the best 6 points of a 5×5 grid, one job at a time.
	Jobs, Design Timing
	// Polls is requests for a job's status, from many clients.
	Polls                         Timing
	JobCost, DesignCost, PollCost Cost
	// BusyPolls and BusySubmits are single requests while long jobs use every
	// core, and BusyJobs is small jobs from submit to result at that time.
	BusyPolls, BusySubmits, BusyJobs Timing
	// Listing is the slowest of several kinds of page, among Stored jobs.
	Listing     Timing
	ListingCost Cost
	Stored      int
	// EarlyMemory is resident bytes after a fifth of the small jobs, and
	// LateMemory after them all.
	EarlyMemory, LateMemory int
}

const (
	clients = 16
	// probeGap keeps a latency's probes from being a load themselves.
	probeGap = 5 * time.Millisecond

	smallSpec = `{kind: simulate, seed: %d, points: {lhs: 16},
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}], model: {outputs: [{name: y, value: "sin(a) * b"}]}}`
	designSpec = `{kind: design, seed: %d, size: 6, method: exact, candidates: {grid: 5}, kernel: {type: exponential, theta: 1},
parameters: [{name: x1, min: 0, max: 1}, {name: x2, min: 0, max: 1}]}`
	longSpec = `{kind: simulate, model: {builtin: sir, steps: 100000}, points: {csv: "I0,beta,gamma\n0.05,0.0005,0.0001"}, replicates: 5000000}`
)

type bench struct {
	Figures
	sizes    Sizes
	data     string
	service  *process
	client   *client.Client
	database *pgx.Conn
}

// Measure starts binary, or a fresh build if that is empty, and loads it.
func Measure(ctx context.Context, binary string, sizes Sizes) (Figures, error) {
	if min(sizes.Jobs/5, sizes.Polls, sizes.Stored, sizes.Probes) < 1 {
		return Figures{}, errors.New("every size must be positive, and Jobs at least 5")
	}
	dir, err := os.MkdirTemp("", "gamut-bench-")
	if err != nil {
		return Figures{}, err
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		if binary, err = Build(ctx, dir); err != nil {
			return Figures{}, err
		}
	}
	b := &bench{sizes: sizes, data: filepath.Join(dir, "data")}
	b.service, err = start(context.WithoutCancel(ctx), binary, "", "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0", "--data", b.data)
	if err != nil {
		return Figures{}, err
	}
	defer b.service.stop()
	b.client = client.New(b.service.url, "")
	url, err := postgres.URL(b.data)
	if err == nil {
		b.database, err = pgx.Connect(ctx, url)
	}
	if err != nil {
		return Figures{}, err
	}
	defer b.database.Close(ctx)
	for _, measure := range []func(context.Context) error{b.jobs, b.design, b.polls, b.busy, b.listing} {
		if err := measure(ctx); err != nil {
			return b.Figures, err
		}
	}
	return b.Figures, nil
}

// solve returns an operation that takes a job from its spec to its result.
func (b *bench) solve(spec string) func(context.Context, int) error {
	return func(ctx context.Context, seed int) error {
		status, err := b.client.Submit(ctx, fmt.Appendf(nil, spec, seed), client.SubmitOptions{Wait: longestLoad})
		if err == nil {
			_, err = b.client.File(ctx, status.ID, job.ResultFile)
		}
		return err
	}
}

func (b *bench) jobs(ctx context.Context) (err error) {
	solve := b.solve(smallSpec)
	b.Jobs, b.JobCost, err = b.costed(ctx, func() (Timing, error) {
		return load(ctx, clients, b.sizes.Jobs, 0, func(ctx context.Context, i int) error {
			if i == b.sizes.Jobs/5 {
				b.EarlyMemory = b.resident()
			}
			return solve(ctx, i)
		})
	})
	b.LateMemory = b.resident()
	return err
}

func (b *bench) design(ctx context.Context) (err error) {
	b.Design, b.DesignCost, err = b.costed(ctx, func() (Timing, error) { return load(ctx, 1, b.sizes.Probes, probeGap, b.solve(designSpec)) })
	return err
}

// poll returns an operation that gets the status of one of the newest jobs.
func (b *bench) poll(ctx context.Context) (func(context.Context, int) error, error) {
	page, err := b.client.Jobs(ctx, job.Filter{Limit: 1000})
	return func(ctx context.Context, i int) error {
		_, err := b.client.Job(ctx, page.Jobs[i%len(page.Jobs)].ID)
		return err
	}, err
}

func (b *bench) polls(ctx context.Context) error {
	poll, err := b.poll(ctx)
	if err == nil {
		b.Polls, b.PollCost, err = b.costed(ctx, func() (Timing, error) { return load(ctx, clients, b.sizes.Polls, 0, poll) })
	}
	return err
}

// busy takes latencies while two long jobs each try to use every core.
func (b *bench) busy(ctx context.Context) error {
	var long [2]job.Status
	poll, err := b.poll(ctx)
	for i := 0; err == nil && i < len(long); i++ {
		long[i], err = b.client.Submit(ctx, []byte(longSpec), client.SubmitOptions{Wait: time.Second})
	}
	if err == nil {
		b.BusyPolls, err = load(ctx, 1, b.sizes.Probes, probeGap, poll)
	}
	if err == nil {
		b.BusySubmits, err = load(ctx, 1, b.sizes.Probes, probeGap, func(ctx context.Context, seed int) error {
			_, err := b.client.Submit(ctx, fmt.Appendf(nil, smallSpec, seed), client.SubmitOptions{})
			return err
		})
	}
	if err == nil {
		b.BusyJobs, err = load(ctx, 1, b.sizes.Probes, probeGap, b.solve(smallSpec))
	}
	for i := 0; err == nil && i < len(long); i++ {
		if long[i], err = b.client.Job(ctx, long[i].ID); err == nil && long[i].State != job.Running {
			return fmt.Errorf("a long job is %s, so the cores were not busy throughout %s", long[i].State, long[i].Error)
		}
		err = errors.Join(err, b.client.Delete(ctx, long[i].ID))
	}
	return err
}

// listing writes its jobs straight into the table, as running them would take
// an hour. They span a year, and few have failed.
func (b *bench) listing(ctx context.Context) error {
	_, err := b.database.Exec(ctx, `
		INSERT INTO jobs (id, owner, kind, state, spec, priority, lane, memory, created_at, finished_at)
		SELECT left(md5(n::text), 16), 'local', (ARRAY['explore', 'design', 'emulate', 'simulate'])[1 + n % 4],
			CASE WHEN n % 10007 = 0 THEN 'failed' WHEN n % 11 = 0 THEN 'cancelled' ELSE 'succeeded' END,
			$2, 2, 'short', 0, at, at
		FROM generate_series(1, $1::integer) AS n, LATERAL (SELECT now() - interval '365 days' * (1 - n::float8 / $1) AS at) AS t`,
		b.sizes.Stored, []byte(designSpec))
	if err != nil {
		return err
	}
	b.Stored = b.sizes.Stored
	halfYear := time.Now().AddDate(0, -6, 0)
	for _, filter := range []job.Filter{
		{}, {Before: halfYear}, {States: []job.State{job.Failed}, Kinds: []job.Kind{"design"}}, {States: []job.State{job.Waiting}},
	} {
		// Each request goes on from the page before.
		turnPage := func(ctx context.Context, _ int) error {
			page, err := b.client.Jobs(ctx, filter)
			filter.Cursor = page.Next
			return err
		}
		t, cost, err := b.costed(ctx, func() (Timing, error) { return load(ctx, 1, b.sizes.Probes, 0, turnPage) })
		if err != nil {
			return err
		}
		if t.Median > b.Listing.Median {
			b.Listing, b.ListingCost = t, cost
		}
	}
	return nil
}
