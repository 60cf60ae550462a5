package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// Ask leases runs of an owner's job, and counts a call for each. New runs come
// first, and then, while calls are spare, those whose lease has run out.
func (s *Store) Ask(ctx context.Context, owner, id string, ask job.Ask) (state job.State, runs []external.Run, err error) {
	state, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) error {
		if !e.open() {
			return nil
		}
		free, err := collectSpans(e.Query(ctx, `
			SELECT `+spanColumns+` FROM run_leases WHERE job_id = $1 AND lease_until <= now() ORDER BY lease_until, first LIMIT $2`, e.job, ask.Count))
		if err != nil || len(free) == 0 {
			return err
		}
		leased, rest := e.lease(free, ask)
		if len(leased) == 0 {
			return e.giveUp(ctx)
		}
		if runs, err = e.runs(ctx, leased); err != nil {
			return err
		}
		return e.rewrite(ctx, slices.Concat(leased, rest), nil)
	})
	return state, runs, err
}

// lease takes what is asked for from free spans, and returns the rest of any that it cut.
func (e *exchange) lease(free []span, ask job.Ask) (leased, rest []span) {
	for _, s := range free {
		n := min(s.size(), ask.Count)
		if s.Calls > 0 {
			n = min(n, max(e.spare, 0))
			e.spare -= n
		}
		if n == 0 {
			continue
		}
		if n < s.size() {
			rest = append(rest, s.part(s.First+n, s.Next))
		}
		leased = append(leased, span{s.First, s.First + n, s.Calls + 1, text(ask.Client), 1, e.now.Add(ask.Lease)})
		ask.Count, e.calls = ask.Count-n, e.calls+n
	}
	return leased, rest
}

// runs returns the runs of some spans, in their order.
func (e *exchange) runs(ctx context.Context, spans []span) ([]external.Run, error) {
	rows, err := e.overlapping(ctx, "run_points", "first, seeds, points", spans)
	if err != nil {
		return nil, err
	}
	blocks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[block])
	if err != nil {
		return nil, err
	}
	ids := idsOf(spans)
	runs := make([]external.Run, len(ids))
	for i, id := range ids {
		at, _ := slices.BinarySearchFunc(blocks, id, func(b block, id int) int { return b.First + len(b.Seeds) - 1 - id })
		b := blocks[at]
		row, width := id-b.First, len(b.Points)/len(b.Seeds)
		runs[i] = external.Run{ID: id, Seed: b.Seeds[row], Point: numeric.Unpack(b.Points[row*width:][:width]), By: e.wanted}
	}
	return runs, nil
}

// giveUp closes a batch whose missing runs the budget cannot pay for again. It
// waits for the last lease to run out, as until then late answers do no harm.
func (e *exchange) giveUp(ctx context.Context) error {
	closed, err := e.Exec(ctx, `
		DELETE FROM run_leases WHERE job_id = $1 AND NOT EXISTS (SELECT FROM run_leases WHERE job_id = $1 AND lease_until > now())`, e.job)
	if closed.RowsAffected() > 0 {
		e.untold = 0
	}
	return err
}

// change applies do to those of the listed runs that a client holds, and returns their ids.
func (e *exchange) change(ctx context.Context, client string, ids []int, do func(*span)) ([]int, error) {
	if !e.open() {
		return []int{}, nil
	}
	listed, rest, err := e.isolate(ctx, ids)
	if err != nil {
		return nil, err
	}
	var changed []span
	for _, s := range listed {
		if s.Calls > 0 && s.Client == text(client) {
			do(&s)
			changed = append(changed, s)
		} else {
			rest = append(rest, s)
		}
	}
	return idsOf(changed), e.rewrite(ctx, slices.Concat(changed, rest), nil)
}

// RenewRuns sets the leases on a client's runs to end a duration from now. A
// lease that has run out is renewed too, unless another client has taken the run.
func (s *Store) RenewRuns(ctx context.Context, owner, id, client string, runs []int, lease time.Duration) (h job.Holding, err error) {
	h.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) (err error) {
		h.Runs, err = e.change(ctx, client, runs, func(s *span) { s.Until = e.now.Add(lease) })
		return err
	})
	return h, err
}

// RetryRuns counts another call for each of a client's runs, while calls are spare.
func (s *Store) RetryRuns(ctx context.Context, owner, id, client string, runs []int) (h job.Holding, err error) {
	h.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) (err error) {
		h.Runs, err = e.change(ctx, client, runs[:min(len(runs), e.spare)], func(s *span) { s.Calls, s.ClientCalls = s.Calls+1, s.ClientCalls+1 })
		e.calls, e.spare = e.calls+len(h.Runs), e.spare-len(h.Runs)
		return err
	})
	return h, err
}

// ReleaseRuns hands back all of a client's untold runs but those to keep, and
// takes back the calls that were counted for them.
func (s *Store) ReleaseRuns(ctx context.Context, owner, id, client string, keep []int) (h job.Holding, err error) {
	h.Runs = []int{}
	h.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) error {
		if !e.open() {
			return nil
		}
		held, err := collectSpans(e.Query(ctx, `
			SELECT `+spanColumns+` FROM run_leases WHERE job_id = $1 AND client = $2 AND client_calls > 0 ORDER BY first`, e.job, text(client)))
		if err != nil {
			return err
		}
		kept, released := divide(held, e.ranges(keep))
		for i := range released {
			s := &released[i]
			e.calls, e.spare = e.calls-s.size()*s.ClientCalls, e.spare+s.size()*min(s.ClientCalls, s.Calls-1)
			if s.Calls, s.ClientCalls, s.Until = s.Calls-s.ClientCalls, 0, e.now; s.Calls == 0 {
				s.Until = time.Time{}
			}
		}
		h.Runs = idsOf(released)
		return e.rewrite(ctx, slices.Concat(kept, released), nil)
	})
	return h, err
}
