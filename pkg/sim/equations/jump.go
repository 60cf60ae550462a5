package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/reactions"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// jumpVariables are those of a jump process that its stepper reads or sets, as
// nodes in a loop and as positions in a plan.
type jumpVariables[T any] struct {
	// generator is the state of the run's random numbers, and the next three are draws.
	generator            [2]T
	wait, choice, member T
	// total is the sum of the rates, and leapt is set once a step was not exact.
	total, leapt T
	// These are for the chooser, if there is one. Each list lies in a row.
	target, fired           T
	constants, sums, counts []T
	chooser                 *reactions.Chooser
}

func locateJumps(v *jumpVariables[node], position map[node]int) *jumpVariables[int] {
	all := func(variables []node) (positions []int) {
		for _, variable := range variables {
			positions = append(positions, position[variable])
		}
		return positions
	}
	return &jumpVariables[int]{
		generator: [2]int(all(v.generator[:])), wait: position[v.wait], choice: position[v.choice], member: position[v.member],
		total: position[v.total], leapt: position[v.leapt], target: position[v.target], fired: position[v.fired],
		constants: all(v.constants), sums: all(v.sums), counts: all(v.counts), chooser: v.chooser,
	}
}

// The methods of a stochastic reaction network. Both declare the same variables,
// so that a run can pass from one to the other and back.
const (
	exactJumps = iota
	leapingJumps
)

var jumpMethods = []method{
	exactJumps:   func(l *loop) error { l.addJumps(false); return nil },
	leapingJumps: func(l *loop) error { l.addJumps(true); return nil },
}

func (l *loop) addJumps(leaps bool) {
	g, duration := l.g, l.g.Const(l.duration)
	given := func(name string, start node) node {
		variable := l.control(name, start)
		l.next[variable] = variable
		return variable
	}
	v := &jumpVariables[node]{generator: [2]node{given("generator", zero), given("generator", zero)}}
	v.wait, v.choice, v.member, v.fired = given("wait", zero), given("choice", zero), given("member", zero), given("fired", zero)
	v.total, v.leapt, v.target = given("total", zero), given("leapt", zero), given("target", zero)
	settings := reactions.Settings{Duration: l.duration, Wait: v.wait, Choice: v.choice, Reach: given("reach", duration)}
	if len(l.events) == 0 {
		settings.Fired = v.fired // a chooser acts after the step, too late for conditions
	}
	process := reactions.NewProcess(l.network(), settings)
	for _, constant := range process.Constants() {
		v.constants = append(v.constants, given("constant", constant))
	}
	for range process.Groups() {
		v.sums = append(v.sums, given("sum", zero))
	}
	l.jumps, v.chooser = v, process.Chooser(len(l.directions) > 0)

	// A condition on the time is judged just after each moment, so t > 5 holds from 5 on.
	conditions := each(l.events, func(e *event) node { return e.when })
	justAfter := func(t node, x []node) []node { return l.at(g.Add(t, l.instant()), x, conditions...) }
	events := l.newQueue(justAfter(zero, l.initials()))
	horizon := l.jumpHorizon(events, conditions, leaps)
	step := process.Exact(horizon)
	if leaps {
		var pays node
		step, pays = process.Leap(horizon, reactions.Leap{Tolerance: l.tolerance, Levels: l.levels(append(l.summarised(), conditions...)...), Poisson: l.stepPoisson})
		l.next[v.leapt], l.next[v.fired] = g.Or(v.leapt, g.Less(l.t, step.End)), zero
		l.report(g.Not(pays), fewReactions)
	}
	l.next[l.steer(l.t, zero)], l.next[v.total], l.next[settings.Reach] = step.End, step.Total, step.Reach
	for i, sum := range step.Sums {
		l.next[v.sums[i]], l.next[v.target] = sum, step.Target
	}

	happens, _, tie := events.choose()
	after := events.statesAfter(happens, moment{l.t, l.xs()})
	for i, isCount := range process.Counts() {
		st, declare := l.states[i], l.carry
		if isCount {
			declare, v.counts = l.steer, append(v.counts, st.x)
		}
		after[i] = g.If(events.waiting, after[i], step.States[i])
		l.next[declare(st.x, st.initial)] = g.If(step.BadRate, st.x, after[i])
	}
	progress := events.advance(happens, justAfter(step.End, after), moment{step.End, after}, step.End)
	for _, u := range progress.updates {
		l.next[u.variable] = u.value
	}
	for _, s := range l.summaries {
		l.gatherHeld(s, step, leaps)
	}
	l.addPathScore(step)

	arrives := step.Arrives
	if horizon != l.stop {
		arrives = g.And(g.And(arrives, g.Equal(horizon, l.stop)), g.Not(g.Or(events.waiting, progress.waiting)))
	}
	l.report(arrives, arrived)
	for _, t := range append(progress.troubles, tie) {
		l.report(t.condition, t.status)
	}
	for _, e := range l.events {
		if e.timed {
			l.checkSchedule(e)
		}
	}
	l.report(step.BadRate, badPropensity)
	l.report(process.BadCount(func(x node) bool {
		return leaps || slices.ContainsFunc(l.events, func(e *event) bool { _, sets := e.set[x]; return sets })
	}), negativeCount)
}

