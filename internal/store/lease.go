package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// ErrLeaseLost means that the job has gone to another worker, or was deleted.
var ErrLeaseLost = errors.New("the lease on the job was lost")

// held is the fence on every write under a lease, whose job is $1 and epoch $2.
const held = `id = $1 AND epoch = $2 AND state = 'running'`

// Lease is one worker's sole right to run a job. Once the job has been claimed
// again, every write through the old lease gives [ErrLeaseLost]. Any call may
// be repeated after an error.
type Lease struct {
	Job   string
	Kind  job.Kind
	Queue Queue
	// Stalls counts the job's last turns that saved no checkpoint.
	Stalls int
	// Progress and Cancelling are as they stood at the claim.
	Progress   driver.Progress
	Cancelling bool
	// Queued is how long the job had waited for a worker.
	Queued time.Duration

	store    *Store
	owner    string
	spec     []byte
	epoch    int
	duration time.Duration
	// checkpoint is the serial of the one to resume from, and saves counts ours.
	checkpoint, saves int64
}

// Claim spends a ticket on the lease of a queued job, for a duration by the
// database's clock. It gives [ErrNotFound] if the job is no longer in that queue.
func (s *Store) Claim(ctx context.Context, q Queued, ticket int64, duration time.Duration) (*Lease, error) {
	return s.one(ctx, func(row pgx.CollectableRow) (*Lease, error) {
		l := &Lease{Job: q.Job, Queue: q.Queue, store: s, duration: duration}
		return l, row.Scan(&l.Kind, &l.Stalls, &l.Progress, &l.Cancelling, &l.Queued, &l.owner, &l.spec, &l.epoch, &l.checkpoint)
	}, `
		UPDATE jobs SET state = 'running', epoch = epoch + 1, ticket = $2, lease_until = now() + $3,
			woken = false, started_at = coalesce(started_at, now())
		WHERE id = $1 AND state || lane = 'queued' || $4 -- so written, it leaves the planner only the primary key
		RETURNING kind, stalls, progress, cancelling, now() - queued_at, owner, spec, epoch, checkpoint`, q.Job, ticket, duration, q.Queue)
}

// Plan makes the job ready to run, with its owner's datasets and jobs.
func (l *Lease) Plan(ctx context.Context) (*engine.Plan, error) {
	refs := &references{store: l.store, owner: l.owner}
	return engine.Restore(ctx, l.spec, refs.inputs())
}

// Renew extends the lease, records progress, and reports whether the owner has
// cancelled the job.
func (l *Lease) Renew(ctx context.Context, p driver.Progress) (cancelling bool, err error) {
	cancelling, err = l.store.one(ctx, pgx.RowTo[bool],
		`UPDATE jobs SET lease_until = now() + $3, progress = $4 WHERE `+held+` RETURNING cancelling`, l.Job, l.epoch, l.duration, p)
	return cancelling, lost(err)
}

// UndoLapse takes back the lapse of a lease that was lost. Its worker was only slow
// or cut off, so the job did not kill it.
func (l *Lease) UndoLapse(ctx context.Context) error {
	ctx, cancel := brief(ctx)
	defer cancel()
	_, err := l.store.pool.Exec(ctx, `UPDATE jobs SET lapses = lapses - 1 WHERE id = $1 AND lapses > 0 AND finished_at IS NULL`, l.Job)
	return err
}

// Return is how a job goes back to the queues.
type Return struct {
	Queue    Queue
	Progress driver.Progress
	Stalls   int
	// Memory raises the job's estimate.
	Memory int64
}

// Release hands the job back, to be resumed by any worker. One that has just
// been cancelled has only its result to write, and goes to the short queue.
func (l *Lease) Release(ctx context.Context, r Return) error {
	return l.store.transact(ctx, func(ctx context.Context, tx pgx.Tx) error { return l.release(ctx, tx, r) })
}

func (l *Lease) release(ctx context.Context, tx pgx.Tx, r Return) error {
	queued, err := l.store.requeue(ctx, tx, `lane = CASE WHEN cancelling AND $7 THEN 'short' ELSE $3 END, progress = $4, stalls = $5,
		memory = greatest(memory, $6) WHERE `+held, l.Job, l.epoch, r.Queue, r.Progress, r.Stalls, r.Memory, !l.Cancelling)
	if err == nil && len(queued) == 0 {
		return ErrLeaseLost
	}
	return err
}

// Wait sets the job aside until [Store.Wake]. If it has been woken or cancelled
// since the claim, it is queued instead.
func (l *Lease) Wait(ctx context.Context, p driver.Progress) error {
	return l.store.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		changed, err := tx.Exec(ctx, `UPDATE jobs SET state = 'waiting', progress = $3 WHERE `+held+` AND NOT woken AND NOT cancelling`,
			l.Job, l.epoch, p)
		if err != nil || changed.RowsAffected() > 0 {
			return err
		}
		return l.release(ctx, tx, Return{Queue: Short, Progress: p})
	})
}

// Ending is how a job ended.
type Ending struct {
	State    job.State
	Error    string
	Summary  string
	Progress driver.Progress
	Files    map[string][]byte
}

// Finish ends the job. Its state and all its files appear at once.
func (l *Lease) Finish(ctx context.Context, e Ending) error {
	var last parts
	writes, writing := errgroup.WithContext(ctx)
	writes.SetLimit(partsAtOnce)
	for name, data := range e.Files {
		for number, part := range cut(data) {
			if full := last; full.size > 0 && full.size+len(part) > partSize {
				writes.Go(func() error { return l.writeFiles(writing, `SELECT id FROM jobs WHERE `+held, full) })
				last = parts{}
			}
			last.add(name, number, part)
		}
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	// A small job thus ends in one statement.
	return l.writeFiles(ctx, `UPDATE jobs SET state = $6, error = $7, progress = $8, summary = $9, finished_at = now() WHERE `+held+` RETURNING id`,
		last, e.State, text(e.Error), e.Progress, text(e.Summary))
}

// writeFiles stores parts if the statement fence returns the job's row.
func (l *Lease) writeFiles(ctx context.Context, fence string, p parts, args ...any) error {
	return l.write(ctx, `
		WITH ours AS (`+fence+`), written AS (
			INSERT INTO files (job_id, epoch, name, part, data)
			SELECT id, $2, parts.* FROM ours, unnest($3::text[], $4::integer[], $5::bytea[]) AS parts
			ON CONFLICT DO NOTHING)
		SELECT FROM ours`, append([]any{p.names, p.numbers, p.data}, args...)...)
}

// write runs a statement that returns a row only if the lease is held. No lock
// outlasts it, so a worker that freezes holds no other up.
func (l *Lease) write(ctx context.Context, sql string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, partTimeout)
	defer cancel()
	done, err := l.store.pool.Exec(ctx, sql, append([]any{l.Job, l.epoch}, args...)...)
	if missingReference(err) || err == nil && done.RowsAffected() == 0 {
		return ErrLeaseLost
	}
	return err
}

func lost(err error) error {
	if errors.Is(err, ErrNotFound) {
		return ErrLeaseLost
	}
	return err
}
