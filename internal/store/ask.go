package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// exchange is a transaction in which a client deals with a job's runs. It holds
// the job's row, so exchanges, a cancel and a worker's letting go take turns.
type exchange struct {
	pgx.Tx
	store *Store
	job   string
	state job.State
	// The rest is the job's latest batch, and zero if it has had none.
	next, untold, spare int
	wanted              []int
}

// open reports whether runs may be asked for and told. That is only while the
// job waits, so that no worker writes its progress or reads its runs meanwhile.
func (e *exchange) open() bool { return e.state == job.Waiting }

// exchange runs body on an owner's job, and returns the state that it leaves.
func (s *Store) exchange(ctx context.Context, owner, id string, body func(context.Context, *exchange) error) (job.State, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partTimeout)
	defer cancel()
	e := &exchange{store: s, job: text(id)}
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		e.Tx = tx
		// A join would see the batch as it was before the wait for the lock.
		var reads pgx.Batch
		reads.Queue(`SELECT state FROM jobs WHERE id = $1 AND owner = $2 FOR NO KEY UPDATE`, e.job, owner).
			QueryRow(func(row pgx.Row) error { return notFound(row.Scan(&e.state)) })
		reads.Queue(`SELECT next, untold, spare, wanted FROM batches WHERE job_id = $1`, e.job).
			QueryRow(func(row pgx.Row) error {
				if err := row.Scan(&e.next, &e.untold, &e.spare, &e.wanted); !errors.Is(err, pgx.ErrNoRows) {
					return err
				}
				return nil
			})
		reads.Queue(byIndex)
		if err := tx.SendBatch(ctx, &reads).Close(); err != nil {
			return err
		}
		untold, spare := e.untold, e.spare
		if err := body(ctx, e); err != nil || e.untold == untold && e.spare == spare {
			return err
		}
		return e.book(ctx, untold-e.untold)
	})
	return e.state, err
}

// book stores the batch's counts and the job's progress, and wakes the job if
// its last run has been told.
func (e *exchange) book(ctx context.Context, told int) error {
	_, err := e.Exec(ctx, `
		WITH batch AS (UPDATE batches SET untold = $2, spare = $3 WHERE job_id = $1 RETURNING planned),
			done AS (SELECT coalesce((progress->>'runs')::bigint, 0) + $4 AS runs FROM jobs WHERE id = $1)
		UPDATE jobs SET progress = (progress::jsonb || jsonb_build_object('runs', runs,
			'fraction', greatest((progress->>'fraction')::float8, least(runs::float8 / greatest(planned, 1), 1))))::json
		FROM batch, done WHERE id = $1 AND $4 > 0`, e.job, e.untold, e.spare, told)
	if err != nil || e.untold > 0 {
		return err
	}
	e.state = job.Queued
	return e.store.wake(ctx, e.Tx, e.job)
}

// Ask leases runs of an owner's job, and counts a call for each. New runs come
// first, and then, while calls are spare, those whose lease has run out.
func (s *Store) Ask(ctx context.Context, owner, id string, ask job.Ask) (state job.State, runs []external.Run, err error) {
	state, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) error {
		if !e.open() {
			return nil
		}
		rows, err := e.Query(ctx, `
			SELECT id, seed, point, calls FROM runs WHERE job_id = $1 AND NOT told AND lease_until <= now()
			ORDER BY lease_until, id LIMIT $2`, e.job, ask.Count)
		if err != nil {
			return err
		}
		var (
			ids   []int
			point []byte
			calls int
		)
		run := external.Run{By: e.wanted}
		free, err := pgx.ForEachRow(rows, []any{&run.ID, &run.Seed, &point, &calls}, func() error {
			if calls == 0 || e.spare > 0 {
				e.spare -= min(calls, 1)
				run.Point = numeric.Unpack(point)
				runs, ids = append(runs, run), append(ids, run.ID)
			}
			return nil
		})
		switch {
		case err != nil || free.RowsAffected() == 0:
			return err
		case len(runs) == 0:
			return e.giveUp(ctx)
		}
		_, err = e.Exec(ctx, `
			UPDATE runs SET calls = calls + 1, client = $3, client_calls = 1, lease_until = now() + $4
			WHERE job_id = $1 AND id = ANY ($2)`, e.job, ids, text(ask.Client), ask.Lease)
		return err
	})
	return state, runs, err
}

// giveUp closes a batch whose missing runs the budget cannot pay for again. It
// waits for the last lease to run out, as until then late answers do no harm.
func (e *exchange) giveUp(ctx context.Context) error {
	closed, err := e.Exec(ctx, `
		UPDATE runs SET told = true, error = $2 WHERE job_id = $1 AND NOT told
			AND NOT EXISTS (SELECT FROM runs WHERE job_id = $1 AND NOT told AND lease_until > now())`, e.job, sim.NotRun)
	e.untold -= int(closed.RowsAffected())
	return err
}

// change updates the listed runs that are out and untold, and returns their ids.
// Its own arguments start at $3.
func (e *exchange) change(ctx context.Context, set, where string, ids []int, args ...any) ([]int, error) {
	if !e.open() {
		return []int{}, nil
	}
	// Written so, the test for told leaves the planner only the primary key.
	rows, err := e.Query(ctx, `UPDATE runs SET `+set+` WHERE job_id = $1 AND id = ANY ($2) AND told::integer = 0 AND calls > 0 AND `+where+` RETURNING id`,
		append([]any{e.job, ids}, args...)...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// RenewRuns sets the leases on a client's runs to end a duration from now. A
// lease that has run out is renewed too, unless another client has taken the run.
func (s *Store) RenewRuns(ctx context.Context, owner, id, client string, runs []int, lease time.Duration) (h job.Holding, err error) {
	h.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) (err error) {
		h.Runs, err = e.change(ctx, `lease_until = now() + $4`, `client = $3`, runs, text(client), lease)
		return err
	})
	return h, err
}

// RetryRuns counts another call for each of a client's runs, while calls are spare.
func (s *Store) RetryRuns(ctx context.Context, owner, id, client string, runs []int) (h job.Holding, err error) {
	h.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) (err error) {
		h.Runs, err = e.change(ctx, `calls = calls + 1, client_calls = client_calls + 1`, `client = $3`, runs[:min(len(runs), e.spare)], text(client))
		e.spare -= len(h.Runs)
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
		rows, err := e.Query(ctx, `
			SELECT id, least(client_calls, calls - 1) FROM runs WHERE job_id = $1 AND NOT told AND lease_until > '-infinity'
				AND client = $2 AND client_calls > 0 AND id <> ALL (coalesce($3::bigint[], '{}'))`, e.job, text(client), keep)
		if err != nil {
			return err
		}
		var run, repeats int
		_, err = pgx.ForEachRow(rows, []any{&run, &repeats}, func() error {
			h.Runs, e.spare = append(h.Runs, run), e.spare+repeats
			return nil
		})
		if err == nil {
			_, err = e.change(ctx, `calls = calls - client_calls, client_calls = 0,
				lease_until = CASE WHEN calls = client_calls THEN '-infinity' ELSE now() END`, `true`, h.Runs)
		}
		return err
	})
	return h, err
}
