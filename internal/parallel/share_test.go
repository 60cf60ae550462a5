package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestSharedLoopsLeaveThreadsFree(t *testing.T) {
	const jobs, count, n = 3, 4, 400
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(count))
	defer shared.Store(nil)
	Share(jobs)
	var busy, done atomic.Int64
	var all sync.WaitGroup
	for range jobs {
		all.Go(func() {
			Each(n, 1, func(worker, _, _ int) {
				if now := busy.Add(1); worker >= count || int(now) >= runtime.GOMAXPROCS(0) {
					t.Errorf("worker %d is one of %d that are busy", worker, now)
				}
				runtime.Gosched()
				busy.Add(-1)
				done.Add(1)
			})
		})
	}
	all.Wait()
	if done.Load() != jobs*n || Workers() != count {
		t.Errorf("%d chunks were done, by up to %d workers", done.Load(), Workers())
	}
}
