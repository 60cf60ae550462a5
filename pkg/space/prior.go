package space

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// Prior is the distribution of a parameter. Exactly one field is set.
type Prior struct {
	Normal      *Normal      `json:"normal,omitempty"`
	LogNormal   *LogNormal   `json:"lognormal,omitempty"`
	Beta        *Beta        `json:"beta,omitempty"`
	Gamma       *Gamma       `json:"gamma,omitempty"`
	Exponential *Exponential `json:"exponential,omitempty"`
	Triangular  *Triangular  `json:"triangular,omitempty"`
	Weibull     *Weibull     `json:"weibull,omitempty"`
	Gumbel      *Gumbel      `json:"gumbel,omitempty"`
	Weights     []float64    `json:"weights,omitempty" doc:"How likely each choice is, in proportion."`
}

// Normal is the normal distribution.
type Normal struct {
	Mean *float64 `json:"mean"`
	SD   *float64 `json:"sd" doc:"The standard deviation."`
}

// LogNormal is the distribution of a value whose natural logarithm is normal.
type LogNormal struct {
	Mu    *float64 `json:"mu" doc:"The mean of the natural logarithm."`
	Sigma *float64 `json:"sigma" doc:"The standard deviation of the natural logarithm."`
}

// Beta has the density (x − lower)^(alpha − 1)·(upper − x)^(beta − 1), up to a factor.
type Beta struct {
	Alpha *float64 `json:"alpha"`
	Beta  *float64 `json:"beta"`
	Lower *float64 `json:"lower,omitempty" doc:"Where it begins. The default is 0."`
	Upper *float64 `json:"upper,omitempty" doc:"Where it ends. The default is 1."`
}

// Gamma has the density x^(shape − 1)·exp(−rate·x), up to a factor.
type Gamma struct {
	Shape *float64 `json:"shape"`
	Rate  *float64 `json:"rate,omitempty"`
	Scale *float64 `json:"scale,omitempty" doc:"1/rate, in its place."`
}

// Exponential has the density rate·exp(−rate·x).
type Exponential struct {
	Rate  *float64 `json:"rate,omitempty"`
	Scale *float64 `json:"scale,omitempty" doc:"1/rate, which is the mean, in its place."`
}

// Triangular has a density that rises evenly to its mode, and falls evenly.
type Triangular struct {
	Lower *float64 `json:"lower,omitempty" doc:"Where it begins. The default is the parameter's min."`
	Mode  *float64 `json:"mode"`
	Upper *float64 `json:"upper,omitempty" doc:"Where it ends. The default is the parameter's max."`
}

// Weibull has the distribution function 1 − exp(−(x/scale)^shape).
type Weibull struct {
	Shape *float64 `json:"shape"`
	Scale *float64 `json:"scale"`
}

// Gumbel is that of a maximum, with the distribution function exp(−exp(−(x − location)/scale)).
type Gumbel struct {
	Location *float64 `json:"location"`
	Scale    *float64 `json:"scale"`
}

// family reads the settings of one kind of prior, for the parameter p.
type family interface {
	read(s *settings, p *Parameter) supported
}

// distribution checks a prior on a number. Its faults' paths start within the prior.
func (prior *Prior) distribution(p *Parameter) (supported, error) {
	given := prior.families()
	if len(given) != 1 || prior.Weights != nil {
		return supported{}, fault.New("", "must be exactly one of normal, lognormal, beta, gamma, exponential, triangular, weibull and gumbel, with its settings; weights are for choices")
	}
	var s settings
	d := given[0].read(&s, p)
	return d, fault.Under(given[0].name, s.Err())
}

// familyField is one field of a [Prior].
type familyField struct {
	name string
	set  bool
	family
}

// families returns the fields that are set, weights apart.
func (prior *Prior) families() []familyField {
	return slices.DeleteFunc([]familyField{
		{"normal", prior.Normal != nil, prior.Normal},
		{"lognormal", prior.LogNormal != nil, prior.LogNormal},
		{"beta", prior.Beta != nil, prior.Beta},
		{"gamma", prior.Gamma != nil, prior.Gamma},
		{"exponential", prior.Exponential != nil, prior.Exponential},
		{"triangular", prior.Triangular != nil, prior.Triangular},
		{"weibull", prior.Weibull != nil, prior.Weibull},
		{"gumbel", prior.Gumbel != nil, prior.Gumbel},
	}, func(f familyField) bool { return !f.set })
}

