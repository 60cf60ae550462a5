package equations

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// The limit and the defaults of a jump process.
const (
	maxJumps             = 2_000_000_000
	defaultJumpLimit     = 100_000_000
	defaultLeapTolerance = 0.02
)

// leapNote is what a result says if any run was accelerated.
const leapNote = "some runs had over a million reactions ahead, and took many at a time (tau-leaping) while their counts were large; " +
	"tolerance: 0 keeps every run exact"

// readJumpSettings is [readSettings] for a stochastic reaction network.
func readJumpSettings(m *sim.Model, faults *fault.List) settings {
	if m.Duration == nil {
		faults.Add("duration", "is required for %s", jump)
	}
	s := readSettings(&sim.Model{Duration: cmp.Or(m.Duration, new(1.0)), States: make([]sim.State, max(len(m.States), 1))}, faults)
	s.form, s.steps, s.tolerance = jump, defaultJumpLimit, defaultLeapTolerance
	if len(m.Reactions) == 0 {
		faults.Add("stochastic", "needs reactions")
	}
	if m.Steps != nil {
		faults.Add("steps", "does not belong in %s, which takes a step for each reaction", jump)
	}
	if m.MaxSteps != nil {
		if s.steps = *m.MaxSteps; s.steps < 1 || s.steps > maxJumps {
			faults.Add("max_steps", "must be from 1 to %d, not %d", maxJumps, s.steps)
		}
	}
	if m.Tolerance != nil {
		if s.tolerance = *m.Tolerance; s.tolerance != 0 && !(1e-4 <= s.tolerance && s.tolerance <= 0.1) {
			faults.Add("tolerance", "must be from 0.0001 to 0.1 in %s, or 0 to keep every run exact, not %v", jump, s.tolerance)
		}
	}
	return s
}

// checkJumps makes whole all that sets or changes a count, and refuses what a
// jump process cannot follow exactly.
func (p *parser) checkJumps(states []sim.State) {
	g, counts := p.g, p.network().Counts()
	whole := func(field string, n node) node {
		if value, known := g.Value(n); known && math.Abs(value-math.Round(value)) > 1e-9*math.Abs(value) {
			p.faults.Add(field, "has %.6g where a stochastic run needs a whole number", value)
		}
		return g.Round(n)
	}
	for i := range p.states {
		st, field := &p.states[i], fault.Index("states", i)
		if st.rate != zero || states[i].Noise+states[i].Next != "" {
			p.faults.Add(field, "has a rate, a noise or a next, but in a stochastic run only reactions and events change a state")
		}
		if !counts[i] {
			continue
		}
		// A count that starts below zero has no value, which fails the run.
		st.initial = whole(field+".initial", st.initial)
		st.initial = g.If(g.Less(st.initial, zero), g.Const(math.NaN()), st.initial)
		for k, e := range p.events {
			if value, sets := e.set[st.x]; sets {
				e.set[st.x] = whole(fault.Index("events", k)+".set."+st.name, value)
			}
		}
	}
	for j, r := range p.reactions {
		for i, c := range r.Changes {
			r.Changes[i].By = whole(fault.Index("reactions", j)+".reaction", c.By)
		}
	}
	for k, e := range p.events {
		if len(p.timeLevels(autodiff.Nonlinear, e.when)) > 0 {
			p.faults.Add(fault.Index("events", k)+".when", "may only compare the time itself in a stochastic run, as in t > 5; for repeats, use at and every")
		}
	}
}

// jumpReason says why a run of a jump process failed, if the cause is particular to those.
func (s *simulator) jumpReason(o *outcome, point []float64) string {
	if s.form != jump {
		return ""
	}
	switch o.status {
	case notFinite:
		return fmt.Sprintf("%s starts below 0, or is not a finite number", s.describe(o.state))
	case outOfSteps:
		return fmt.Sprintf("the run needs more than %d steps; raise max_steps", s.steps)
	case negativeCount:
		return fmt.Sprintf("%s fell below 0: a reaction that takes from it must have a rate of 0 when too little is left",
			s.describe(slices.Index(o.x, slices.Min(o.x))))
	case badPropensity:
		rates := s.ratesProgram().Eval(rows.Of(slices.Concat(point, []float64{o.t}, o.x))).Data[len(s.states)+len(s.summaries):]
		name := "a reaction"
		if j := slices.IndexFunc(rates, func(rate float64) bool { return rate < 0 || !numeric.Finite(rate) }); j >= 0 {
			name = fmt.Sprintf("reaction %d of %d", j+1, len(rates))
		}
		return "the rate of " + name + " is negative or not a number; in a stochastic run each direction needs a reaction of its own"
	}
	return ""
}

// feedJumps tells an influence that a rate moves the chances of counts, and that
// nothing moves a count or a time smoothly. It returns what is noisy.
func (s *system) feedJumps(feed func(to node, from ...node)) (noise []node) {
	for _, r := range s.reactions {
		for _, c := range r.Changes {
			feed(s.states[c.State].x, s.g.Opaque(drawPoisson, c.By, r.Rate, zero))
		}
	}
	return []node{s.t}
}
