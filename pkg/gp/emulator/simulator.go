package emulator

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Simulator is a [sim.Simulator] whose outputs are an emulator's means.
type Simulator struct {
	// Columns lists the outputs that a run gives, by their place among the Names.
	Columns []int

	emulator *Emulator
	// labels has, for each choice, the emulator's position of each of the job's labels.
	labels [][]int

	mu    sync.Mutex
	means *Emulator // which keeps no factors, so its intervals mean nothing
}

// Simulator stands in for a model of s. That must have the emulator's parameters
// in their order, and stay within their ranges, where the stated error holds.
func (e *Emulator) Simulator(s *space.Space) (*Simulator, error) {
	own := e.Space()
	if s.Len() > own.Len() {
		name := s.Names()[own.Len()]
		return nil, fault.New("", "%q is not an input of the emulator%s", name, fault.Suggest(name, own.Names()))
	}
	var faults fault.List
	simulator := &Simulator{emulator: e, labels: make([][]int, s.Len())}
	for i, name := range s.Names() {
		for _, label := range s.Labels(i) {
			simulator.labels[i] = append(simulator.labels[i], slices.Index(own.Labels(i), label))
		}
		least, most := s.Support(i)
		lo, hi := own.Support(i)
		switch {
		case slices.Contains(simulator.labels[i], -1) || (s.Labels(i) == nil) != (own.Labels(i) == nil):
			faults.Add("", "%s must keep to the emulator's choices, %q", name, own.Labels(i))
		case s.Labels(i) == nil && !near(least, most, lo, hi, own.Log(i)):
			faults.Add("", "the emulator knows %s only from %v to %v; give it a min and a max within that, or fit again with a wider range in parameters", name, lo, hi)
		}
	}
	return simulator, faults.Err()
}

// near reports whether one range passes another by no more than a twentieth at
// each end. A range that was taken from runs falls a little short of their box.
func near(least, most, lo, hi float64, log bool) bool {
	if log {
		least, most, lo, hi = math.Log(least), math.Log(most), math.Log(lo), math.Log(hi)
	}
	slack := (hi - lo) / 20
	return least >= lo-slack && most <= hi+slack
}

// Names lists the columns that the emulator predicts.
func (s *Simulator) Names() []string { return s.emulator.Names() }

// Bytes estimates the working memory.
func (s *Simulator) Bytes() int64 {
	kept, factors := s.emulator.sizes()
	return 8 * int64(kept+slices.Max(factors))
}

// prepared returns the emulator with the weights of its means, which it finds once.
func (s *Simulator) prepared(ctx context.Context) (*Emulator, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.means != nil {
		return s.means, nil
	}
	e, prepared := *s.emulator, map[*Process]*predictor{}
	e.prepared = nil
	err := e.each(ctx, e.processes(), func(_ int, p *predictor) error {
		p.posterior.factor, prepared[p.Process] = linalg.Matrix{}, p
		return nil
	})
	if err == nil {
		e.prepared, s.means = prepared, &e
	}
	return s.means, err
}

// Run implements [sim.Simulator].
func (s *Simulator) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	points := batch.Points.Clone()
	for at, x := range points.Data {
		if labels := s.labels[at%points.Cols]; labels != nil {
			points.Data[at] = float64(labels[int(x)])
		}
	}
	e, err := s.prepared(ctx)
	if err != nil {
		return nil, err
	}
	predictions, err := e.Predict(ctx, points, batch.Derivatives != sim.NoDerivatives)
	if err != nil {
		return nil, err
	}
	answers := &sim.Answers{Outputs: rows.New(points.Rows, len(s.Columns)), Failures: map[int]string{}}
	if batch.Derivatives != sim.NoDerivatives {
		answers.Jacobians = rows.New(points.Rows, len(s.Columns)*points.Cols)
	}
	for o, column := range s.Columns {
		for run, mean := range predictions[column].Mean {
			if answers.Outputs.Row(run)[o] = mean; answers.Jacobians.Rows > 0 {
				copy(answers.Jacobians.Row(run)[o*points.Cols:], predictions[column].Gradient.Row(run))
			}
		}
	}
	return answers, nil
}
