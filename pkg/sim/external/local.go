package external

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gamut-sim/gamut/pkg/sim"
)

// Local is the simulator of a job that runs in this process. It writes each call
// and each answer to a journal as it happens, so that after a kill no finished
// run is made again and no call goes uncounted.
type Local struct {
	// Progress, if set, is told how many runs of the batch have been answered.
	Progress func(answered int)

	protocol *Protocol
	pool     *Pool
	journal  *journal
}

// OpenLocal opens or creates the journal at path.
func OpenLocal(path string, protocol *Protocol, pool *Pool) (*Local, error) {
	journal, err := openJournal(path)
	if err != nil {
		return nil, err
	}
	return &Local{protocol: protocol, pool: pool, journal: journal}, nil
}

// Begun reports whether the journal holds any answer.
func (l *Local) Begun() bool { return l.journal.answered }

// Close closes the journal, and leaves the pool to its owner.
func (l *Local) Close() error { return l.journal.close() }

// Run implements [sim.Simulator]. After an error, open the journal anew to go on.
func (l *Local) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	q := &batchQueue{Local: l, first: batch.First, spare: Spare(batch), runs: l.protocol.Runs(batch)}
	if err := q.recall(); err != nil {
		return nil, err
	}
	err := l.pool.Work(ctx, q)
	if err != nil && l.pool.Refunds(ctx) {
		return nil, errors.Join(err, q.takeBack())
	}
	if err != nil && (ctx.Err() == nil || q.answered == 0) {
		return nil, err
	}
	return l.protocol.Collect(batch, q.answers, q.calls), err
}

// batchQueue is the [Queue] of one batch.
type batchQueue struct {
	*Local
	first int
	runs  []Run
	names []string

	mu      sync.Mutex
	answers []Answer
	// todo lists the rows yet to be handed out, and open counts the calls of
	// those that are out.
	todo, open             []int
	calls, spare, answered int
}

// recall takes up what the journal knows of the batch.
func (q *batchQueue) recall() error {
	var cutShort []int
	q.names, q.answers, q.open = make([]string, len(q.runs)), make([]Answer, len(q.runs)), make([]int, len(q.runs))
	for row, run := range q.runs {
		name := nameOf(run)
		past := q.journal.past[name]
		delete(q.journal.past, name)
		q.calls, q.spare = q.calls+past.Calls, q.spare-max(past.Calls-1, 0)
		answer := Unanswered(run.ID)
		switch {
		case past.Answer != nil:
			var reply object
			err := newDecoder(past.Answer).Decode(&reply)
			if err == nil {
				answer, err = q.protocol.read(run.ID, reply)
			}
			if err != nil {
				return fmt.Errorf("the journal's answer to run %d does not fit the model: %w", run.ID, err)
			}
			q.answered++
		case past.Calls > 0:
			cutShort = append(cutShort, row)
		default:
			q.todo = append(q.todo, row)
		}
		q.names[row], q.answers[row] = name, answer
	}
	affordable := max(min(len(cutShort), q.spare), 0)
	q.todo, q.spare = append(cutShort[:affordable], q.todo...), q.spare-affordable
	return nil
}

func (q *batchQueue) Next(_ context.Context, most int) ([]Run, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	runs := make([]Run, min(most, len(q.todo)))
	for i, row := range q.todo[:len(runs)] {
		runs[i] = q.runs[row]
		q.count(row)
	}
	q.todo = q.todo[len(runs):]
	if err := q.journal.flush(); err != nil {
		return nil, err
	}
	return runs, nil
}

func (q *batchQueue) Retry(_ context.Context, run Run) (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.spare <= 0 {
		return false, nil
	}
	q.spare--
	q.count(run.ID - q.first)
	return true, q.journal.flush()
}

func (q *batchQueue) count(row int) {
	q.calls++
	q.open[row]++
	q.journal.addCalls(q.names[row], 1)
}

func (q *batchQueue) Record(answers []Answer) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	var reply []byte
	for _, answer := range answers {
		reply = q.protocol.AppendReply(reply[:0], answer)
		q.journal.addAnswer(q.names[answer.ID-q.first], reply)
	}
	if err := q.journal.flush(); err != nil {
		return err
	}
	for _, answer := range answers {
		row := answer.ID - q.first
		q.answers[row], q.open[row] = answer, 0
	}
	if q.answered += len(answers); q.Progress != nil {
		q.Progress(q.answered)
	}
	return nil
}

func (q *batchQueue) Begun(context.Context) (bool, error) { return q.Local.Begun(), nil }

// takeBack uncounts the calls that have no answer.
func (q *batchQueue) takeBack() error {
	for row, calls := range q.open {
		if calls > 0 {
			q.journal.addCalls(q.names[row], -calls)
		}
	}
	return q.journal.flush()
}
