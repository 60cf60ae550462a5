package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

// exchange is a transaction in which a client deals with a job's runs. It holds
// the job's row, so exchanges, a cancel and a worker's letting go take turns.
type exchange struct {
	pgx.Tx
	store *Store
	job   string
	state job.State
	now   time.Time
	// The rest is the job's latest batch, and zero if it has had none.
	next   int
	wanted []int
	counts
}

// counts are a batch's runs that are untold, the calls that have been counted
// for it, and those that the budget has left for repeats.
type counts struct{ untold, calls, spare int }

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
		reads.Queue(`SELECT state, now() FROM jobs WHERE id = $1 AND owner = $2 FOR NO KEY UPDATE`, e.job, owner).
			QueryRow(func(row pgx.Row) error { return notFound(row.Scan(&e.state, &e.now)) })
		reads.Queue(`SELECT next, untold, calls, spare, wanted FROM batches WHERE job_id = $1`, e.job).
			QueryRow(func(row pgx.Row) error {
				if err := row.Scan(&e.next, &e.untold, &e.calls, &e.spare, &e.wanted); !errors.Is(err, pgx.ErrNoRows) {
					return err
				}
				return nil
			})
		reads.Queue(byIndex)
		if err := tx.SendBatch(ctx, &reads).Close(); err != nil {
			return err
		}
		before := e.counts
		if err := body(ctx, e); err != nil || e.counts == before {
			return err
		}
		return e.book(ctx, before.untold-e.untold)
	})
	return e.state, err
}

// book stores the batch's counts and the job's progress, and wakes the job if
// its last run has been told.
func (e *exchange) book(ctx context.Context, told int) error {
	_, err := e.Exec(ctx, `
		WITH batch AS (UPDATE batches SET untold = $2, spare = $3, calls = $5 WHERE job_id = $1 RETURNING planned),
			done AS (SELECT coalesce((progress->>'runs')::bigint, 0) + $4 AS runs FROM jobs WHERE id = $1)
		UPDATE jobs SET progress = (progress::jsonb || jsonb_build_object('runs', runs,
			'fraction', greatest((progress->>'fraction')::float8, least(runs::float8 / greatest(planned, 1), 1))))::json
		FROM batch, done WHERE id = $1 AND $4 > 0`, e.job, e.untold, e.spare, told, e.calls)
	if err != nil || e.untold > 0 {
		return err
	}
	e.state = job.Queued
	return e.store.wake(ctx, e.Tx, e.job)
}
