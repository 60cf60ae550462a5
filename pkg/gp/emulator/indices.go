package emulator

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Interval holds a true value with probability [Level].
type Interval struct {
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// estimate is a Monte Carlo estimate, and the half-width of its interval.
type estimate struct{ value, halfWidth float64 }

// The averages of a skewed output are skewed, so an interval that should hold 95%
// of the time takes the quantile for 99%.
var replicateQuantile = distuv.StudentsT{Sigma: 1, Nu: replicates - 1}.Quantile(0.995)

// ratio estimates the ratio of the sums of two lists, whose terms come a
// replicate at a time. With no denominators it estimates a mean.
func ratio(numerators, denominators []float64) estimate {
	above, below := make([]float64, replicates), make([]float64, replicates)
	for i, term := range numerators {
		replicate := i * replicates / len(numerators)
		if above[replicate] += term; denominators == nil {
			below[replicate]++
		} else {
			below[replicate] += denominators[i]
		}
	}
	scale := stat.Mean(below, nil)
	if !(scale > 0) {
		return estimate{}
	}
	value := stat.Mean(above, nil) / scale
	for r := range above {
		above[r] = (above[r] - value*below[r]) / scale
	}
	return estimate{value, replicateQuantile * stat.StdDev(above, nil) / math.Sqrt(replicates)}
}

// surface is the mean of an emulator, whose variance is shared among the inputs.
type surface struct {
	inputs   *Inputs
	accuracy accuracy
	// parts returns a column for each point. Its rows are the parts of the mean,
	// whose variances add: one for a number, and several for a series.
	parts func(points rows.Matrix) linalg.Matrix
	cost  int // the observations that a point is compared with
}

func (p *predictor) surface(ctx context.Context) surface {
	parts := func(points rows.Matrix) linalg.Matrix { return linalg.View(1, points.Rows, p.means(ctx, points)) }
	f := surface{p.inputs, p.accuracy, parts, len(p.posterior.y)}
	if p.Local != nil { // so many runs deserve more points
		f.cost /= 8
	}
	return f
}

// addIndices adds each input's Sobol indices to a summary. It takes more points
// while their error is the greater part of a wide interval, and they are cheap.
func (f surface) addIndices(ctx context.Context, g *Region, summary *Summary) error {
	const first, growth, narrow, affordable = 128, 4, 0.02, 3e7
	for each := first; ; each *= growth {
		mains, totals, variance, err := f.sobolIndices(ctx, g, each)
		if err != nil {
			return err
		}
		settled := true
		describe := func(index estimate) (*float64, *Interval) {
			value := min(max(index.value, 0), 1)
			own := f.accuracy.indexInterval(value, variance)
			settled = settled && index.halfWidth <= max(narrow, (own.Upper-own.Lower)/2)
			// An index is like a squared correlation, and has its sampling error.
			index.halfWidth = math.Hypot(index.halfWidth, 2*math.Sqrt(value)*(1-value)*g.correlationError())
			return &value, &Interval{
				max(value-math.Hypot(value-own.Lower, index.halfWidth), 0), min(value+math.Hypot(own.Upper-value, index.halfWidth), 1),
			}
		}
		for axis := range totals {
			if !g.Dependent() {
				mains[axis].value = min(mains[axis].value, totals[axis].value)
			}
			input := &summary.Inputs[axis]
			input.MainEffect, input.MainEffectInterval = describe(mains[axis])
			input.Importance, input.ImportanceInterval = describe(totals[axis])
		}
		if settled || growth*each*replicates*(len(totals)+2)*(f.cost+10*len(totals)) > affordable {
			return nil
		}
	}
}

// sobolIndices estimates the first-order and total indices of the mean, and its
// variance over the output's, from two independent samples and their mixtures
// (Saltelli and others, 2010; for dependent inputs, Kucherenko and others, 2012).
func (f surface) sobolIndices(ctx context.Context, g *Region, each int) (mains, totals []estimate, variance float64, err error) {
	a, b := g.draw(each)
	first, second, sd := f.parts(a.points), f.parts(b.points), f.accuracy.sd
	means, squares := make([]float64, first.Rows), make([]float64, first.Cols)
	for k := range means {
		means[k] = stat.Mean(slices.Concat(first.Row(k), second.Row(k)), nil)
		for i := range squares {
			squares[i] += (square((first.At(k, i)-means[k])/sd) + square((second.At(k, i)-means[k])/sd)) / 2
		}
	}
	axes := f.inputs.Scaling.Axes
	mains, totals = make([]estimate, len(axes)), make([]estimate, len(axes))
	err = parallel.For(ctx, len(axes), 1, func(_, axis, _ int) {
		redrawn := f.parts(g.redrawn(a, b, axis))
		shared := redrawn
		if g.Dependent() {
			shared = f.parts(g.given(a, axis, b.points.Column(axes[axis].Column)))
		}
		main, total := make([]float64, first.Cols), make([]float64, first.Cols)
		for k, mean := range means {
			for i, y := range first.Row(k) {
				main[i] += (second.At(k, i) - mean) / sd * (shared.At(k, i) - y) / sd
				total[i] += square((redrawn.At(k, i)-y)/sd) / 2
			}
		}
		mains[axis], totals[axis] = ratio(main, squares), ratio(total, squares)
	})
	return mains, totals, stat.Mean(squares, nil), err
}

func square(x float64) float64 { return x * x }

// indexInterval returns where an index of the true output lies, given that of
// an emulator's mean with some variance. An index is the squared sine of an
// angle, which errors at n runs turn by about error/√(n·variance). And the
// variance that the emulator misses may all belong to the input, or none of it.
func (a accuracy) indexInterval(index, variance float64) Interval {
	if !a.informative || !(variance > 0) {
		return Interval{0, 1}
	}
	if a.fresh == 0 {
		return Interval{index, index}
	}
	angle, missed := math.Asin(math.Sqrt(index)), a.missed/(a.missed+variance)
	turn := distuv.StudentsT{Sigma: 1, Nu: a.residuals}.Quantile((1+Level)/2) * math.Sqrt(a.fresh/(a.residuals*variance))
	return Interval{
		square(math.Sin(max(angle-turn, 0))) * (1 - missed),
		square(math.Sin(min(angle+turn, math.Pi/2)))*(1-missed) + missed,
	}
}
