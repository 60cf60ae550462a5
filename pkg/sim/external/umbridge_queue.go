package external

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// reorderWindow is how close in time two requests must be sent for the
	// server to take them in either order.
	reorderWindow = 250 * time.Millisecond
	// replyLag is how much later than the next one a reply may be read.
	replyLag = 50 * time.Millisecond
	// A request waits behind others that are not answered for stallTimeouts time
	// limits, and for at least leastStall.
	stallTimeouts = 10
	leastStall    = time.Minute
)

var errStalled = errors.New("the UM-Bridge server is still busy with a run that timed out; restart it, and run the same command again")

// serverQueue follows a server's queue from outside, so that waiting in it does
// not count against a run's time limit. A server takes requests in order on an
// unknown number of workers, and cannot cancel one. So a request has started if
// fewer are ahead of it than the server has shown workers.
type serverQueue struct {
	mu      sync.Mutex
	pending []*ticket // in the order sent
	// spare is how many workers the server has shown beyond the first.
	spare int
}

// A ticket is a request that the server has not answered.
type ticket struct {
	sent time.Time
	// started is the latest time at which the server could have taken it up, or
	// while it waits, when the queue last moved.
	started time.Time
	cancel  func()
}

func (t *ticket) mayPrecede(other *ticket) bool {
	return t != other && t.sent.Before(other.sent.Add(reorderWindow))
}

func (t *ticket) follows(other *ticket) bool { return other.sent.Before(t.sent) }

func (q *serverQueue) count(holds func(*ticket) bool) (n int) {
	for _, t := range q.pending {
		if holds(t) {
			n++
		}
	}
	return n
}

// waiting reports whether t may still be in the queue.
func (q *serverQueue) waiting(t *ticket) bool {
	return q.count(func(other *ticket) bool { return other.mayPrecede(t) }) > q.spare
}

// do calls request, and takes the time that the server spent on it from left. If
// that runs out it returns [errTimedOut], and keeps the request open to learn
// when its worker is free. request reports whether the model answered it.
func (q *serverQueue) do(ctx context.Context, left *time.Duration, request func(context.Context) (answered bool)) error {
	open, cancel := context.WithCancel(context.WithoutCancel(ctx))
	q.mu.Lock()
	t := &ticket{sent: time.Now(), started: time.Now(), cancel: cancel}
	q.pending = append(q.pending, t)
	q.mu.Unlock()
	spent := make(chan time.Duration, 1)
	go func(limit time.Duration) {
		defer cancel()
		answered, ended := request(open), time.Now()
		time.Sleep(q.doubt(t, limit))
		spent <- q.leave(t, answered, ended)
	}(*left)
	for wait := *left; ; {
		var err error
		select {
		case <-ctx.Done():
			cancel()
			return ctx.Err()
		case used := <-spent:
			if *left -= used; *left <= 0 {
				return errTimedOut
			}
			return nil
		case <-time.After(wait):
			if wait, err = q.check(t, *left); err != nil {
				return err
			}
		}
	}
}

// overtaken counts the unanswered requests that were surely sent before t.
func (q *serverQueue) overtaken(t *ticket) int {
	return q.count(func(other *ticket) bool { return other != t && !t.mayPrecede(other) })
}

// doubt returns how long to hold back a reply that would show a timeout or a
// further worker, in case the replies to earlier requests are about to be read.
func (q *serverQueue) doubt(t *ticket, limit time.Duration) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(t.started) < limit && q.overtaken(t) <= q.spare {
		return 0
	}
	return replyLag * time.Duration(q.count(t.follows))
}

// leave takes a request that has ended off the queue, and returns the least time
// that the server can have spent on it.
func (q *serverQueue) leave(t *ticket, answered bool, ended time.Time) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, other := range q.pending {
		if t.mayPrecede(other) && q.waiting(other) {
			other.started = time.Now()
		}
	}
	if answered {
		q.spare = max(q.spare, q.overtaken(t))
	}
	q.pending = slices.DeleteFunc(q.pending, func(other *ticket) bool { return other == t })
	return max(ended.Sub(t.started), 0)
}

// check returns how long to wait before looking at t again, or why to give up.
func (q *serverQueue) check(t *ticket, limit time.Duration) (time.Duration, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	elapsed := time.Since(t.started)
	if elapsed < limit {
		return limit - elapsed, nil
	}
	// In a queue that has stalled, the oldest request is to blame. The others wait
	// a little longer, so that its failure is recorded before they stop the job.
	oldest := q.count(t.follows) == 0
	overdue := elapsed/stallTimeouts >= limit && elapsed >= leastStall
	switch {
	case !q.waiting(t), overdue && oldest:
		return 0, errTimedOut
	case overdue && elapsed >= leastStall+reorderWindow && elapsed/(stallTimeouts+1) >= limit:
		return 0, errStalled
	}
	return min(limit, reorderWindow), nil
}

// close drops the requests that are still open.
func (q *serverQueue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.pending {
		t.cancel()
	}
}
