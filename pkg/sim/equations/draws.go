package equations

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// distribution says what a source is for. A normal or uniform draw is its
// source. A count is an opaque function of its trials, its chance or mean, and
// a uniform source.
type distribution int

const (
	normal distribution = iota + 1
	uniform
	binomial
	poisson
	brownian // a standard normal increment of an SDE's noise
)

// maxCount keeps counts whole, and their samplers accurate.
const maxCount = 1e13

func (s *system) newSource(d distribution) node {
	source := s.g.Input("draw")
	s.sources[source] = d
	return source
}

// sourceOf returns the source of a count.
func sourceOf(g *autodiff.Graph, count node) node { return g.Args(count)[2] }

// sourcesOf returns the sources that the roots read.
func (s *system) sourcesOf(roots ...node) []node {
	return slices.DeleteFunc(s.g.Inputs(roots...), func(n node) bool { return s.sources[n] == 0 })
}

// countsIn returns the counts that the roots draw.
func (s *system) countsIn(roots ...node) []node {
	return slices.DeleteFunc(s.g.Reach(roots...), func(n node) bool { return s.g.Op(n) != autodiff.Opaque })
}

func (p *parser) addDraws() {
	add := func(name string, arity int, draw func(args []node) node) {
		p.scope.Func(name, arity, func(c autodiff.Call) (node, error) {
			args, err := c.Values()
			if err != nil {
				return zero, err
			}
			return draw(args), nil
		})
	}
	add("normal", 0, func([]node) node { return p.newSource(normal) })
	add("uniform", 0, func([]node) node { return p.newSource(uniform) })
	add("bernoulli", 1, func(a []node) node { return p.g.Opaque(drawBinomial, one, a[0], p.newSource(binomial)) })
	add("binomial", 2, func(a []node) node { return p.g.Opaque(drawBinomial, a[0], a[1], p.newSource(binomial)) })
	add("poisson", 1, func(a []node) node { return p.g.Opaque(drawPoisson, one, a[0], p.newSource(poisson)) })
}

// stepped returns the expressions that are computed at every step.
func (s *system) stepped() []node {
	nexts := each(s.states, func(st state) node { return st.next })
	return append(nexts, s.summarised()...)
}

// sortDraws decides which draws are made once a run, and which once a step.
// The rest are made for each time at which an output reads them.
func (p *parser) sortDraws(outputs []node) {
	p.perRun = p.sourcesOf(p.initials()...)
	once := func(source node) bool { return slices.Contains(p.perRun, source) }
	p.perStep = slices.DeleteFunc(p.sourcesOf(p.stepped()...), once)
	if p.isContinuous() && len(p.perStep) > 0 {
		p.faults.Add("outputs", "peak, mean and the other summaries cannot draw in %s, whose time has no steps; at and series can", p.form)
	}
	if slices.ContainsFunc(p.sourcesOf(p.stepped()[:len(p.states)]...), once) {
		p.faults.Add("define", "an initial value and a next share a draw, which cannot be made both once and at every step; give each its own")
	}
	// One source cannot serve two counts with different arguments.
	moving := p.g.Dependants(append(p.xs(), p.t), p.initials()...)
	read := slices.Concat(outputs, p.stepped())
	for _, r := range p.readings {
		read = append(read, r.of)
	}
	if slices.ContainsFunc(p.countsIn(read...), func(count node) bool { return moving[count] }) {
		p.faults.Add("define", "an initial value and an output share a count that reads the states; give each its own")
	}
}

// drawBinomial returns NaN for impossible arguments, which fails the run.
func drawBinomial(trials, chance, u float64) float64 {
	switch {
	case trials == 0:
		return 0
	case !(0 <= chance && chance <= 1 && 0 < trials && trials <= maxCount) || trials != math.Floor(trials):
		return math.NaN()
	case chance == 0 || chance == 1:
		return trials * chance
	case chance > 0.5:
		return trials - drawBinomial(trials, 1-chance, 1-u)
	case trials*chance < inversionLimit:
		odds := chance / (1 - chance)
		return min(trials, invert(u, math.Exp(trials*math.Log1p(-chance)), (trials+1)*odds, odds))
	}
	return distuv.Binomial{N: trials, P: chance, Src: streamOf(u)}.Rand()
}

func drawPoisson(_, mean, u float64) float64 {
	switch {
	case !(0 <= mean && mean <= maxCount):
		return math.NaN()
	case mean < inversionLimit:
		return invert(u, math.Exp(-mean), mean, 0)
	}
	return distuv.Poisson{Lambda: mean, Src: streamOf(u)}.Rand()
}

// inversionLimit is the mean below which summing probabilities is quickest.
const inversionLimit = 30

// invert returns the u-quantile of a count with P(0) = first and
// P(k)/P(k−1) = a/k − b.
func invert(u, first, a, b float64) (k float64) {
	for p := first; u > p && p > 0; p *= a/k - b {
		u -= p
		k++
	}
	return k
}

func streamOf(u float64) rand.Source { return new(random.New(int64(math.Float64bits(u)), "count")) }

// logChance returns a node whose derivative is that of the logarithm of the
// probability of the counts drawn. Its value means nothing.
func (s *system) logChance(counts []node) node {
	g, sum := s.g, zero
	for _, count := range counts {
		trials, argument := g.Args(count)[0], g.Args(count)[1]
		score := binomialScore
		if s.sources[sourceOf(g, count)] == poisson {
			score = poissonScore
		}
		sum = g.Add(sum, g.Apply(autodiff.Chain, g.Opaque(score, count, trials, argument), argument))
	}
	return sum
}

// binomialScore is ∂ ln P(k)/∂chance. At a chance of 0 or 1 it is 0/0, and
// rightly so: no run can show the outcomes that are about to become possible.
// A count that is NaN is in a branch not taken, or fails the run.
func binomialScore(k, trials, chance float64) float64 {
	if trials == 0 || math.IsNaN(k) {
		return 0
	}
	return (k - trials*chance) / (chance * (1 - chance))
}

// poissonScore is ∂ ln P(k)/∂mean, and 0/0 at a mean of 0.
func poissonScore(k, _, mean float64) float64 {
	if math.IsNaN(k) {
		return 0
	}
	return k/mean - 1
}

// sampler fills sources from whichever stream it is handed.
type sampler struct {
	stream random.Stream
	rand   *rand.Rand
}

func newSampler() *sampler {
	d := new(sampler)
	d.rand = rand.New(&d.stream)
	return d
}

func (d *sampler) draw(of distribution) float64 {
	if of == normal {
		return d.rand.NormFloat64()
	}
	return d.stream.Float64()
}
