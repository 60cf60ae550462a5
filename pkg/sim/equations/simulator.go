package equations

import (
	"context"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// simulator runs a system. It compiles each plan when a run first needs it.
type simulator struct {
	*system
	// methods are tried in order, until one can follow a run.
	methods []method
	// free lists the parameters that are differentiated by default.
	free      []int
	influence *influence

	// model and inputs are kept to parse an SDE again with more steps.
	model  sim.Model
	inputs []*autodiff.Curve
	// kinked is set if an output may have a kink or a jump in the parameters.
	kinked bool
	pilot  pilot
	// ratesProgram serves to explain failures.
	ratesProgram func() *autodiff.Program

	mu      sync.Mutex
	plans   map[string]*pendingPlan
	effects map[int]effect
}

// attempt says how a run is made. One that fails may go on to another.
type attempt struct {
	method int
	// rescalings counts how often an ODE's floors were lowered, and halvings how
	// often an SDE's steps were halved.
	rescalings, halvings int
	// widenings counts how often the events needed more room.
	widenings int
}

// Compile checks a model of formulas or states. The paths of its faults are
// relative to the model.
func Compile(m *sim.Model, parameters *space.Space) (sim.Simulator, sim.Traits, error) {
	return Open(context.Background(), m, parameters, nil)
}

// Open is [Compile] for a model whose inputs may name files or datasets.
func Open(ctx context.Context, m *sim.Model, parameters *space.Space, open table.Opener) (sim.Simulator, sim.Traits, error) {
	inputs, faults := readInputs(ctx, m, open)
	if len(inputs) < len(m.Inputs) {
		return nil, sim.Traits{}, faults
	}
	system, err := parse(m, parameters, inputs)
	if faults.Nest("", err); len(faults) > 0 {
		return nil, sim.Traits{}, faults
	}
	s := &simulator{
		model: *m, inputs: inputs, kinked: system.hasKinks(), ratesProgram: sync.OnceValue(system.compileRates),
		system: system, methods: []method{fixedSteps}, influence: newInfluence(system),
		free:  slices.DeleteFunc(slices.Clone(parameters.Free()), parameters.Discrete),
		plans: map[string]*pendingPlan{}, effects: map[int]effect{},
	}
	switch s.form {
	case ode:
		s.methods = odeMethods
		s.ordering = sync.OnceValue(func() ordering { return newOrdering(s.g.Sparsity(s.rates(), s.xs())) })
		if err := s.refuseHopeless(ctx); err != nil {
			return nil, sim.Traits{}, err
		}
	case jump:
		s.methods, s.kinked = jumpMethods, false
	}
	traits := sim.Traits{Outputs: s.columns, Stochastic: s.stochastic(), Bytes: s.bytes()}
	for _, st := range s.states {
		traits.States = append(traits.States, st.name)
	}
	traits.Smooth = !slices.ContainsFunc(s.free, func(i int) bool {
		e := s.effect(i)
		return e.scored || len(e.biased) > 0
	})
	return s, traits, nil
}

func (s *system) stochastic() bool {
	return s.form == sde || s.form == jump || len(s.perRun)+len(s.perStep) > 0
}

// bytes estimates the memory of building plans, and of running them.
func (s *system) bytes() int64 {
	const perNode, copies = 150, 12
	registers := int64(copies*len(s.states) + len(s.outputs) + len(s.probes))
	nodes := int64(s.g.Len()+min(planBudget, 2*s.g.Len()*s.space.Dim())) * copies
	if s.form == ode && s.ordering().pivots != nil {
		step := s.implicitStep()
		nodes, registers = nodes+int64(min(step*(1+s.space.Dim()), step+implicitBudget)), registers+int64(s.ordering().entries/copies)
	}
	return nodes*perNode + int64(parallel.Workers())*registers*autodiff.Lanes*8*copies
}

func (s *simulator) effect(parameter int) effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.effects[parameter]; !known && s.stochastic() {
		s.effects[parameter] = s.influence.of(parameter)
	}
	return s.effects[parameter]
}

// Lanes implements [sim.Vectorised].
func (s *simulator) Lanes() int { return autodiff.Lanes }

// Run implements [sim.Simulator]. Every kind of derivative is the exact one.
func (s *simulator) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	first, notes, err := s.firstAttempt(ctx)
	if err != nil {
		return nil, err
	}
	w := s.newWork(batch, first)
	// Long queues keep the lanes full, and short ones the memory small.
	const longestQueue, valuesPerQueue = 4096, 1 << 18
	width := (len(s.parameters) + len(s.states) + len(s.outputs) + len(s.probes)) * (1 + min(len(w.by), 16))
	n, longest := batch.Points.Rows, max(min(longestQueue, valuesPerQueue/max(width, 1)), 1)
	// Each core gets as many queues of one length, so that all end together.
	queues := parallel.Workers() * (1 + n/(parallel.Workers()*longest))
	err = parallel.For(ctx, n, max((n+queues-1)/queues, autodiff.Lanes), func(_, lo, hi int) {
		runs := count(lo, hi)
		w.solve(ctx, w.first, runs, w.by)
		w.checkKinks(ctx, runs)
		if s.form == ode && len(w.by) > 0 {
			// Derivatives steer the steps too, and must not cost a run its outputs.
			w.solve(ctx, w.first, slices.DeleteFunc(runs, func(run int) bool { return w.failures[run] == "" }), nil)
		}
	})
	if err != nil {
		return nil, err
	}
	answers := w.answers()
	answers.Notes = sim.MergeNotes(answers.Notes, notes)
	return answers, nil
}

// count returns the whole numbers from lo up to hi.
func count(lo, hi int) []int {
	numbers := make([]int, hi-lo)
	for i := range numbers {
		numbers[i] = lo + i
	}
	return numbers
}
