package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

func TestPagesAgreeWithAPlainFilter(t *testing.T) {
	f := open(t)
	random := rand.New(rand.NewPCG(1, 2))
	epoch := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(step int) time.Time { return epoch.Add(time.Duration(step) * time.Microsecond) }
	var newestFirst []job.Status
	for i := 59; i >= 0; i-- {
		// Jobs share their times in fours, and pages must not split them wrongly.
		s := job.Status{ID: fmt.Sprintf("j%02d", i), State: job.States[random.IntN(6)], Kind: kinds.All.Names()[random.IntN(4)], CreatedAt: at(i / 4)}
		f.exec(`INSERT INTO jobs (id, owner, state, kind, created_at, spec, priority, lane, memory)
			SELECT $1 || suffix, owner, $2, $3, $4, '', 2, 'short', 0 FROM (VALUES ('', 'ann'), ('b', 'bob')) AS v (suffix, owner)`,
			s.ID, s.State, s.Kind, s.CreatedAt)
		newestFirst = append(newestFirst, s)
	}
	for _, filter := range []job.Filter{
		{Limit: 7},
		{Limit: 60},
		{Limit: 1, States: []job.State{job.Failed, job.Queued, job.Failed}},
		{Limit: 2, States: job.States[3:], Kinds: kinds.All.Names()[:2]},
		{Limit: 3, Since: at(3), Before: at(11)},
	} {
		var want, got []string
		for _, s := range newestFirst {
			if (filter.States == nil || slices.Contains(filter.States, s.State)) && (filter.Kinds == nil || slices.Contains(filter.Kinds, s.Kind)) &&
				!s.CreatedAt.Before(filter.Since) && (filter.Before.IsZero() || s.CreatedAt.Before(filter.Before)) {
				want = append(want, s.ID)
			}
		}
		for more := true; more; more = filter.Cursor != "" {
			page, err := f.Jobs(t.Context(), "ann", filter)
			if err != nil || len(page.Jobs) == 0 || len(page.Jobs) > filter.Limit {
				t.Fatalf("%+v gave a page of %d, %v", filter, len(page.Jobs), err)
			}
			for _, s := range page.Jobs {
				got = append(got, s.ID)
			}
			filter.Cursor = page.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v gave\n%v, want\n%v", filter, got, want)
		}
	}
}
