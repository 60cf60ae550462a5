package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// The prior of σ² is inverse gamma, with shape priorDegrees/2 and scale
// priorSquares/2. It is as weak as leaves every prediction a finite variance.
const (
	priorDegrees = 2
	priorSquares = 1e-8
)

// likelihood is the deviance of a family's hyperparameters,
//
//	ln det K + yᵀ·K⁻¹·y + 2·Σ ln stretch − 2·ln prior
//
// summed over blocks of runs. At its least in σ² it differs by a constant from
// the deviance with σ² integrated out.
type likelihood struct {
	*family
	blocks []*block
}

type block struct {
	runs *Runs
	posterior
	moved posterior // scratch for curvature
}

func newLikelihood(f *family, blocks []*Runs) *likelihood {
	l := &likelihood{family: f}
	for _, r := range blocks {
		l.blocks = append(l.blocks, &block{runs: r})
	}
	return l
}

// eachBlock runs body on all cores, and returns the first error.
func (l *likelihood) eachBlock(ctx context.Context, body func(i int, b *block) error) error {
	errs := make([]error, len(l.blocks))
	err := parallel.For(ctx, len(l.blocks), 1, func(_, i, _ int) { errs[i] = body(i, l.blocks[i]) })
	return cmp.Or(err, cmp.Or(errs...))
}

// deviance returns the deviance at some hyperparameters, or +Inf where K cannot
// be factorised. If the best σ² has a closed form it first moves at there.
func (l *likelihood) deviance(ctx context.Context, at []float64) float64 {
	c := l.covariance(at)
	if l.eachBlock(ctx, func(_ int, b *block) error { return b.condition(ctx, b.runs, c, l.widths) }) != nil {
		return math.Inf(1)
	}
	var deviance, squares, count float64
	for _, b := range l.blocks {
		deviance += linalg.LogDet(b.factor)
		for _, stretch := range b.stretch {
			deviance += 2 * math.Log(stretch)
		}
		squares, count = squares+simd.Dot(b.y, b.weights), count+float64(len(b.y))
	}
	if l.hyperparameters[0].role == varianceRole {
		deviance += priorDegrees * at[0]
		squares, count = squares + priorSquares / *c.Kernel.Variance, count+priorDegrees
	}
	for i, k := range l.hyperparameters {
		value, _, _ := k.prior(at[i])
		deviance += value
	}
	if !l.scaleFree {
		return deviance + squares
	}
	factor := squares / count
	if !(factor > 0) {
		return math.Inf(1)
	}
	at[0] += math.Log(factor)
	for _, b := range l.blocks {
		simd.Scale(b.factor.Data, math.Sqrt(factor), b.factor.Data)
		simd.Scale(b.weights, 1/factor, b.weights)
	}
	return deviance + count*(1+math.Log(factor))
}

// slope is the deviance's gradient, and the curvature that the runs give it.
type slope struct {
	gradient    []float64
	information linalg.Matrix
}

// slope differentiates the deviance at the point where it was last taken, and
// uses up the blocks' factors.
func (l *likelihood) slope(ctx context.Context, at []float64) (slope, error) {
	n := len(at)
	shares := make([]slope, len(l.blocks))
	err := l.eachBlock(ctx, func(i int, b *block) (err error) {
		if err = b.place(b.runs, l.covariance(at), l.widths); err != nil { // σ² may have moved
			return err
		}
		if shares[i].information, err = l.information(ctx, b, at); err == nil {
			shares[i].gradient, err = l.gradient(ctx, b, at)
		}
		return err
	})
	if err != nil {
		return slope{}, err
	}
	total := slope{make([]float64, n), linalg.New(n, n)}
	for i, k := range l.hyperparameters {
		_, total.gradient[i], _ = k.prior(at[i])
		if k.role == varianceRole {
			total.gradient[i] = priorDegrees - priorSquares*math.Exp(-at[i])
			total.information.Set(i, i, priorSquares*math.Exp(-at[i]))
		}
	}
	for _, share := range shares {
		simd.Add(total.gradient, total.gradient, share.gradient)
		simd.Add(total.information.Data, total.information.Data, share.information.Data)
	}
	return total, nil
}

