package agents

import "math"

// relaxation is the Gumbel-Softmax relaxation of a trial. A trial of chance p
// succeeds when a uniform draw u is below p. Its relaxed outcome is
//
//	σ((logit p − logit u)/τ)
//
// with σ the logistic function and τ the temperature.
type relaxation struct {
	temperature float64
	// faintest is the least ratio of odds whose slope rounding does not lose
	// beside the greatest slope.
	faintest float64
}

func newRelaxation(temperature float64) *relaxation {
	return &relaxation{temperature, math.Exp2(-53 * temperature)}
}

// slope returns the derivative of the relaxed outcome by p, which is 0 where p
// is 0 or 1. The outcome is already known, so u is drawn given that: the
// uniform v says how far it lies through (0, p), or through (p, 1).
func (r *relaxation) slope(p float64, succeeded bool, v float64) float64 {
	if p <= 0 || p >= 1 {
		return 0
	}
	// The lesser of the odds of u and of p, over the greater.
	ratio := p * (1 - v) / (p + (1-p)*v)
	if succeeded {
		ratio = v * (1 - p) / (1 - p*v)
	}
	e := math.Exp(math.Log(ratio) / r.temperature)
	return e / ((1 + e) * (1 + e) * r.temperature * p * (1 - p))
}

// cutoff returns the v above which a failed trial's slope is negligible.
func (r *relaxation) cutoff(p float64) float64 {
	return p * (1 - r.faintest) / (p + r.faintest*(1-p))
}
