package equations

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
)

// caveat holds flags about the derivatives of a run.
type caveat uint8

const (
	// tied marks jumps that coincide, so that the outputs may have a kink there.
	tied caveat = 1 << iota
	// singularNoise marks noise that came near where it is infinitely steep.
	singularNoise
	// onKink marks outputs whose derivatives differ on two sides of the point.
	onKink
)

// explain blanks the derivatives by a parameter that are not known, and returns why.
func (w *work) explain(parameter int) (notes []string) {
	name, biased := w.space.Names()[parameter], make([]bool, len(w.outputs))
	for _, o := range w.effect(parameter).biased {
		biased[o] = true
		notes = append(notes, fmt.Sprintf("d%s/d%s is blank: %s acts through a hard threshold on noise (a comparison, floor, peak_time, period) "+
			"or a number of trials or a count, which no single run can differentiate; bernoulli, logistic, min, max and abs have derivatives",
			w.outputName(o), name, name))
	}
	reasons := map[string]bool{}
	for run, failure := range w.failures {
		jacobian := w.jacobians.Row(run)
		for o := range biased {
			if d := &jacobian[o*len(w.parameters)+parameter]; biased[o] {
				*d = math.NaN()
			} else if !numeric.Finite(*d) && failure == "" {
				*d, reasons[w.whyBlank(run, parameter)] = math.NaN(), true
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		notes = append(notes, fmt.Sprintf("derivatives by %s are blank where %s", name, reason))
	}
	return notes
}

func (w *work) whyBlank(run, parameter int) string {
	switch {
	case w.scores.Rows > 0 && !numeric.Finite(w.scores.At(run, parameter)):
		return "it moves a probability that is exactly 0 or 1, or a Poisson mean or a reaction's rate that is 0"
	case w.caveats[run]&singularNoise != 0:
		return "a root in a noise, such as sqrt(x), reaches zero: the derivatives of single runs then have no useful mean, so compare runs at two nearby points"
	case w.caveats[run]&onKink != 0:
		return "the output has a kink or a jump, as when two switches happen at the same time"
	}
	return "they are infinite, overflow or do not exist (as by the exponent of a negative number), " +
		"or are beyond the solver (as for the peak_time or period of a stiff state or of a plateau, or a threshold that is only touched)"
}