var infinity = math.Inf(1)

func (n *Normal) read(s *settings, _ *Parameter) supported {
	return supported{distuv.Normal{Mu: s.number("mean", n.Mean), Sigma: s.positive("sd", n.SD)}, -infinity, infinity}
}

func (n *LogNormal) read(s *settings, _ *Parameter) supported {
	return supported{distuv.LogNormal{Mu: s.number("mu", n.Mu), Sigma: s.positive("sigma", n.Sigma)}, 0, infinity}
}

func (b *Beta) read(s *settings, p *Parameter) supported {
	lower, upper := s.interval(cmp.Or(b.Lower, new(0.0)), cmp.Or(b.Upper, new(1.0)))
	if b.Lower == nil && b.Upper == nil && (*cmp.Or(p.Min, &lower) < 0 || *cmp.Or(p.Max, &upper) > 1) {
		s.Add("", "runs from 0 to 1, and min and max only cut it off; to stretch it, give it lower and upper")
	}
	standard := distuv.Beta{Alpha: s.positive("alpha", b.Alpha), Beta: s.positive("beta", b.Beta)}
	return supported{stretched{&interpolated{distribution: standard}, lower, upper - lower}, lower, upper}
}

func (g *Gamma) read(s *settings, _ *Parameter) supported {
	return supported{&interpolated{distribution: distuv.Gamma{Alpha: s.positive("shape", g.Shape), Beta: s.rate(g.Rate, g.Scale)}}, 0, infinity}
}

func (e *Exponential) read(s *settings, _ *Parameter) supported {
	return supported{distuv.Exponential{Rate: s.rate(e.Rate, e.Scale)}, 0, infinity}
}

func (t *Triangular) read(s *settings, p *Parameter) supported {
	lower, upper := s.interval(cmp.Or(t.Lower, p.Min), cmp.Or(t.Upper, p.Max))
	mode := s.number("mode", t.Mode)
	if s.Err() == nil && (mode < lower || mode > upper) {
		s.Add("mode", "is %v, but must be from %v to %v", mode, lower, upper)
	}
	if s.Err() != nil {
		return supported{}
	}
	return supported{distuv.NewTriangle(lower, upper, mode, nil), lower, upper}
}

func (w *Weibull) read(s *settings, _ *Parameter) supported {
	return supported{distuv.Weibull{K: s.positive("shape", w.Shape), Lambda: s.positive("scale", w.Scale)}, 0, infinity}
}

func (g *Gumbel) read(s *settings, _ *Parameter) supported {
	return supported{distuv.GumbelRight{Mu: s.number("location", g.Location), Beta: s.positive("scale", g.Scale)}, -infinity, infinity}
}

// settings reads a family's numbers, and gathers their faults.
type settings struct{ fault.List }

func (s *settings) number(field string, x *float64) float64 {
	switch {
	case x == nil:
		s.Add(field, "is required")
	case !numeric.Finite(*x):
		s.Add(field, "must be a finite number")
	default:
		return *x
	}
	return math.NaN()
}

func (s *settings) positive(field string, x *float64) float64 {
	value := s.number(field, x)
	if value <= 0 {
		s.Add(field, "is %v, but must be above 0", value)
	}
	return value
}

func (s *settings) rate(rate, scale *float64) float64 {
	if (rate == nil) == (scale == nil) {
		s.Add("", "needs either rate or scale, which is 1/rate")
		return math.NaN()
	} else if scale != nil {
		return 1 / s.positive("scale", scale)
	}
	return s.positive("rate", rate)
}

func (s *settings) interval(from, to *float64) (lower, upper float64) {
	if lower, upper = s.number("lower", from), s.number("upper", to); lower >= upper {
		s.Add("upper", "is %v, but must be above lower, %v", upper, lower)
	}
	return lower, upper
}
