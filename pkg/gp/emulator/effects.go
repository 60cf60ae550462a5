package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Effect is how one input moves one output, averaged over the other inputs.
type Effect struct {
	Output string
	// Parameter is the input's position in a point.
	Parameter int
	// Values holds the input's values, and the others the average at each, with its interval.
	Values, Mean, Lower, Upper []float64
}

// An effect is taken at effectValues values. At each it is the average over
// effectPoints points of each replicate, and the emulator's own uncertainty is
// that of the average over uncertainPoints of them.
const effectValues, effectPoints, uncertainPoints = 17, 32, 32

// Explain returns the effect of each input on each output of a search's
// emulator, and adds the inputs' Sobol indices to all the summaries. A series has
// indices but no effects. The
// inputs vary as they do in the search's [Region].
func (e *Emulator) Explain(ctx context.Context, summaries []Summary) ([]Effect, error) {
	axes := len(e.Scaling.Axes)
	background, _ := e.region.draw(effectPoints)
	var effects []Effect
	err := e.each(ctx, e.Outputs, func(i int, p *predictor) error {
		summary, own := &summaries[i], make([]Effect, axes)
		err := parallel.For(ctx, axes, 1, func(_, axis, _ int) { own[axis] = p.effect(ctx, e.region, axis, background) })
		effects = append(effects, own...)
		return cmp.Or(err, p.surface(ctx).addIndices(ctx, e.region, summary))
	})
	for i, s := range e.Series {
		if err != nil {
			break
		}
		var f surface
		if f, err = e.surface(ctx, s); err == nil {
			err = f.addIndices(ctx, e.region, &summaries[len(e.Outputs)+i])
		}
	}
	return effects, cmp.Or(err, ctx.Err())
}

// effect returns the output's average over a background, given each of some
// values of one input. Its interval joins the emulator's error to the average's.
func (p *predictor) effect(ctx context.Context, g *Region, axis int, background sample) Effect {
	effect := Effect{Output: p.Name, Parameter: p.inputs.Scaling.Axes[axis].Column, Values: g.sweep(axis)}
	n := len(effect.Values)
	cross, variances := linalg.New(n, len(p.posterior.y)), make([]float64, n)
	averages, added := make([]estimate, n), make([]addedVariance, n)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		points := g.given(background, axis, effect.Values[i:i+1])
		means := p.means(ctx, points)
		averages[i] = ratio(means, nil)
		// A wrong correlation shifts the others, most where the input is two deviations out.
		floats.AddConst(-averages[i].value, means)
		averages[i].halfWidth = math.Hypot(averages[i].halfWidth, 2*rootMeanSquare(means)*g.correlationError())
		variances[i], added[i] = p.average(cross.Row(i), points.Slice(0, uncertainPoints))
	}
	if p.Local == nil {
		p.posterior.reduce(variances, cross)
	} else { // the error of the tested runs, below, stands for the posterior's
		clear(variances)
	}
	for i, average := range averages {
		own := added[i].slope * p.quantile() * p.spread(variances[i]+added[i].rivals, added[i].gaps)
		if a := p.accuracy; a.informative { // the kernel expects errors to cancel more than they may
			own = max(own, p.quantile()*a.sd*math.Sqrt(a.missed/a.residuals))
		} else if !p.Constant() {
			own = max(own, a.sd*a.stated)
		}
		halfWidth := math.Hypot(own, average.halfWidth)
		lower := average.value - halfWidth
		if p.Transform == Log { // an average of positive values is positive
			lower = max(lower, 0)
		}
		effect.Mean, effect.Lower, effect.Upper = append(effect.Mean, average.value), append(effect.Lower, lower), append(effect.Upper, average.value+halfWidth)
	}
	return effect
}

// addedVariance holds the standardised variances that rivals and gaps add to an
// average, and the slope that takes it to the user's units.
type addedVariance struct{ rivals, gaps, slope float64 }

// average describes the average of the output over some points, to first order
// in the transform. It sets cross to its covariances with the observations, and
// returns its prior variance.
func (p *predictor) average(cross []float64, points rows.Matrix) (variance float64, d addedVariance) {
	post, coordinates := p.posterior, p.inputs.Scaling.Coordinates(points)
	warped := p.Warp(coordinates)
	means, shares := post.means(warped), make([]float64, points.Rows)
	for j, mean := range means {
		_, shares[j] = p.expected(mean, p.noiseAt(coordinates.Row(j)))
	}
	sum := max(simd.Sum(shares), math.SmallestNonzeroFloat64)
	all, row := gp.ByColumn(warped), make([]float64, max(len(cross), points.Rows))
	for j := range shares {
		shares[j] /= sum
	}
	for j, share := range shares {
		post.kernel.Cross(row, warped.Row(j), post.observations)
		simd.Axpy(cross, share, row)
		post.kernel.Covariances(row[:points.Rows], warped.Row(j), all)
		variance += share * simd.Dot(shares, row[:points.Rows])
		d.gaps += share * p.gapVariance(coordinates.Row(j))
	}
	for i, rival := range p.rivals {
		d.rivals += p.Rivals[i].Share * square(simd.Dot(shares, rival.means(rival.Warp(coordinates)))-simd.Dot(shares, means))
	}
	d.slope = sum / float64(points.Rows)
	return variance, d
}

// sweep returns values across an input's range in the region, or all its choices.
func (g *Region) sweep(input int) []float64 {
	parameter := g.space.Free()[input]
	count, levels := effectValues, g.space.Levels(parameter)
	all := levels > 0 && (levels <= count || g.space.Parameters()[parameter].Choices != nil)
	if all {
		count = levels
	}
	lo, hi := 0.0, 1.0
	if g.quantiles != nil {
		lo, hi = slices.Min(g.quantiles[input]), slices.Max(g.quantiles[input])
	}
	var values []float64
	for i := range count {
		if all {
			values = append(values, g.space.Level(parameter, i))
		} else {
			values = append(values, g.space.Value(parameter, lo+(hi-lo)*float64(i)/float64(count-1)))
		}
	}
	return lists.Distinct(values)
}
