package infer

import (
	"math"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// term is one datum, as the model at one point sees it.
type term struct {
	// point is a row of the points, and cell a place among all the data.
	point, cell int
	series      *Series
	datum       *Datum
	arguments   Arguments
}

// eachTerm visits every datum for every point. outputs has a row for each point
// or, for a stochastic model, for each of its repeats. The terms of one point
// come in order, and those of different points may come at once.
func (p *Problem) eachTerm(points, outputs rows.Matrix, visit func(t *term)) {
	const grain = 8 * autodiff.Lanes
	parallel.Each(points.Rows, grain, func(_, first, last int) {
		repeats, cell := outputs.Rows/points.Rows, 0
		for i := range p.Series {
			t := term{series: &p.Series[i]}
			var m *autodiff.Machine
			if t.series.Settings != nil {
				m = t.series.Settings.NewMachine()
			}
			for lo := first; lo < last; lo += autodiff.Lanes {
				n := min(autodiff.Lanes, last-lo)
				for k := 0; m != nil && k < n*p.modelled; k++ {
					m.Input(k / n)[k%n] = points.At(lo+k%n, k/n)
				}
				for j := range t.series.Data {
					t.datum, t.cell = &t.series.Data[j], cell+j
					var values autodiff.Register
					for lane := range n {
						values[lane] = outputs.At((lo+lane)*repeats+min(t.datum.Repeat, repeats-1), t.datum.Column)
					}
					if m != nil {
						p.runSettings(m, &values, t.datum, n)
					}
					for lane := range n {
						t.point, t.arguments = lo+lane, Arguments{Centre: values[lane]}
						if m != nil && !math.IsNaN(values[lane]) {
							t.arguments = Arguments{m.Output(Centre)[lane], m.Output(Spread)[lane], m.Output(Shape)[lane]}
						}
						if t.series.UnknownSpread {
							t.arguments[Spread] = points.At(t.point, t.series.spread)
						}
						visit(&t)
					}
				}
			}
			cell += len(t.series.Data)
		}
	})
}

func (p *Problem) runSettings(m *autodiff.Machine, values *autodiff.Register, d *Datum, lanes int) {
	*m.Input(p.modelled) = *values
	for lane := range lanes {
		m.Input(p.modelled + 1)[lane] = d.Time
		for k, given := range d.Given {
			m.Input(p.modelled + 2 + k)[lane] = given
		}
	}
	m.Run(lanes)
}

// logLikelihoods returns that of each run. It is −Inf for one that failed.
func (p *Problem) logLikelihoods(points, outputs rows.Matrix) []float64 {
	logs := make([]float64, points.Rows)
	if len(p.Series) == 0 {
		logs = outputs.Column(p.LogLikelihood)
	}
	p.eachTerm(points, outputs, func(t *term) { logs[t.point] += t.series.Family.logDensity(t.datum.Value, t.arguments) })
	for i, v := range logs {
		if !numeric.Finite(v) {
			logs[i] = math.Inf(-1)
		}
	}
	return logs
}

// replicate returns a made-up set of data for each point, noise included.
func (p *Problem) replicate(points, outputs rows.Matrix, round int) rows.Matrix {
	data, sources := rows.New(points.Rows, len(p.Observed())), make([]*rand.Rand, points.Rows)
	for i := range sources {
		sources[i] = random.Rand(p.Seed, "noise", round, i)
	}
	p.eachTerm(points, outputs, func(t *term) {
		value := t.arguments[Centre]
		if t.series.Family != nil && numeric.Finite(value) {
			value = t.series.Family.draw(t.arguments, sources[t.point])
		}
		data.Row(t.point)[t.cell] = value
	})
	return data
}

// logPrior returns the prior's log density of one parameter on its own scale,
// which for some is logarithmic. The best fit has the greatest posterior density
// on those scales.
func (p *Problem) logPrior(parameter int, value float64) float64 {
	density := p.Space.LogPrior(parameter, value)
	if p.Space.Log(parameter) && !p.Space.Discrete(parameter) {
		density += math.Log(value)
	}
	return density
}

// Fit is a point, and how well it fits.
type Fit struct {
	Point                       []float64
	LogLikelihood, LogPosterior float64
}

// improve replaces the fit by the best of some points, if that is better.
func (f *Fit) improve(p *Problem, points rows.Matrix, logLikelihoods []float64) {
	for i, density := range logLikelihoods {
		for _, parameter := range p.Space.Free() {
			density += p.logPrior(parameter, points.At(i, parameter))
		}
		if numeric.Finite(density) && (f.Point == nil || density > f.LogPosterior) {
			*f = Fit{append(f.Point[:0], points.Row(i)...), logLikelihoods[i], density}
		}
	}
}
