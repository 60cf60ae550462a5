package equations

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// simulator runs a system. It compiles each plan when a run first needs it.
type simulator struct {
	*system
	// methods are tried in order, until one can follow a run.
	methods []method
	// free lists the parameters that are differentiated by default.
	free      []int
	influence *influence

	mu      sync.Mutex
	plans   map[string]func() (*plan, error)
	effects map[int]effect
}

// Compile checks a model of formulas or states. The paths of its faults are
// relative to the model.
func Compile(m *sim.Model, parameters *space.Space) (sim.Simulator, sim.Traits, error) {
	system, err := parse(m, parameters)
	if err != nil {
		return nil, sim.Traits{}, err
	}
	s := &simulator{
		system: system, methods: []method{fixedSteps}, influence: newInfluence(system),
		free:  slices.DeleteFunc(slices.Clone(parameters.Free()), parameters.Discrete),
		plans: map[string]func() (*plan, error){}, effects: map[int]effect{},
	}
	if s.form == ode {
		s.methods = odeMethods
	}
	traits := sim.Traits{Outputs: s.columns, Stochastic: s.stochastic(), Bytes: s.bytes()}
	traits.Smooth = !slices.ContainsFunc(s.free, func(i int) bool {
		e := s.effect(i)
		return e.scored || len(e.biased) > 0
	})
	return s, traits, nil
}

func (s *system) stochastic() bool { return s.form == sde || len(s.perRun)+len(s.perStep) > 0 }

// bytes estimates the memory of building plans, and of running them.
func (s *system) bytes() int64 {
	const perNode, copies = 150, 12
	registers := int64(copies*len(s.states) + len(s.outputs) + len(s.probes))
	return int64(s.g.Len()+planBudget)*perNode*copies + int64(parallel.Workers())*registers*autodiff.Lanes*8*copies
}

func (s *simulator) effect(parameter int) effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.effects[parameter]; !known && s.stochastic() {
		s.effects[parameter] = s.influence.of(parameter)
	}
	return s.effects[parameter]
}

// plan returns the plan of a method that differentiates by some parameters.
func (s *simulator) plan(method int, by []int) (*plan, error) {
	key := fmt.Sprint(method, by)
	s.mu.Lock()
	if s.plans[key] == nil {
		s.plans[key] = sync.OnceValues(func() (*plan, error) {
			if len(by) == 0 {
				return newPlan(s.system, s.methods[method], nil, 0)
			}
			plain, err := s.plan(method, nil)
			if err != nil {
				return nil, err
			}
			return newPlan(s.system, s.methods[method], by, plain.size())
		})
	}
	compiled := s.plans[key]
	s.mu.Unlock()
	return compiled()
}

// Run implements [sim.Simulator]. Every kind of derivative is the exact one.
func (s *simulator) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	w := s.newWork(batch)
	// Long queues keep the lanes full, and short ones the memory small.
	const longestQueue, valuesPerQueue = 4096, 1 << 18
	width := (len(s.parameters) + len(s.states) + len(s.outputs) + len(s.probes)) * (1 + min(len(w.by), 16))
	n, longest := batch.Points.Rows, max(min(longestQueue, valuesPerQueue/max(width, 1)), 1)
	// Each core gets as many queues of one length, so that all end together.
	queues := parallel.Workers() * (1 + n/(parallel.Workers()*longest))
	err := parallel.For(ctx, n, max((n+queues-1)/queues, autodiff.Lanes), func(_, lo, hi int) {
		runs := make([]int, hi-lo)
		for i := range runs {
			runs[i] = lo + i
		}
		w.solve(ctx, runs, w.by)
		if s.form == ode && len(w.by) > 0 {
			// Derivatives steer the steps too, and must not cost a run its outputs.
			w.solve(ctx, slices.DeleteFunc(runs, func(run int) bool { return w.failures[run] == "" }), nil)
		}
	})
	if err != nil {
		return nil, err
	}
	return w.answers(), nil
}
