package store

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/engine"
)

// Plan checks a spec against the owner's datasets and jobs, and stores nothing.
func (s *Store) Plan(ctx context.Context, owner string, spec []byte, weigh Weigh) (*engine.Plan, error) {
	return engine.Read(ctx, spec, (&references{store: s, owner: owner, weigh: weigh}).inputs())
}
