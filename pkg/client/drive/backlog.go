package drive

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// A driver holds as many runs in advance as it makes in aheadTime, so a quick
// model never waits for the service and a slow one keeps no run from others.
const (
	aheadTime = 100 * time.Millisecond
	mostAhead = 20_000
)

// backlog holds the runs that are leased to a driver, on their way from the service
// through the pool and back.
type backlog struct {
	// changed is signalled when there may be something to tell or to ask for.
	changed chan struct{}
	// The pool makes parallel calls at once, each of up to batch runs.
	parallel, batch int

	mu      sync.Mutex
	arrived sync.Cond
	queued  []external.Run
	// started holds when each run that has no answer yet began.
	started map[int]time.Time
	answers []external.Answer
	// idle counts the programs that wait for a run, and closed sends them away.
	idle   int
	closed bool
	// made counts the answers so far, and pace is about how long a run takes.
	made int
	pace time.Duration
}

func newBacklog(parallel, batch int) *backlog {
	b := &backlog{changed: make(chan struct{}, 1), parallel: parallel, batch: batch, started: map[int]time.Time{}}
	b.arrived.L = &b.mu
	return b
}

func (b *backlog) signal() {
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// Next implements [external.Queue].
func (b *backlog) Next(ctx context.Context, most int) ([]external.Run, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.queued) == 0 {
		defer context.AfterFunc(ctx, func() { b.add(nil) })()
		b.idle++
		b.signal()
		for len(b.queued) == 0 && !b.closed && ctx.Err() == nil {
			b.arrived.Wait()
		}
		b.idle--
	}
	if len(b.queued) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	n := min(most, len(b.queued))
	runs, now := b.queued[:n:n], time.Now()
	b.queued = b.queued[n:]
	for _, run := range runs {
		b.started[run.ID] = now
	}
	return runs, nil
}

// Record implements [external.Queue].
func (b *backlog) Record(answers []external.Answer) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	for _, answer := range answers {
		b.made++
		b.pace += (now.Sub(b.started[answer.ID])/time.Duration(len(answers)) - b.pace) / time.Duration(min(b.made, 16))
		delete(b.started, answer.ID)
	}
	b.answers = append(b.answers, answers...)
	if b.isLow() { // until then a quick model's answers gather, to be told at once
		b.signal()
	}
	return nil
}

// add queues runs, but none that is in hand already: its lease may have run out
// while the service was out of reach.
func (b *backlog) add(runs []external.Run) {
	held := map[int]bool{}
	for _, id := range b.held() {
		held[id] = true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queued = append(b.queued, slices.DeleteFunc(runs, func(run external.Run) bool { return held[run.ID] })...)
	b.arrived.Broadcast()
}

// room returns how many more runs to ask for.
func (b *backlog) room() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.isLow() {
		return 0
	}
	return b.idle*b.batch + b.ahead() - len(b.queued)
}

func (b *backlog) ahead() int {
	return min(b.parallel*int(aheadTime/max(b.pace, time.Microsecond)), b.made, mostAhead)
}

func (b *backlog) isLow() bool { return len(b.queued) <= b.ahead()/2 }

// closeIfIdle ends the pool's work if the service has no more runs and no program is busy.
func (b *backlog) closeIfIdle(exhausted bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed = exhausted && b.idle == b.parallel && len(b.queued) == 0; b.closed {
		b.arrived.Broadcast()
	}
	return b.closed
}

func (b *backlog) reopen() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = false
}

// ready returns the answers that are yet to be told.
func (b *backlog) ready() []external.Answer {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.answers
}

// told drops the first n answers.
func (b *backlog) told(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answers = b.answers[n:]
}

// begun returns the ids of the runs that were started and have no answer.
func (b *backlog) begun() []int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.started))
}

// held returns the ids of all the runs in hand.
func (b *backlog) held() []int {
	b.mu.Lock()
	defer b.mu.Unlock()
	ids := slices.Collect(maps.Keys(b.started))
	for _, run := range b.queued {
		ids = append(ids, run.ID)
	}
	for _, answer := range b.answers {
		ids = append(ids, answer.ID)
	}
	return ids
}
