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

// The queues. A job that turns out to be long moves there at a checkpoint.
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

// Ticket is the River job that offers a queued job to a worker, with what the
// worker must know to decide whether it has room.
type Ticket struct {
	Job    string `json:"job"`
	Memory int64  `json:"memory"`
	// Lapses counts the workers that the job has lost since its last checkpoint.
	Lapses int `json:"lapses,omitempty"`

	queue    Queue
	priority int
}

// Kind names tickets to River.
func (Ticket) Kind() string { return "ticket" }

func (s *Store) issue(ctx context.Context, tx pgx.Tx, t Ticket) error {
	_, err := s.tickets.InsertTx(ctx, tx, t, &river.InsertOpts{Queue: string(t.queue), Priority: t.priority})
	return err
}

// requeue puts jobs in the queued state and issues their tickets. rest is the
// remainder of the UPDATE: further assignments, and the condition.
func (s *Store) requeue(ctx context.Context, tx pgx.Tx, rest string, args ...any) ([]Ticket, error) {
	// A cancelled job only has its result to write, and goes before all others.
	rows, err := tx.Query(ctx, `
		UPDATE jobs SET state = 'queued', queued_at = now(), `+rest+`
		RETURNING id, memory, lapses,
			CASE WHEN cancelling THEN 'short' ELSE lane END, CASE WHEN cancelling THEN 1 ELSE priority END`, args...)
	if err != nil {
		return nil, err
	}
	tickets, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (t Ticket, err error) {
		err = row.Scan(&t.Job, &t.Memory, &t.Lapses, &t.queue, &t.priority)
		return t, err
	})
	for i := 0; err == nil && i < len(tickets); i++ {
		err = s.issue(ctx, tx, tickets[i])
	}
	return tickets, err
}
