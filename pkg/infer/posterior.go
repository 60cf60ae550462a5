package infer

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// Posterior is what a calibration found.
type Posterior struct {
	// Probits holds draws of equal weight, in a random order.
	Probits rows.Matrix
	// Effective is how many independent draws they were picked from.
	Effective float64
	// Best is the point of the greatest posterior density that was seen.
	Best Fit
	// Evidence is nil without a likelihood.
	Evidence *Evidence
	// Replicates holds data that were made up from the posterior, a set a row, in
	// the order of [Problem.Observed].
	Replicates rows.Matrix
	// Doubts lists the reasons not to trust the draws, and Misfit is set if one of
	// them is that the model cannot produce the data.
	Doubts []string
	Misfit bool
}

// Evidence is the logarithm of the data's density under the prior, with its standard error.
type Evidence struct{ Log, Error float64 }

func (p *Posterior) doubt(format string, args ...any) {
	p.Doubts = append(p.Doubts, fmt.Sprintf(format, args...))
}

// setEvidence takes it from a sampler's last batch. feasible is the share of the
// prior that meets the constraints.
func (p *Posterior) setEvidence(a *adaptation, feasible float64) {
	logEvidence, standardError := a.evidence()
	p.Evidence = &Evidence{logEvidence - math.Log(feasible), standardError}
}

// predictiveDraws returns how many sets of data to make up, each of so many numbers.
func predictiveDraws(numbers int) int { return min(max(1_000_000/max(numbers, 1), 100), 1000) }

// checkResiduals makes up data at some draws from the posterior, and doubts a model
// whose real residuals are larger, or run in longer streaks, than nearly all of
// the made-up ones (Gelman, Meng and Stern 1996).
func (p *Posterior) checkResiduals(problem *Problem, points, outputs rows.Matrix) {
	if len(problem.Series) == 0 || points.Rows == 0 {
		return
	}
	p.Replicates = problem.replicate(points, outputs, -1)
	type sums struct{ squares, products, last float64 }
	const real, madeUp = 0, 1
	all := make([][2]sums, points.Rows)
	problem.eachTerm(points, outputs, func(t *term) {
		for side, y := range [...]float64{real: t.datum.Value, madeUp: p.Replicates.At(t.point, t.cell)} {
			s, residual := &all[t.point][side], t.series.Family.residual(y, t.arguments)
			if t.datum != &t.series.Data[0] {
				s.products += residual * s.last
			}
			s.squares, s.last = s.squares+residual*residual, residual
		}
	})
	var larger, streakier int
	for _, s := range all {
		if !(s[madeUp].squares < s[real].squares) {
			larger++
		}
		if !(s[madeUp].products/s[madeUp].squares < s[real].products/s[real].squares) {
			streakier++
		}
	}
	switch rare := points.Rows / 1000; {
	case p.Effective < leastFresh: // poor draws say nothing of the model
		return
	case larger <= rare:
		p.doubt("The model cannot produce these data: they lie further from it than its noise allows. Look at the model, the noise and the priors.")
	case streakier <= rare:
		p.doubt("The model cannot produce these data: it misses on the same side for longer than independent noise would, so the intervals are too narrow.")
	default:
		return
	}
	p.Misfit = true
}
