package equations

import (
	"context"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// pilot remembers what pilot runs showed. They are made once, at points and seeds
// that follow from the model alone, so a run's answer does not depend on the job
// that asks for it.
type pilot struct {
	sync.Mutex
	done  bool
	first attempt
	// floors are those of an ODE's first attempt, if that is rescaled.
	floors []float64
	notes  []string
}

// firstAttempt returns the attempt that every run starts with.
func (s *simulator) firstAttempt(ctx context.Context) (first attempt, notes []string, err error) {
	p := &s.pilot
	p.Lock()
	defer p.Unlock()
	switch {
	case p.done:
	case s.form == ode:
		p.first, p.floors = s.chooseMethod(ctx)
		err = ctx.Err()
	case s.form == sde && !s.ownSteps:
		p.first.halvings, p.notes, err = s.chooseSteps(ctx)
	}
	p.done = err == nil
	return p.first, p.notes, err
}

// pilotBatch returns so many runs at each of n points that are spread over the
// parameters' ranges, among them the lowest and the highest of all.
func (s *simulator) pilotBatch(n, repeats int) *sim.Batch {
	unit := rows.New(1, 0)
	if dim := s.space.Dim(); dim > 0 {
		unit = space.Sobol(n-2, dim)
		unit.Extend(rows.Of(make([]float64, dim), slices.Repeat([]float64{1}, dim)))
	}
	points := s.space.Points(unit)
	batch := &sim.Batch{Points: rows.New(points.Rows*repeats, points.Cols)}
	for run := range batch.Points.Rows {
		copy(batch.Points.Row(run), points.Row(run/repeats))
		batch.Seeds = append(batch.Seeds, int32(run))
	}
	return batch
}
