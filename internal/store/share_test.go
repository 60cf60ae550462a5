package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/shared"
)

// sleeper takes its time over each run, and fills in every part of an answer.
type sleeper struct {
	each time.Duration
	made atomic.Int64
}

func (s *sleeper) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	time.Sleep(time.Duration(batch.Points.Rows) * s.each)
	s.made.Add(int64(batch.Points.Rows))
	a := &sim.Answers{Failures: map[int]string{}}
	for i, seed := range batch.Seeds {
		a.Outputs.Append([]float64{batch.Points.At(i, 0) / 3, float64(seed)})
		a.Jacobians.Append([]float64{batch.Temperature, math.Inf(len(batch.By))})
		a.Scores.Append([]float64{float64(len(batch.Derivatives))})
		if seed%7 == 0 {
			a.Failures[i], a.Notes = fmt.Sprint("\x00", seed), sim.MergeNotes(a.Notes, []string{fmt.Sprint(seed % 3)})
		}
	}
	return a, nil
}

func TestSharedRunsGiveTheAnswersOfOneMachine(t *testing.T) {
	f := open(t)
	id := f.submit(anySpec)
	lease := f.claim(id)
	trade := func(ctx context.Context, t job.Trade) (job.Share, error) { return f.Trade(ctx, LocalOwner, id, t) }
	ctx, stop := context.WithCancel(t.Context())
	var helping sync.WaitGroup
	defer helping.Wait()
	defer stop()
	helper, lost := &sleeper{each: time.Millisecond}, 0
	helping.Go(func() {
		// The first helper takes runs and dies.
		for ; lost == 0 && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			share, _ := trade(ctx, job.Trade{Build: shared.Build(), Least: 5, Most: 5, Lease: 300 * time.Millisecond})
			lost = len(share.Runs)
		}
		if _, err := trade(ctx, job.Trade{Build: "another", Most: 5}); !errors.Is(err, ErrOtherBuild) {
			t.Errorf("another build got %v", err)
		}
		if _, err := f.Trade(ctx, "bob", id, job.Trade{Build: shared.Build(), Most: 5}); !errors.Is(err, ErrNotFound) {
			t.Errorf("another owner got %v", err)
		}
		if err := (shared.Helper{Model: helper, Trade: trade, Lease: time.Minute}).Help(ctx); ctx.Err() == nil {
			t.Errorf("the helper left: %v", err)
		}
	})
	const n = 200
	own := &sleeper{each: 10 * time.Millisecond}
	model := shared.New(own, 2, lease, lease.FirstSharedID())
	for round, terms := range []sim.Batch{{Derivatives: sim.Exact, By: []int{0}}, {Derivatives: sim.Gumbel, Temperature: 0.1}} {
		batch := &terms
		batch.First, batch.Points = round*n, rows.New(n, 1)
		for i := range n {
			batch.Points.Data[i], batch.Seeds = math.Sqrt(float64(i)), append(batch.Seeds, int32(batch.First+i))
		}
		got := new(sim.Answers)
		for got.Outputs.Rows < n {
			piece, err := model.RunFirst(ctx, batch.Slice(got.Outputs.Rows, n), 10)
			f.check(err)
			got.Extend(piece)
		}
		if want, _ := new(sleeper).Run(ctx, batch); !reflect.DeepEqual(got, want) {
			t.Errorf("batch %d has the answers\n%v\nwant\n%v", round, got, want)
		}
	}
	if made := helper.made.Load(); made == 0 || made+own.made.Load() != 2*n || f.count("runs") > 0 || f.count("river_job WHERE queue = 'help'") != 1 {
		t.Errorf("the helper made %d runs and the job %d, of %d, with %d left", made, own.made.Load(), 2*n, f.count("runs"))
	}
}

func TestQuickRunsAreNotShared(t *testing.T) {
	f := open(t)
	lease := f.claim(f.submit(anySpec))
	model := shared.New(&sleeper{each: 20 * time.Microsecond}, 2, lease, lease.FirstSharedID())
	batch := &sim.Batch{Points: rows.New(10_000, 1), Seeds: make([]int32, 10_000)}
	for done := 0; done < 10_000; done += 2000 {
		_, err := model.RunFirst(t.Context(), batch.Slice(done, 10_000), 2000)
		f.check(err)
	}
	if f.count("batches") > 0 {
		t.Error("they were put on offer")
	}
}

func TestAFullDiskIsKnownUntilThereIsRoom(t *testing.T) {
	f := open(t)
	f.check(f.Ready(t.Context()))
	_, err := f.pool.Exec(t.Context(), `DO 'BEGIN RAISE disk_full; END'`)
	if !Unavailable(err) || !f.DiskFull() || !Unavailable(f.Ready(t.Context())) {
		t.Errorf("after %v the store is ready", err)
	}
	f.disk.refused.Add(-int64(time.Minute))
	if f.check(f.Ready(t.Context())); f.DiskFull() {
		t.Error("the disk still counts as full")
	}
}

// BenchmarkSharing takes the time that the database needs for a shared run.
func BenchmarkSharing(b *testing.B) {
	s, err := Open(b.Context(), pgtest.New(b).URL, "", quiet)
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	ctx := b.Context()
	status, _, err := s.Submit(ctx, Submission{Owner: LocalOwner, Spec: []byte(anySpec), Priority: job.Normal, MaxQueued: 1})
	testkit.Check(b, err)
	lease := testkit.Must(s.Claim(ctx, Queued{Job: status.ID, Queue: Short}, 0, time.Hour))
	runs, next := make([]job.SharedRun, 2000), lease.FirstSharedID()
	for b.Loop() {
		for i := range runs {
			runs[i], next = job.SharedRun{ID: next, Point: make([]byte, 64)}, next+1
		}
		testkit.Check(b, lease.Offer(ctx, job.Terms{}, runs[0].ID, runs))
		for trade := (job.Trade{Least: 100, Most: 100, Lease: time.Hour}); ; {
			share := testkit.Must(s.Trade(ctx, LocalOwner, status.ID, trade))
			_, _, err := lease.Take(ctx, 0, 0)
			if testkit.Check(b, err); len(share.Runs) == 0 {
				break
			}
			trade.Answers = nil
			for _, run := range share.Runs {
				trade.Answers = append(trade.Answers, job.SharedAnswer{ID: run.ID, Outputs: make([]byte, 32)})
			}
		}
	}
	b.ReportMetric(float64(b.N*len(runs))/b.Elapsed().Seconds(), "runs/s")
}
