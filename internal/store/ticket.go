package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/gamut-sim/gamut/pkg/engine"
)

// Queue is a River queue. Workers keep slots for each, so that short jobs do not
// wait behind long ones. Its column in jobs, and its label in metrics, is lane.
type Queue string

// The queues. A job that turns out to be long moves there.
const (
	// Short is for jobs that are plainly small.
	Short Queue = "short"
	// Trial is for jobs whose length shows only when they run. Thirty thousand
	// runs take a millisecond of one model and an hour of another.
	Trial Queue = "trial"
	Long  Queue = "long"
)

// The most that a job may plan and still start in each queue.
const (
	shortRuns    = 2000
	shortSeconds = 1
	shortMemory  = 4 << 20
	trialRuns    = 1_000_000
	trialMemory  = 256 << 20
)

func queueOf(plan *engine.Plan) Queue {
	runs := plan.Runs
	if plan.Traits.External {
		runs = 0 // they are made elsewhere
	}
	// A model's workspace is a ceiling, and says little of how long its job takes.
	data := plan.Bytes - plan.Traits.Bytes
	switch {
	case runs > trialRuns, plan.Bytes > trialMemory:
		return Long
	case runs > shortRuns, data > shortMemory, plan.Budget.Seconds > shortSeconds, plan.Lengthy:
		return Trial
	}
	return Short
}

// Ticket is the River job that tells some worker to serve a queue. One is issued
// whenever a job is queued, but the worker chooses among all that are.
type Ticket struct {
	// Job is the one that the ticket was issued for.
	Job string `json:"job"`
}

// Kind names tickets to River.
func (Ticket) Kind() string { return "ticket" }

func (s *Store) issue(ctx context.Context, tx pgx.Tx, id string, queue Queue) error {
	_, err := s.tickets.InsertTx(ctx, tx, Ticket{id}, &river.InsertOpts{Queue: string(queue)})
	return err
}

// Queued is a job that waits for a worker, with what a worker must know to
// decide whether it has room.
type Queued struct {
	Job, Owner string
	Queue      Queue
	Memory     int64
	// Lapses counts the workers that the job has lost since its last checkpoint.
	Lapses int
}

// requeue puts jobs in the queued state and issues their tickets. rest is the
// remainder of the UPDATE: further assignments, and the condition.
func (s *Store) requeue(ctx context.Context, tx pgx.Tx, rest string, args ...any) ([]Queued, error) {
	rows, err := tx.Query(ctx, `UPDATE jobs SET state = 'queued', queued_at = now(), `+rest+` RETURNING id, owner, lane, memory, lapses`, args...)
	if err != nil {
		return nil, err
	}
	jobs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Queued])
	for i := 0; err == nil && i < len(jobs); i++ {
		err = s.issue(ctx, tx, jobs[i].Job, jobs[i].Queue)
	}
	return jobs, err
}
