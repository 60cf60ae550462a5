package external

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// queueFailures makes 16 runs against a server whose runs take 3 s unless slow
// says otherwise, with a limit of 5 s, and returns the errors by run. Run 0
// reaches the server after those that were sent with it.
func queueFailures(ctx context.Context, workers, parallel int, slow map[int]time.Duration) map[int]error {
	var (
		q       serverQueue
		mu      sync.Mutex
		clients sync.WaitGroup
	)
	defer q.close()
	failures, busy, runs := map[int]error{}, make(chan bool, workers), make(chan int, 16)
	for run := range cap(runs) {
		runs <- run
	}
	close(runs)
	serve := func(ctx context.Context, run int) bool {
		if run == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		select {
		case busy <- true:
			defer func() { <-busy }()
		case <-ctx.Done():
			return false
		}
		select {
		case <-time.After(max(slow[run], 3*time.Second)):
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	for range parallel {
		time.Sleep(time.Millisecond)
		clients.Go(func() {
			for run := range runs {
				left := 5 * time.Second
				if err := q.do(ctx, &left, func(ctx context.Context) bool { return serve(ctx, run) }); err != nil {
					mu.Lock()
					failures[run] = err
					mu.Unlock()
					if errors.Is(err, errStalled) {
						return
					}
				}
			}
		})
	}
	clients.Wait()
	return failures
}

func TestOnlyTheSlowRunsTimeOutInAServersQueue(t *testing.T) {
	const long, forever = 40 * time.Second, 1000 * time.Hour
	for _, c := range []struct {
		workers, parallel int
		slow              map[int]time.Duration
	}{
		{1, 8, nil},
		{1, 1, map[int]time.Duration{3: long}},
		{1, 8, map[int]time.Duration{1: long}},
		{1, 8, map[int]time.Duration{0: long, 9: long}},
		{2, 8, map[int]time.Duration{5: long}},
		{4, 4, map[int]time.Duration{2: forever, 3: forever}},
		{4, 1, map[int]time.Duration{2: forever, 9: forever}},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				failures := queueFailures(t.Context(), c.workers, c.parallel, c.slow)
				if !maps.EqualFunc(failures, c.slow, func(err error, _ time.Duration) bool { return errors.Is(err, errTimedOut) }) {
					t.Errorf("got %v", failures)
				}
			})
		})
	}
}

func TestAServerThatHangsStopsTheJobAndFailsOneRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := queueFailures(t.Context(), 1, 2, map[int]time.Duration{4: 1000 * time.Hour})
		if want := (map[int]error{4: errTimedOut, 5: errStalled, 6: errStalled}); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAQuickReplyReadBeforeTheSlowOneAheadOfItIsNotBlamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q serverQueue
		var errs [2]error
		var clients sync.WaitGroup
		for i, lasts := range []time.Duration{9 * time.Second, 8*time.Second - time.Millisecond} {
			clients.Go(func() {
				time.Sleep(time.Duration(i) * time.Second)
				left := 5 * time.Second
				errs[i] = q.do(t.Context(), &left, func(context.Context) bool { time.Sleep(lasts); return true })
			})
		}
		clients.Wait()
		if errs != [2]error{errTimedOut, nil} || q.spare != 0 {
			t.Errorf("got %v, and %d workers", errs, q.spare+1)
		}
	})
}
