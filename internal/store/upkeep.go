package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/pkg/job"
)

// MaxLapses is how many workers in a row a job may lose, with no checkpoint
// between, before it is taken to be what kills them.
const MaxLapses = 5

// Rescue says what [Store.Rescue] did.
type Rescue struct {
	Requeued []Queued
	Failed   []job.Status
}

// Rescue queues again the jobs whose worker has gone, or fails those that have
// lost too many. Any number of workers may call it at once.
func (s *Store) Rescue(ctx context.Context, lease time.Duration) (r Rescue, err error) {
	// After a restart of the database, live workers get time to renew first.
	const lapsed = `id IN (
		SELECT id FROM jobs WHERE finished_at IS NULL AND state = 'running' AND lease_until < now()
			AND pg_postmaster_start_time() < now() - $1::interval / 2 AND (lapses + 1 >= $2) = $3
		FOR NO KEY UPDATE SKIP LOCKED)`
	err = s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		rows, err := tx.Query(ctx, `UPDATE jobs SET state = 'failed', error = $4, finished_at = now() WHERE `+lapsed+` RETURNING `+statusColumns,
			lease, MaxLapses, true, fmt.Sprintf("its worker died %d times in a row; the job may need more memory than a worker has", MaxLapses))
		if err != nil {
			return err
		}
		if r.Failed, err = pgx.CollectRows(rows, toStatus); err != nil {
			return err
		}
		if r.Requeued, err = s.requeue(ctx, tx, `lapses = lapses + 1 WHERE `+lapsed, lease, MaxLapses, false); err != nil {
			return err
		}
		return s.replaceTickets(ctx, tx, lease)
	})
	return r, err
}

// replaceTickets removes the tickets and calls that workers took and never gave
// back, which River has no heartbeat to notice. A ticket that may have led to no
// claim would leave some job without one, and is issued again.
func (s *Store) replaceTickets(ctx context.Context, tx pgx.Tx, lease time.Duration) error {
	rows, _ := tx.Query(ctx, `
		WITH claims AS MATERIALIZED (SELECT ticket FROM jobs WHERE finished_at IS NULL AND state = 'running'), stale AS (
			DELETE FROM river_job WHERE id IN (
				SELECT id FROM river_job AS t WHERE state = 'running' AND attempted_at < now() - $1::interval
					AND NOT EXISTS (SELECT FROM claims WHERE ticket = t.id)
				FOR UPDATE SKIP LOCKED)
			RETURNING id, args->>'job' AS job, queue)
		SELECT job, queue FROM stale WHERE queue <> $2
			AND NOT EXISTS (SELECT FROM jobs WHERE id = job AND ticket = stale.id)`, lease, HelpQueue)
	unclaimed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Job   string
		Queue Queue
	}])
	for i := 0; err == nil && i < len(unclaimed); i++ {
		err = s.issue(ctx, tx, unclaimed[i].Job, unclaimed[i].Queue)
	}
	return err
}

// Expire deletes the jobs that ended, and the datasets that were last uploaded,
// longer ago than age, but none that an unfinished job needs. It returns how
// many it deleted.
func (s *Store) Expire(ctx context.Context, age time.Duration) (int64, error) {
	var total int64
	for _, sql := range []string{
		`DELETE FROM jobs WHERE id IN (
			SELECT id FROM jobs WHERE finished_at < now() - $1::interval
				AND NOT EXISTS (SELECT FROM needs WHERE earlier_id = id)
			LIMIT 100 FOR UPDATE SKIP LOCKED)`,
		`DELETE FROM datasets WHERE (owner, id) IN (
			SELECT owner, id FROM datasets WHERE uploaded_at < now() - $1::interval
				AND NOT EXISTS (SELECT FROM needs WHERE needs.owner = datasets.owner AND dataset_id = id)
			LIMIT 100 FOR UPDATE SKIP LOCKED)`,
	} {
		for more := true; more; {
			deleted, err := s.pool.Exec(ctx, sql, age)
			if err != nil {
				return total, err
			}
			total += deleted.RowsAffected()
			more = deleted.RowsAffected() > 0
		}
	}
	return total, nil
}

// Backlog counts the unfinished jobs of all owners, with a row for every state
// and queue.
func (s *Store) Backlog(ctx context.Context) ([]metrics.Backlog, error) {
	rows, err := s.pool.Query(ctx, `
		SELECT s, l, n, coalesce(now() - since, '0')
		FROM unnest('{queued,running,waiting}'::text[]) AS s, unnest('{short,trial,long}'::text[]) AS l, LATERAL (
			SELECT count(*) AS n, min(queued_at) AS since FROM jobs WHERE finished_at IS NULL AND state = s AND lane = l) AS counted`)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[metrics.Backlog])
}