func (s *system) instant() node { return s.g.Const(reactions.Instant * s.duration) }

func (l *loop) stepPoisson(mean node) node {
	l.perStep = append(l.perStep, l.newSource(poisson))
	return l.g.Opaque(drawPoisson, one, mean, l.perStep[len(l.perStep)-1])
}

// summarySamples is how often at least a summary looks at an expression that reads the time.
const summarySamples = 1000

// jumpHorizon returns the time that no step passes: the next stop, event, or
// switch of a condition on the time.
func (l *loop) jumpHorizon(events *queue, conditions []node, leaps bool) node {
	g, horizon := l.g, l.stop
	summarised := l.summarised()
	watched := slices.Concat(conditions, summarised)
	if leaps {
		watched = append(watched, l.network().Rates()...)
	}
	for _, level := range l.timeLevels(autodiff.Affine, watched...) {
		root := g.Sub(l.t, g.Div(level, g.Derive(l.t, level)[0]))
		horizon = g.If(g.Less(g.AddProduct(l.t, g.Const(0.5), l.instant()), root), g.Min(horizon, root), horizon)
	}
	for _, s := range l.summaries {
		if from := g.Const(s.window.From); from != zero {
			horizon = g.If(g.Less(l.t, from), g.Min(horizon, from), horizon)
		}
	}
	if slices.Contains(g.Inputs(summarised...), l.t) {
		horizon = g.Min(horizon, g.Add(l.t, g.Const(l.duration/summarySamples)))
	}
	if len(l.events) > 0 {
		horizon = g.If(events.waiting, l.t, g.Min(horizon, events.earliest))
	}
	return horizon
}

func (s *system) summarised() []node {
	return each(s.summaries, func(su gathered) node { return su.of })
}

// levels returns a − b for each comparison of a and b in the roots.
func (s *system) levels(roots ...node) (levels []node) {
	for _, n := range s.g.Reach(roots...) {
		if op := s.g.Op(n); autodiff.Less <= op && op <= autodiff.NotEqual {
			levels = append(levels, s.g.Sub(s.g.Args(n)[0], s.g.Args(n)[1]))
		}
	}
	return levels
}

// timeLevels returns the levels that depend on the time in the given way.
func (s *system) timeLevels(way autodiff.Dependence, roots ...node) []node {
	dependence := s.g.Dependence(s.t)
	return slices.DeleteFunc(s.levels(roots...), func(level node) bool { return dependence(level) != way })
}

// addPathScore adds up the derivatives of the log-probability of the path, which
// are taken with its times and its counts held fixed.
func (l *loop) addPathScore(step reactions.Step) {
	if len(l.directions) == 0 {
		return
	}
	l.next[l.carry(l.pathScore, zero)] = l.g.Add(l.pathScore, step.Score)
	for _, d := range l.directions {
		for _, n := range append(step.Weights, step.End) {
			d[n] = zero
		}
	}
}

// gatherHeld updates a summary with the states that a step held.
func (l *loop) gatherHeld(s gathered, step reactions.Step, leaps bool) {
	g, from := l.g, l.g.Const(s.window.From)
	length, elapsed := g.Sub(step.End, l.t), g.Sub(step.End, from)
	sample := summary.Sample{Time: l.t, Length: length, Share: g.If(g.Less(zero, elapsed), g.Div(length, elapsed), one)}
	if from != zero {
		sample.Fresh = g.LessEqual(l.t, from)
	}
	seen := moment{g.Add(l.t, l.instant()), l.xs()}
	switch {
	case !s.kind.OfTurns() && !s.kind.OfCondition():
		seen = moment{g.AddProduct(l.t, g.Const(0.5), length), step.Held}
	case leaps:
		seen, sample.Time = moment{g.Add(step.End, l.instant()), step.States}, step.End
	}
	if s.of = l.at(seen.t, seen.x, s.of)[0]; s.kind == summary.FirstTime {
		sample.Time = g.If(s.of, sample.Time, step.End)
	}
	l.gatherSample(s, sample)
}
