package equations

import (
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// plan is a loop, compiled. It differentiates in a fixed number of directions
// at once, and a run makes as many passes as its parameters need.
type plan struct {
	directions int
	// seeded is set if the directions are inputs, to differ from pass to pass.
	seeded bool

	// start reads a run's given row: its parameters, its draws, if seeded each
	// direction's weight on every parameter, and if rescaled its floors. It puts out the step's first
	// inputs, and then the position of each of the stops.
	start *autodiff.Program
	// step has kept inputs that last from step to step, and then its draws.
	step *autodiff.Program
	kept int
	// carried counts those of them that a step may change.
	carried int
	// finish reads the given row and then the records. It puts out the outputs
	// and the log-chance, and then their derivatives in each direction.
	finish *autodiff.Program

	runDraws, stepDraws []distribution
	// halvings is how often the steps of an SDE were halved.
	halvings int
	patience patience
	// stops lists for each stop which of the step's inputs to record there.
	stops   [][]record
	records int
	// These are positions among the step's inputs.
	stop, status, time int
	states, slopes     []int
	// These are −1 if the method has no such variable.
	caveat, culprit int
	scales          []struct{ floor, greatest int }
	jumps           *jumpVariables[int]
}

// patience cuts runs short after so many steps, once no more than so many are underway.
// The zero value never does.
type patience struct{ steps, underway int }

// record copies an input of the step to a column of the records.
type record struct{ from, to int }

// A plan spends at most planBudget instructions on derivatives. Beyond it registers
// spill from the cache, and several passes are quicker than one. But each pass of
// an implicit plan repeats its factorisations, so only memory limits that.
const planBudget, implicitBudget = 40_000, 2_500_000

// affords returns how many directions a plan like p, which has none, may have.
func (p *plan) affords(factorises bool) int {
	if factorises {
		return max(1, implicitBudget/p.size()-1)
	}
	return max(1, planBudget/(2*p.size()+1))
}

// newPlan compiles a method to differentiate by the given parameters, in the
// fewest passes that each take no more than so many directions.
func newPlan(s *system, m method, rescaled bool, by []int, most int) (*plan, error) {
	l := newLoop(s)
	l.rescaled = rescaled
	p := &plan{halvings: s.halvings}
	if len(by) > 0 {
		passes := (len(by) + most - 1) / most
		p.directions = (len(by) + passes - 1) / passes
	}
	p.seeded = p.directions < len(by)
	var seeds []node
	for j := range p.directions {
		direction := map[node]node{l.parameters[by[j]]: one}
		if p.seeded {
			for _, i := range by {
				direction[l.parameters[i]] = l.g.Input("seed")
				seeds = append(seeds, direction[l.parameters[i]])
			}
		}
		l.directions = append(l.directions, direction)
	}
	outputs := append(slices.Clone(l.outputs), l.score())
	given := slices.Concat(l.parameters, l.perRun, seeds)
	p.runDraws = l.distributions(l.perRun)
	var records []node
	if l.form != formula {
		l.stop, l.status = l.control("stop", zero), l.control("status", zero)
		l.next[l.stop] = l.stop
		used := l.g.Inputs(outputs...)
		l.probes = slices.DeleteFunc(l.probes, func(pr probe) bool {
			_, found := slices.BinarySearch(used, pr.result)
			return !found
		})
		if err := m(l); err != nil {
			return nil, err
		}
		given = append(given, l.givenFloors...)
		records = p.compileSteps(l, given)
	}
	p.finish = l.g.Compile(append(given, records...), l.withDerivatives(outputs...))
	return p, nil
}

func newLoop(s *system) *loop {
	private := *s
	private.g, private.sources = s.g.Clone(), maps.Clone(s.sources)
	private.states, private.probes = slices.Clone(s.states), slices.Clone(s.probes)
	private.summaries, private.perStep = slices.Clone(s.summaries), slices.Clone(s.perStep)
	return &loop{system: &private, next: map[node]node{}, held: map[node]node{}}
}

// score returns the log-chance of all the counts of a run.
func (l *loop) score() node {
	if len(l.directions) == 0 {
		return zero
	}
	sum := l.logChance(l.countsIn(append(l.initials(), l.outputs...)...))
	if l.form == jump {
		l.pathScore = l.g.Input("score")
		return l.g.Add(sum, l.addProbe(l.pathScore, l.g.Const(l.lastStop())))
	}
	once := func(count node) bool { return !slices.Contains(l.perStep, sourceOf(l.g, count)) }
	if counts := slices.DeleteFunc(l.countsIn(l.stepped()...), once); len(counts) > 0 {
		sum = l.g.Add(sum, l.addProbe(l.summarise(summary.Total, l.logChance(counts), summary.Window{To: l.duration}), l.g.Const(l.lastStop())))
	}
	return sum
}

func (s *system) distributions(sources []node) []distribution {
	list := make([]distribution, len(sources))
	for i, source := range sources {
		list[i] = s.sources[source]
	}
	return list
}

// compileSteps compiles start and step, and returns the inputs that stand for
// the records.
func (p *plan) compileSteps(l *loop, given []node) (records []node) {
	carried, starts, nexts := l.unroll()
	fixed := invariants(l.g, slices.Concat(carried, l.perStep), nexts)
	position := make(map[node]int, len(carried))
	for i, n := range carried {
		position[n] = i
	}
	if p.locate(l, position); l.jumps != nil {
		p.jumps, p.carried = locateJumps(l.jumps, position), len(carried)
	}

	stops, index := []node{l.g.Const(l.lastStop())}, map[node]int{l.g.Const(l.lastStop()): 0}
	p.stops = make([][]record, 1)
	for _, pr := range l.probes {
		if _, known := index[pr.stop]; !known {
			index[pr.stop], stops, p.stops = len(stops), append(stops, pr.stop), append(p.stops, nil)
		}
		add := func(from, as node) {
			p.stops[index[pr.stop]] = append(p.stops[index[pr.stop]], record{position[from], len(records)})
			records = append(records, as)
		}
		from, held := l.held[pr.of]
		if !held {
			from = pr.of
		}
		add(from, pr.result)
		for _, d := range l.directions {
			if derivative, moves := d[from]; moves {
				d[pr.result] = l.g.Input("derivative")
				add(derivative, d[pr.result])
			}
		}
	}
	p.kept, p.records, p.stepDraws = len(carried)+len(fixed), len(records), l.distributions(l.perStep)
	p.start = l.g.Compile(given, slices.Concat(starts, fixed, stops))
	p.step = l.g.CompileLoop(slices.Concat(carried, fixed, l.perStep), nexts)
	return records
}

// locate notes where the step keeps the variables that are read from outside.
func (p *plan) locate(l *loop, position map[node]int) {
	find := func(variable node) int {
		if variable == zero {
			return -1
		}
		return position[variable]
	}
	p.stop, p.status, p.time, p.caveat = find(l.stop), find(l.status), find(l.t), find(l.caveat)
	p.culprit = find(l.culprit)
	for _, st := range l.states {
		p.states, p.slopes = append(p.states, position[st.x]), append(p.slopes, position[st.slope])
	}
	for _, s := range l.scales {
		p.scales = append(p.scales, struct{ floor, greatest int }{find(s.floor), find(s.greatest)})
	}
}

// size returns the number of instructions in the plan's longest program.
func (p *plan) size() int {
	if p.step == nil {
		return p.finish.Len()
	}
	return max(p.step.Len(), p.finish.Len())
}
