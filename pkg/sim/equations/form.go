package equations

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// form is a kind of model, as messages name it.
type form string

const (
	formula form = "a formula"
	mapping form = "a map"
	sde     form = "an SDE"
	ode     form = "an ODE"
	jump    form = "a stochastic reaction network"
)

// Limits and defaults.
const (
	maxStates = 2000
	maxSteps  = 10_000_000
	// maxNodes bounds a parsed model, of which a step makes several copies.
	maxNodes = 100_000

	defaultSDESteps  = 1000
	defaultStepLimit = 100_000
	defaultTolerance = 1e-8
)

// settings says how a model moves through time.
type settings struct {
	form     form
	duration float64
	// steps is the number of steps, or for an ODE the most that a run may try.
	steps     int
	tolerance float64
	// ownSteps is set if the user chose the number of steps.
	ownSteps bool
	// halvings is how often the default steps of an SDE were halved.
	halvings int
	// widenings is how often the room for each event's firings was widened.
	widenings int
}

// isContinuous reports whether a run can be read at any time.
func (s settings) isContinuous() bool { return s.form == ode || s.form == jump }

// stepSize is the time that one step of a map or an SDE takes.
func (s settings) stepSize() float64 { return s.duration / float64(s.steps) }

func formOf(m *sim.Model) form {
	has := func(field func(sim.State) string) bool {
		return slices.ContainsFunc(m.States, func(s sim.State) bool { return field(s) != "" })
	}
	switch {
	case len(m.States) == 0:
		return formula
	case has(func(s sim.State) string { return s.Next }):
		return mapping
	case has(func(s sim.State) string { return s.Noise }):
		return sde
	}
	return ode
}

// readSettings checks the fields of a model that are not expressions.
func readSettings(m *sim.Model, faults *fault.List) settings {
	if m.Stochastic {
		return readJumpSettings(m, faults)
	}
	s := settings{form: formOf(m), duration: 1, steps: 1}
	belongs := func(field string, given bool, forms ...form) bool {
		if given && !slices.Contains(forms, s.form) {
			faults.Add(field, "does not belong in %s%s", s.form, map[form]string{
				formula: ", which has no states", mapping: ", which takes steps", ode: ", which chooses its own steps",
			}[s.form])
			return false
		}
		return given
	}
	count := func(field string, n int) int {
		if n < 1 || n > maxSteps {
			faults.Add(field, "must be from 1 to %d, not %d", maxSteps, n)
			return 1
		}
		return n
	}
	s.steps = cmp.Or(map[form]int{sde: defaultSDESteps, ode: defaultStepLimit}[s.form], 1)
	if belongs("steps", m.Steps != nil, mapping, sde) {
		s.steps, s.ownSteps = count("steps", *m.Steps), true
	}
	if belongs("max_steps", m.MaxSteps != nil, ode) {
		s.steps = count("max_steps", *m.MaxSteps)
	}
	if s.tolerance = defaultTolerance; belongs("tolerance", m.Tolerance != nil, ode) {
		if s.tolerance = *m.Tolerance; !(1e-12 <= s.tolerance && s.tolerance <= 1e-3) {
			faults.Add("tolerance", "must be from 1e-12 to 1e-3, not %v", s.tolerance)
		}
	}
	if belongs("duration", m.Duration != nil, sde, ode) {
		if s.duration = *m.Duration; !(s.duration > 0) {
			faults.Add("duration", "must be above 0, not %v", s.duration)
		}
	}
	switch {
	case s.form == mapping && m.Steps == nil:
		faults.Add("steps", "is required for a map")
	case s.form == mapping:
		s.duration = float64(s.steps)
	case s.form != formula && m.Duration == nil:
		faults.Add("duration", "is required for %s", s.form)
	}
	if len(m.States) > maxStates {
		faults.Add("states", "has %d entries, and the limit is %d", len(m.States), maxStates)
	}
	return s
}
