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
	mostAhead = 2000
)

// hand holds the runs that are leased to a driver, on their way from the service
// through the pool and back.
type hand struct {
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

func newHand(parallel, batch int) *hand {
	h := &hand{changed: make(chan struct{}, 1), parallel: parallel, batch: batch, started: map[int]time.Time{}}
	h.arrived.L = &h.mu
	return h
}

func (h *hand) signal() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// Next implements [external.Queue].
func (h *hand) Next(ctx context.Context, most int) ([]external.Run, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.queued) == 0 {
		defer context.AfterFunc(ctx, func() { h.add(nil) })()
		h.idle++
		h.signal()
		for len(h.queued) == 0 && !h.closed && ctx.Err() == nil {
			h.arrived.Wait()
		}
		h.idle--
	}
	if len(h.queued) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	n := min(most, len(h.queued))
	runs, now := h.queued[:n:n], time.Now()
	h.queued = h.queued[n:]
	for _, run := range runs {
		h.started[run.ID] = now
	}
	return runs, nil
}

// Record implements [external.Queue].
func (h *hand) Record(answers []external.Answer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, answer := range answers {
		h.made++
		h.pace += (time.Since(h.started[answer.ID]) - h.pace) / time.Duration(min(h.made, 16))
		delete(h.started, answer.ID)
	}
	h.answers = append(h.answers, answers...)
	h.signal()
	return nil
}

// add queues runs, but none that is in hand already: its lease may have run out
// while the service was out of reach.
func (h *hand) add(runs []external.Run) {
	held := map[int]bool{}
	for _, id := range h.held() {
		held[id] = true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queued = append(h.queued, slices.DeleteFunc(runs, func(run external.Run) bool { return held[run.ID] })...)
	h.arrived.Broadcast()
}

// room returns how many more runs to ask for.
func (h *hand) room() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	ahead := min(h.parallel*int(aheadTime/max(h.pace, time.Microsecond)), h.made, mostAhead)
	if len(h.queued) > ahead/2 {
		return 0
	}
	return h.idle*h.batch + ahead - len(h.queued)
}

// closeIfIdle ends the pool's work if the service is dry and no program is busy.
func (h *hand) closeIfIdle(dry bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed = dry && h.idle == h.parallel && len(h.queued) == 0; h.closed {
		h.arrived.Broadcast()
	}
	return h.closed
}

func (h *hand) reopen() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = false
}

// ready returns the answers that are yet to be told.
func (h *hand) ready() []external.Answer {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answers
}

// told drops the first n answers.
func (h *hand) told(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers = h.answers[n:]
}

// begun returns the ids of the runs that were started and have no answer.
func (h *hand) begun() []int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.started))
}

// held returns the ids of all the runs in hand.
func (h *hand) held() []int {
	h.mu.Lock()
	defer h.mu.Unlock()
	ids := slices.Collect(maps.Keys(h.started))
	for _, run := range h.queued {
		ids = append(ids, run.ID)
	}
	for _, answer := range h.answers {
		ids = append(ids, answer.ID)
	}
	return ids
}
