package store

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

// polls merges the status reads that arrive during one query into the next, as
// a round trip costs far more than a row. No read joins a query that has begun,
// so none is stale, and a lone read waits for nothing.
type polls struct {
	querying sync.Mutex

	mu        sync.Mutex
	gathering *poll
}

type poll struct {
	ids []string
	// found and err are set once done is closed.
	done  chan struct{}
	found map[ownedJob]job.Status
	err   error
}

type ownedJob struct{ owner, id string }

// Job returns the status of an owner's job.
func (s *Store) Job(ctx context.Context, owner, id string) (job.Status, error) {
	p, first := s.polls.join(text(id))
	if first {
		s.answer(ctx, p)
	}
	<-p.done
	status, ok := p.found[ownedJob{owner, id}]
	if p.err == nil && !ok {
		return status, ErrNotFound
	}
	return status, p.err
}

// join adds a job to the next query. The first to join must see to that query.
func (all *polls) join(id string) (p *poll, first bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if first = all.gathering == nil; first {
		all.gathering = &poll{done: make(chan struct{})}
	}
	all.gathering.ids = append(all.gathering.ids, id)
	return all.gathering, first
}

func (s *Store) answer(ctx context.Context, p *poll) {
	defer close(p.done)
	s.polls.querying.Lock()
	defer s.polls.querying.Unlock()
	s.polls.mu.Lock()
	s.polls.gathering = nil
	s.polls.mu.Unlock()

	p.found = make(map[ownedJob]job.Status, len(p.ids))
	// The subqueries hide the number of ids and pin the index, so that one plan serves for good.
	_, p.err = s.collect(ctx, func(row pgx.CollectableRow) (struct{}, error) {
		var owner string
		status, err := scanStatus(row, &owner)
		p.found[ownedJob{owner, status.ID}] = status
		return struct{}{}, err
	}, `SELECT found.* FROM unnest((SELECT $1::text[])) AS wanted,
		LATERAL (SELECT `+statusColumns+`, owner FROM jobs WHERE id = wanted LIMIT 1) AS found`, p.ids)
}
