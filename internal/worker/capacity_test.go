package worker

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/store"
)

func TestRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newCapacity(1000, metrics.New(nil))
		try := func(what string, queue store.Queue, job store.Queued, fits bool) *reservation {
			t.Helper()
			job.Queue = queue
			p, err := r.enter(t.Context(), job, time.Second)
			if fits != (err == nil) {
				t.Fatalf("%s: got %v", what, err)
			}
			return p
		}
		first := try("a job within the budget", store.Long, store.Queued{Memory: 400}, true)
		try("a second that would pass it", store.Long, store.Queued{Memory: 400}, false)
		try("a huge job beside another", store.Long, store.Queued{Memory: 9000}, false)
		first.leave()
		try("a huge job alone", store.Long, store.Queued{Memory: 9000}, true)
		try("a short job beside it", store.Short, store.Queued{Memory: 50}, true)

		suspect := store.Queued{Memory: 1, Lapses: suspectLapses}
		try("a suspect with no memory to be had", store.Long, suspect, false)
		first = try("a suspect", store.Short, suspect, true)
		try("a second suspect", store.Short, suspect, false)
		first.clearSuspicion()
		try("a second, once the first has made progress", store.Short, suspect, true)
		first.leave()
		try("a third", store.Short, suspect, false)
	})
}
