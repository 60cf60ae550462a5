package space

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/fault"
)

const (
	// leastMass is the least of a prior that min and max may leave. Quantiles
	// within it still have about seven digits.
	leastMass = 1e-9
	// rangeTail is the probability beyond each end of a prior's range.
	rangeTail = 0.001
)

// compilePrior is compile for a number with a prior, which min and max may cut off.
func (p *Parameter) compilePrior() (axis, error) {
	p.Type = cmp.Or(p.Type, "real")
	faults := p.checkKind()
	if p.Scale == "log" {
		faults.Add("scale", "does not go with a prior; for one on the logarithm, use lognormal")
	}
	if p.Min != nil {
		p.checkNumber(&faults, "min", p.Min)
	}
	if p.Max != nil {
		p.checkNumber(&faults, "max", p.Max)
	}
	least, most := *cmp.Or(p.Min, new(-infinity)), *cmp.Or(p.Max, &infinity)
	if least >= most {
		faults.Add("max", "is %v, but must be above min, %v", most, least)
	}
	whole, err := p.Prior.distribution(p)
	if faults.Nest("prior", err); len(faults) > 0 {
		return axis{}, faults
	}

	a := newAxis(least, most, false, p.Type == "integer")
	if a.prior = whole.truncate(a.from, a.to); !(a.prior.mass >= leastMass) {
		return axis{}, fault.New("prior", "has almost none of its probability between min and max")
	}
	a.least, a.most = a.prior.lower, a.prior.upper
	if a.whole {
		a.least, a.most = math.Floor(a.least+0.5), math.Ceil(a.most-0.5)
	}
	a.findRange(whole)
	a.log = p.Prior.LogNormal != nil && a.value(0) > 0 && !a.whole
	if extent := max(-a.prior.quantile(0), a.prior.quantile(1)); !(extent < 1e300) || a.whole && extent > maxInteger {
		return axis{}, fault.New("prior", "reaches values too large to compute with; cut it off with min and max")
	} else if a.value(0) == a.value(1) {
		return axis{}, fault.New("prior", "gives nearly always the same value; to fix the parameter, write value: %v in its place", a.value(0))
	}
	return a, nil
}

// findRange sets the ends of the range that holds nearly all of the prior. A
// bound that cuts the prior off is the end, unless the prior hardly comes near it.
func (a *axis) findRange(whole supported) {
	a.from, a.to = a.prior.quantile(rangeTail), a.prior.quantile(1-rangeTail)
	near := (a.to - a.from) / 10
	if lower := a.prior.lower; lower > whole.lower && a.from-lower < near {
		a.from = lower
	}
	if upper := a.prior.upper; upper < whole.upper && upper-a.to < near {
		a.to = upper
	}
	a.span = a.to - a.from
}

// weigh checks a prior on n choices.
func (prior *Prior) weigh(n int) (*truncated, error) {
	if len(prior.families()) > 0 || len(prior.Weights) != n {
		return nil, fault.New("", "must be weights alone, with one for each of the %d choices", n)
	}
	var s settings
	for i, weight := range prior.Weights {
		s.positive(fault.Index("weights", i), &weight)
	}
	if s.Err() == nil && !(floats.Min(prior.Weights) >= 1e-12*floats.Sum(prior.Weights)) {
		s.Add("weights", "must each be at least 1e-12 of their sum")
	}
	return &truncated{newHistogram(prior.Weights), 0, 1}, s.Err()
}
