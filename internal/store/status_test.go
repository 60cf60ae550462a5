package store

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestMergedPollsGetTheirOwnFreshAnswers(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), pgtest.New(t).URL, "", quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var pollers sync.WaitGroup
	for i := range 8 {
		pollers.Go(func() {
			ctx, id := t.Context(), fmt.Sprint("job", i)
			_, err := s.pool.Exec(ctx, `INSERT INTO jobs (id, owner, kind, spec, priority, lane, memory) VALUES ($1, $1, 'design', '', 1, 'short', 0)`, id)
			for starts := 1; err == nil && starts <= 20; starts++ {
				var status job.Status
				if _, err = s.pool.Exec(ctx, `UPDATE jobs SET epoch = $2 WHERE id = $1`, id, starts); err == nil {
					status, err = s.Job(ctx, id, id)
				}
				_, another := s.Job(ctx, id, fmt.Sprint("job", (i+1)%8))
				if status.ID != id || status.Starts != starts || !errors.Is(another, ErrNotFound) {
					t.Errorf("after %d starts, %s is %+v, and another's job gives %v", starts, id, status, another)
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	pollers.Wait()
}
