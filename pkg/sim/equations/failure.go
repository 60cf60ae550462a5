package equations

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// reason says why a run failed. It quotes no number of the run's own, so that
// like failures count as one.
func (s *simulator) reason(a attempt, o *outcome, point []float64) string {
	if reason := s.jumpReason(o, point); reason != "" {
		return reason
	}
	steps := s.steps << a.halvings
	switch o.status {
	case notFinite:
		return fmt.Sprintf("%s is not a finite number: it blew up, or a function was given an argument out of its range", s.describe(o.state))
	case badStop:
		return fmt.Sprintf("a time given to at is outside the run, which goes from 0 to %v", s.duration)
	case unstable:
		return fmt.Sprintf("%s relaxes too fast for %d steps; raise steps", s.describe(o.state), steps)
	case unresolvedForcing:
		return fmt.Sprintf("%s follows a switch or a pulse in time that is too brief for %d steps; raise steps, or write it as an event", s.describe(o.state), steps)
	case outOfSteps:
		return fmt.Sprintf("the run needs more than %d steps, and %s was changing fastest; raise max_steps", steps, s.describe(s.fastest(o)))
	case twoSlides:
		return fmt.Sprintf("%s slides along two thresholds whose effects multiply; smooth one of them", s.describe(s.fastest(o)))
	case badSchedule:
		return "an event's delay or at is below 0, or its every is not above 0"
	case tiedEvents:
		return "two events of equal priority are due together, and their order matters; " +
			"the random order that SBML asks for is not supported, so give them different priorities"
	case fullQueue:
		return fmt.Sprintf("an event is set off more than %d times within its delay", 1<<(2*maxWidenings))
	case endlessEvents:
		return fmt.Sprintf("an event's condition keeps becoming true with no time passing, and %s was changing fastest; "+
			"add a condition that ends it", s.describe(s.fastest(o)))
	case crowdedEvents:
		return fmt.Sprintf("an event repeats more often than the %d steps do", steps)
	}
	if i := s.firstUndefined(o, point); i >= len(s.states) {
		return s.describe(i) + " is not a number: a function was given an argument out of its range"
	} else if i >= 0 {
		return fmt.Sprintf("the rate of %s is not a number: it blows up, or a function was given an argument out of its range", s.describe(i))
	}
	return fmt.Sprintf("the steps shrank to nothing: %s blows up, or its rate is singular", s.describe(s.fastest(o)))
}

// describe names state i, or a summary if i counts on past the states.
func (s *system) describe(i int) string {
	if i < len(s.states) {
		return "the state " + fault.Clip(s.states[max(i, 0)].name)
	}
	for _, p := range s.probes {
		for o, output := range s.outputs {
			if p.of == s.summaries[i-len(s.states)].result && s.g.DependsOn(output, p.result) {
				return "the expression summarised in the output " + fault.Clip(s.outputName(o))
			}
		}
	}
	return "an expression in a summary"
}

// fastest returns the state of an ODE that was changing most, for its size.
func (s *system) fastest(o *outcome) (fastest int) {
	pace := func(i int) float64 { return math.Abs(o.slopes[i]) / (math.Abs(o.x[i]) + floorShare) }
	for i := range s.states {
		if pace(i) > pace(fastest) {
			fastest = i
		}
	}
	return fastest
}

// compileRates returns a program of the parameters, the time and the states that
// puts out the rates, the expressions that are summarised, and the reactions' rates.
func (s *system) compileRates() *autodiff.Program {
	return s.g.Compile(slices.Concat(s.parameters, []node{s.t}, s.xs(), s.perRun), slices.Concat(s.rates(), s.summarised(), s.network().Rates()))
}

// firstUndefined looks just ahead of where an ODE stalled, and returns the first
// rate or summary that has no value there, or −1.
func (s *simulator) firstUndefined(o *outcome, point []float64) int {
	for _, share := range []float64{0, 1e-12, 1e-9, 1e-6} {
		ahead := share * s.duration
		row := append(slices.Clone(point), o.t+ahead)
		for i := range s.states {
			if row = append(row, o.x[i]); ahead > 0 {
				row[len(row)-1] += ahead * o.slopes[i]
			}
		}
		if i := slices.IndexFunc(s.ratesProgram().Eval(rows.Of(row)).Data[:len(s.states)+len(s.summaries)], func(v float64) bool { return !numeric.Finite(v) }); i >= 0 {
			return i
		}
	}
	return -1
}
