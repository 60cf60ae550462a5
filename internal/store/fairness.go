package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// heads lists the first job of each owner in the queue $1, but none of the jobs
// $2, and how many jobs that owner runs there. It steps through the index from
// owner to owner, so its time does not grow with the queue. A cancelled job has
// only its result to write, and goes first.
const heads = `
	RECURSIVE owners (name) AS (
		SELECT '' COLLATE "C"
		UNION ALL
		SELECT (SELECT owner FROM jobs WHERE state = 'queued' AND lane = $1 AND owner > name ORDER BY owner LIMIT 1)
		FROM owners WHERE name IS NOT NULL),
	running AS MATERIALIZED (SELECT id, owner FROM jobs WHERE finished_at IS NULL AND state = 'running' AND lane = $1),
	heads AS (
		SELECT head.*, (SELECT count(*) FROM running WHERE owner = name) AS running FROM owners, LATERAL (
			SELECT id, owner, lane, memory, lapses, priority, queued_at FROM jobs
			WHERE state = 'queued' AND lane = $1 AND owner = name AND id <> ALL (coalesce($2::text[], '{}'))
			ORDER BY cancelling DESC, priority, queued_at LIMIT 1) AS head)`

// Head is the next job of one owner in a queue.
type Head struct {
	Queued
	// Running counts that owner's jobs that run in the queue.
	Running int
}

// Heads returns the next job of each owner in a queue, the oldest first. It
// passes over the listed jobs.
func (s *Store) Heads(ctx context.Context, queue Queue, except []string) ([]Head, error) {
	return s.collect(ctx, pgx.RowToStructByPos[Head],
		`WITH `+heads+` SELECT id, owner, lane, memory, lapses, running FROM heads ORDER BY queued_at`, queue, except)
}

// Rivals says what a running job owes to those that wait in its queue.
type Rivals struct {
	// Urgent is set if it should make way now: for its owner's job of a higher
	// priority, or for another owner who runs at least two jobs fewer.
	Urgent bool
	// Equal is set if it should when its turn is over: for its owner's job of the
	// same priority, or for another owner who runs fewer jobs.
	Equal bool
	// Any is set if any job waits.
	Any bool
}

// Rivals looks at the jobs that have waited for longer than a free worker takes.
// Of one owner's jobs, only the last in priority is asked to even things out.
func (l *Lease) Rivals(ctx context.Context) (Rivals, error) {
	return l.store.one(ctx, pgx.RowToStructByPos[Rivals], `
		WITH `+heads+`, ours AS (
			SELECT owner, priority, (SELECT count(*) FROM running WHERE owner = jobs.owner) AS running,
				id = (SELECT id FROM jobs AS sibling JOIN running USING (id, owner) WHERE owner = jobs.owner
					ORDER BY priority DESC, queued_at DESC LIMIT 1) AS last
			FROM jobs WHERE id = $3)
		SELECT coalesce(bool_or(CASE WHEN heads.owner = ours.owner THEN heads.priority < ours.priority AND $1 = 'long'
				ELSE last AND heads.running + 1 < ours.running END), false),
			coalesce(bool_or(CASE WHEN heads.owner = ours.owner THEN heads.priority = ours.priority
				ELSE heads.running < ours.running END), false), count(*) > 0
		FROM heads, ours WHERE queued_at < now() - interval '250 milliseconds'`, l.Queue, nil, l.Job)
}
