package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/clock"
)

// watches holds the channels of those who watch each job.
type watches struct {
	mu    sync.Mutex
	byJob map[string]map[chan struct{}]bool
}

// Watch signals when a job ends, begins to wait, or is cancelled or deleted, in
// any process. Read the job after calling Watch, and again now and then: no
// signal comes while the database is out of reach.
func (s *Store) Watch(id string) (changed <-chan struct{}, stop func()) {
	w, signal := &s.watches, make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byJob == nil {
		w.byJob = map[string]map[chan struct{}]bool{}
	}
	if w.byJob[id] == nil {
		w.byJob[id] = map[chan struct{}]bool{}
	}
	w.byJob[id][signal] = true
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.byJob[id], signal); len(w.byJob[id]) == 0 {
			delete(w.byJob, id)
		}
	}
}

func (w *watches) signal(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal := range w.byJob[id] {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}

// listen passes the database's announcements on until ctx ends.
func (s *Store) listen(ctx context.Context) {
	defer close(s.listened)
	for ctx.Err() == nil {
		if conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig); err == nil {
			if err := s.relay(ctx, conn); ctx.Err() == nil {
				s.log.Warn("lost the database", "error", err)
				// The pool's connections went the same way, and would each fail a request.
				s.pool.Reset()
			}
		}
		clock.Pause(ctx, 250*time.Millisecond)
	}
}

func (s *Store) relay(ctx context.Context, conn *pgx.Conn) error {
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `LISTEN gamut_jobs`); err != nil {
		return err
	}
	for {
		announcement, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		s.watches.signal(announcement.Payload)
	}
}