// gradient returns Σ W∘∂K for each hyperparameter, where W = K⁻¹ − α·αᵀ.
func (l *likelihood) gradient(ctx context.Context, b *block, at []float64) ([]float64, error) {
	w, o := b.factor, b.observations
	if err := linalg.CholeskyInverse(ctx, w, w); err != nil {
		return nil, err
	}
	linalg.Ger(-1, b.weights, b.weights, w)
	byVariance, byNoise, byLogStretch := 0.0, make([]float64, l.kinds), make([]float64, len(b.y))
	byOwnNoise := make([]float64, len(b.y))
	for i, y := range b.y {
		// Σ W∘K over row i is 1 − α·y; what does not scale is taken from it.
		byVariance += 1 - b.weights[i]*y - w.At(i, i)*b.stated[i]
		byLogStretch[i] = 2 * (1 - b.weights[i]*y - w.At(i, i)*b.stated[i])
		byOwnNoise[i] = w.At(i, i) * b.noise[i]
		byNoise[o.Kind(i)] += byOwnNoise[i]
		w.Set(i, i, w.At(i, i)*(1+b.Jitter))
	}
	if l.given.Nugget != nil {
		byVariance -= simd.Sum(byNoise)
	}
	byPoint, byLogTheta := b.kernel.Gradients(w, o)
	gradient := make([]float64, len(at))
	for j, k := range l.hyperparameters {
		switch k.role {
		case varianceRole:
			gradient[j] = byVariance
		case rateRole:
			gradient[j] = l.given.ThetaExponent() * byLogTheta[k.index]
		case noiseRole:
			gradient[j] = byNoise[k.index]
		case noiseTrendRole:
			gradient[j] = simd.Dot(byOwnNoise, b.noiseTerm(k))
		case positionRole:
			e := l.embeddings[k.index]
			for run := range byPoint.Rows {
				if e.label(b.runs.Coordinates.row(run)) == k.term/2 {
					gradient[j] += byPoint.At(run, e.First+k.term%2)
				}
			}
		case rippleRole:
			gradient[j] = l.alongCoordinate(b, at, j, l.rippled[k.index], byPoint)
		case warpRole:
			if slices.Contains(l.rippled, k.index) {
				gradient[j] = l.alongCoordinate(b, at, j, k.index, byPoint)
				break
			}
			kind := 1 + slices.Index(o.Slopes, k.index)
			for run := range byPoint.Rows {
				ofWarp, ofLogSlope := warp(at[j]).change(b.runs.Coordinates.at(run, k.index))
				gradient[j] += byPoint.At(run, k.index) * ofWarp
				for i, end := o.Span(run); kind > 0 && i < end; i++ {
					if o.Kind(i) == kind {
						gradient[j] += byLogStretch[i] * ofLogSlope
					}
				}
			}
		}
	}
	return gradient, nil
}

// noiseTerm returns the slope of the logarithm of each observation's noise in
// one coefficient of the noise's trend.
func (b *block) noiseTerm(k hyperparameter) []float64 {
	term := make([]float64, len(b.y))
	for i := range term {
		if b.observations.Kind(i) == 0 {
			term[i] = noiseTerms(b.runs.Coordinates.at(b.observations.Point(i), k.index))[k.term]
		}
	}
	return term
}

// alongCoordinate returns the deviance's slope in hyperparameter j, which moves
// runs without derivatives along one coordinate, from its slopes in their places.
func (l *likelihood) alongCoordinate(b *block, at []float64, j, coordinate int, byPoint rows.Matrix) (slope float64) {
	const step = 1e-5
	for _, sign := range []float64{-1, 1} {
		moved := slices.Clone(at)
		moved[j] += sign * step
		c := l.covariance(moved)
		for run := range byPoint.Rows {
			w, _ := c.along(coordinate, b.runs.Coordinates.at(run, coordinate))
			slope += sign * w * byPoint.At(run, coordinate) / (2 * step)
		}
	}
	return slope
}

// information returns the average information (Gilmour, Thompson and Cullis,
// 1995), vᵢᵀ·K⁻¹·vⱼ with vᵢ = ∂ᵢK·α. It stands in for the Hessian at a cost
// that is only quadratic in the observations. As it steers the steps and not
// where they end, a coarse difference serves for ∂ᵢK.
//
// A warp moves the runs along the fitted surface, much as a parameter of the
// mean would. Its v is that of Gauss and Newton, √2 times the change in the
// fitted values: the average information overrates its curvature, and crawls.
func (l *likelihood) information(ctx context.Context, b *block, at []float64) (linalg.Matrix, error) {
	const step = 1e-3
	v, base := linalg.New(len(at), len(b.y)), make([]float64, len(b.y))
	if err := b.fitted(base, b.Covariance, l.widths); err != nil {
		return v, err
	}
	for j, k := range l.hyperparameters {
		switch row := v.Row(j); k.role {
		case varianceRole:
			simd.Mul(row, b.stated, b.weights)
			simd.Sub(row, b.y, row)
		case noiseRole:
			for i, alpha := range b.weights {
				if b.observations.Kind(i) == k.index {
					row[i] = b.noise[i] * alpha
				}
			}
		case noiseTrendRole:
			simd.Mul(row, b.noise, b.weights)
			simd.Mul(row, row, b.noiseTerm(k))
		default:
			moved := slices.Clone(at)
			moved[j] += step
			if err := cmp.Or(ctx.Err(), b.fitted(row, l.covariance(moved), l.widths)); err != nil {
				return v, err
			}
			simd.Sub(row, row, base)
			simd.Scale(row, 1/step, row)
			if k.role == warpRole || k.role == rippleRole {
				simd.Scale(row, math.Sqrt2, row)
			}
		}
	}
	linalg.SolveRows(linalg.NoTrans, b.factor, v)
	information := linalg.New(len(at), len(at))
	linalg.Syrk(linalg.NoTrans, 1, v, 0, information)
	return information, nil
}

// fitted sets dst = K·α, less the stated errors' part, with the kernel and the
// rows of K moved to another covariance. Derivatives stay along the block's own
// warped coordinates.
func (b *block) fitted(dst []float64, c Covariance, widths []int) error {
	m := &b.moved
	if err := m.place(b.runs, c, widths); err != nil {
		return err
	}
	o := m.observations
	m.factor.Resize(1+len(o.Slopes), o.Points.Len())
	m.kernel.Apply(m.factor, o.Points, b.weights, b.observations)
	for i, alpha := range b.weights {
		dst[i] = m.stretch[i] / b.stretch[i] * (m.factor.At(o.Kind(i), o.Point(i)) + m.noise[i]*alpha)
	}
	return nil
}
