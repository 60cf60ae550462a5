package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// search climbs to the posterior's modes from many starts, a wave at a time, and
// then from the highest to the best fit.
type search struct {
	// Starts holds the probits that are yet to be tried, the best first.
	Starts rows.Matrix
	Climbs []*climb
	// Polish is the climb to the best fit.
	Polish *climb
	Runs   int
	// Derivatives is cleared once the model has failed to give them.
	Derivatives bool
}

// The shares of the budget that the search may take. The greater one applies for
// as long as its modes are in doubt.
const searchShare, doubtfulSearchShare = 0.12, 0.3

// active returns the climbs that are under way.
func (s *search) active() []*climb {
	climbs := s.Climbs
	if s.Polish != nil {
		climbs = []*climb{s.Polish}
	}
	return slices.DeleteFunc(slices.Clone(climbs), func(c *climb) bool { return c.Done })
}

// ask returns the runs for the next step of each climb, or nil at the end.
func (s *search) ask(p *Problem, left int) *driver.Request {
	const polishShare, typicalSteps = 0.03, 15
	cost, share := p.Space.Dim()+1, searchShare
	if s.Derivatives {
		cost = 1
	}
	if !s.confirmed() {
		share = doubtfulSearchShare
	}
	spare := int(share*float64(p.Runs)) - s.Runs
	if s.Polish == nil && len(s.active()) == 0 && (len(s.Climbs) < min(max(p.Runs/250, 8), 64) || !s.confirmed()) {
		for range min(max(8, len(s.Climbs)/2), spare/(typicalSteps*cost), s.Starts.Rows) {
			s.Climbs, s.Starts = append(s.Climbs, &climb{Trial: s.Starts.Row(0)}), s.Starts.Slice(1, s.Starts.Rows)
		}
	}
	if modes := s.modes(); s.Polish == nil && (len(s.active()) == 0 || spare <= 0) && len(modes) > 0 {
		s.Polish, s.Runs = &climb{Trial: modes[0].At, OwnScales: true}, 0
	}
	if s.Polish != nil {
		spare = int(polishShare*float64(p.Runs)) - s.Runs
	}
	request := &driver.Request{}
	for _, c := range s.active() {
		stencil := c.stencil(p, s.Derivatives)
		if s.Derivatives {
			stencil, request.Derivatives = stencil.Slice(0, 1), sim.Exact
		}
		request.Points.Extend(sampler.Points(p.Space, stencil))
	}
	if request.Points.Rows == 0 || spare <= 0 || request.Points.Rows > left/2 {
		return nil
	}
	s.Runs += request.Points.Rows
	return request
}

// tell advances each climb that the answers cover.
func (s *search) tell(p *Problem, answers *sim.Answers) {
	next, derivatives := 0, s.Derivatives
	for _, c := range s.active() {
		probits := c.stencil(p, derivatives)
		points, runs := sampler.Points(p.Space, probits), probits.Rows
		if derivatives {
			runs = 1
		}
		if next += runs; next > answers.Outputs.Rows {
			return
		}
		outputs, known := answers.Outputs.Slice(next-runs, next), true
		if derivatives {
			outputs, known = extrapolate(p, points, answers, next-1)
		}
		if known {
			c.advance(p, c.measure(p, probits, points, outputs))
		} else if c.At == nil { // one that fails later is passed over, as the model has given others
			s.Derivatives = false
		} else {
			c.advance(p, slope{height: math.Inf(-1)})
		}
		for _, mode := range s.modes() {
			if mode != c && mode.Done && c.At != nil && !c.OwnScales && mode.holds(c.At) {
				c.Done, c.Merged = true, true
			}
		}
	}
}

// extrapolate returns the outputs at some points that lie very near a run's, from
// its derivatives. It reports whether those that matter were known.
func extrapolate(p *Problem, points rows.Matrix, answers *sim.Answers, run int) (outputs rows.Matrix, known bool) {
	for range points.Rows {
		outputs.Append(answers.Outputs.Row(run))
	}
	if _, failed := answers.Failures[run]; failed || answers.Jacobians.Rows != answers.Outputs.Rows {
		return outputs, failed
	}
	for _, column := range p.columns() {
		for k := range points.Rows * p.modelled {
			i, parameter := k/p.modelled, k%p.modelled
			if move := points.At(i, parameter) - points.At(0, parameter); move != 0 {
				if outputs.Row(i)[column] += move * answers.Jacobians.At(run, column*p.modelled+parameter); !numeric.Finite(outputs.At(i, column)) {
					return outputs, false
				}
			}
		}
	}
	return outputs, true
}

// modes returns the climbs that have reached a place of their own, the highest first.
func (s *search) modes() []*climb {
	modes := slices.DeleteFunc(slices.Clone(s.Climbs), func(c *climb) bool { return c.At == nil || c.Merged })
	slices.SortStableFunc(modes, func(a, b *climb) int { return cmp.Compare(b.Height, a.Height) })
	return modes
}

// reaching counts the climbs that came near a height.
func (s *search) reaching(height float64) (n int) {
	for _, c := range s.Climbs {
		if c.At != nil && c.Height > height-nearHeight-float64(len(c.At))/2 {
			n++
		}
	}
	return n
}

// nearHeight is the fall in log density within which a mode matters.
const nearHeight = 6

// confirmed reports whether each mode that matters was reached several times, on
// average. Otherwise another like them may well have been missed.
func (s *search) confirmed() bool {
	const visits = 5
	modes := s.modes()
	if len(modes) == 0 {
		return false
	}
	high := slices.DeleteFunc(modes[1:], func(c *climb) bool { return c.Height < modes[0].Height-nearHeight })
	return s.reaching(modes[0].Height) >= visits*(1+len(high))
}

// mixture returns the Laplace approximations of the modes that matter, with
// weights more even than their masses, which are rough. With none it is the prior.
func (s *search) mixture(dim int) (m flow.Mixture) {
	const power, negligible = 0.5, 16
	top := math.Inf(-1)
	for _, c := range s.modes() {
		g, logMass := c.laplace()
		m, top = append(m, g.component(logMass, 1.05)), max(top, logMass)
	}
	m = slices.DeleteFunc(m, func(c flow.Component) bool { return !(c.Weight > top-negligible) })
	for k := range m {
		m[k].Weight = math.Exp(power * (m[k].Weight - top))
	}
	if len(m) == 0 {
		return sampler.Prior(dim)
	}
	return m[:min(len(m), mostComponents)]
}
