package store

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// ledger deals with a batch as the store must, with a record for each run.
type ledger struct {
	runs []ledgerRun
	// step is the clock. A lease ends at the step that grants it, or never.
	step, spare int
}

type ledgerRun struct {
	told                      bool
	calls, clientCalls, until int
	client                    string
}

const never = 1 << 30

func (l *ledger) where(ids []int, is func(r *ledgerRun) bool) []int {
	return slices.DeleteFunc(lists.Distinct(ids), func(id int) bool { return l.runs[id].told || !is(&l.runs[id]) })
}

func (l *ledger) ask(client string, count, until int) (ids []int) {
	free := l.where(lists.UpTo(len(l.runs)), func(r *ledgerRun) bool { return r.until != never })
	slices.SortStableFunc(free, func(a, b int) int { return cmp.Compare(l.runs[a].until, l.runs[b].until) })
	for _, id := range free[:min(count, len(free))] {
		if r := &l.runs[id]; r.calls == 0 || l.spare > 0 {
			l.spare -= min(r.calls, 1)
			*r, ids = ledgerRun{calls: r.calls + 1, clientCalls: 1, until: until, client: client}, append(ids, id)
		}
	}
	return ids
}

func (l *ledger) change(client string, ids []int, do func(r *ledgerRun)) []int {
	ids = l.where(ids, func(r *ledgerRun) bool { return r.calls > 0 && r.client == client })
	for _, id := range ids {
		do(&l.runs[id])
	}
	return ids
}

func (l *ledger) release(client string, keep []int) []int {
	held := l.where(lists.UpTo(len(l.runs)), func(r *ledgerRun) bool { return r.clientCalls > 0 })
	return l.change(client, slices.DeleteFunc(held, func(id int) bool { return slices.Contains(keep, id) }), func(r *ledgerRun) {
		l.spare += min(r.clientCalls, r.calls-1)
		r.calls, r.clientCalls = r.calls-r.clientCalls, 0
		r.until = l.step * min(r.calls, 1)
	})
}

func TestSpansKeepTheAccountOfEachRun(t *testing.T) {
	const n, width, spare = 400, 300, 150 // in several blocks
	f, ctx, random := open(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	id := f.submit(anySpec)
	lease := f.claim(id)
	batch := &sim.Batch{Points: rows.New(n, width), Seeds: make([]int32, n), MaxCalls: n + spare}
	for i := range n {
		batch.Points.Row(i)[width-1], batch.Seeds[i] = float64(i), int32(2*i)
	}
	testkit.Must(lease.Post(ctx, testkit.Must(lease.Plan(ctx)), batch, nil))
	f.check(lease.Wait(ctx, job.Progress{}))

	l := ledger{runs: make([]ledgerRun, n), spare: spare}
	l.runs[0].until = never // so that the batch stays open
	for l.step = 0; l.step < 200; l.step++ {
		client, term, until := []string{"ada", "bob"}[random.IntN(2)], time.Hour, never
		if random.IntN(3) == 0 {
			term, until = 0, l.step
		}
		var some, got, want []int
		for at := 1 + random.IntN(n); at < n && len(some) < 25; at += random.IntN(3) {
			some = append(some, at)
		}
		switch random.IntN(6) {
		case 0, 1:
			count := 1 + random.IntN(40)
			if l.runs[0].calls == 0 {
				client, count, term, until, l.runs[0].until = "first", 1, time.Hour, never, 0
			}
			_, runs, err := f.Ask(ctx, LocalOwner, id, job.Ask{Count: count, Client: client, Lease: term})
			f.check(err)
			for _, run := range runs {
				if got = append(got, run.ID); !slices.Equal(run.Point, batch.Points.Row(run.ID)) || run.Seed != batch.Seeds[run.ID] {
					t.Fatalf("run %d has another's point or seed", run.ID)
				}
			}
			want = l.ask(client, count, until)
		case 2:
			got = testkit.Must(f.RenewRuns(ctx, LocalOwner, id, client, some, term)).Runs
			want = l.change(client, some, func(r *ledgerRun) { r.until = until })
		case 3:
			got = testkit.Must(f.RetryRuns(ctx, LocalOwner, id, client, some)).Runs
			want = l.change(client, some[:min(len(some), l.spare)], func(r *ledgerRun) { r.calls, r.clientCalls = r.calls+1, r.clientCalls+1 })
			l.spare -= len(want)
		case 4:
			got, want = testkit.Must(f.ReleaseRuns(ctx, LocalOwner, id, client, some)).Runs, l.release(client, some)
		default:
			some = slices.DeleteFunc(some, func(id int) bool { return l.runs[id].calls == 0 })
			answers := lists.Map(some, func(id int) external.Answer {
				return external.Answer{ID: id, Outputs: []float64{float64(id)}, DerivativesError: "no adjoint"}
			})
			fresh := l.where(some, func(r *ledgerRun) bool { r.told = true; return true })
			got, want = []int{testkit.Must(f.Tell(ctx, LocalOwner, id, answers)).Stored}, []int{len(fresh)}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("step %d gave %v, want %v", l.step, got, want)
		}
	}
	answers, calls, err := lease.Answers(ctx, batch)
	f.check(err)
	for i, r := range l.runs {
		a := answers[i]
		if calls -= r.calls; r.told != (slices.Equal(a.Outputs, []float64{float64(i)}) && a.DerivativesError != "") || r.told == (a.Error == sim.NotRun) {
			t.Errorf("the run %+v has the answer %+v", r, a)
		}
	}
	if calls != 0 {
		t.Errorf("the count of calls is off by %d", calls)
	}
}
