package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// cluster is the weighted points of one component.
type cluster struct {
	// residuals holds each point less the mean, times the root of its share.
	residuals       linalg.Matrix
	mean, variances []float64
	mass, size      float64
}

// newCluster gathers the listed points. It keeps their weights.
func newCluster(points rows.Matrix, members []int, weights []float64) *cluster {
	dim := points.Cols
	c := &cluster{residuals: linalg.New(len(members), dim), mean: make([]float64, dim), variances: make([]float64, dim), mass: simd.Sum(weights)}
	simd.Scale(weights, 1/c.mass, weights)
	c.size = EffectiveSize(weights)
	roots := make([]float64, len(members))
	simd.Sqrt(roots, weights)
	if dim <= plainDim { // a column at a time, as the rows are too short for a kernel
		column := make([]float64, len(members))
		for j := range dim {
			for i, member := range members {
				column[i] = points.At(member, j)
			}
			c.mean[j] = simd.Dot(weights, column)
			simd.AddConst(column, -c.mean[j], column)
			simd.Mul(column, column, roots)
			c.variances[j] = simd.Dot(column, column)
			for i, residual := range column {
				c.residuals.Set(i, j, residual)
			}
		}
		return c
	}
	for i, member := range members {
		simd.Axpy(c.mean, weights[i], points.Row(member))
	}
	for i, member := range members {
		residual := c.residuals.Row(i)
		simd.Sub(residual, points.Row(member), c.mean)
		simd.Scale(residual, roots[i], residual)
		simd.MulAdd(c.variances, residual, residual, c.variances)
	}
	return c
}

// gaussian returns the Gaussian that the cluster calls for: the prior, changed as
// far as the points show. blur is added to each variance. It uses up the cluster.
func (c *cluster) gaussian(ctx context.Context, blur []float64, trends rows.Matrix) (flow.Component, error) {
	g := flow.Component{Weight: c.mass, Mean: c.mean, Scale: c.scales(blur)}
	if c.size > 3 {
		if err := c.findAxes(ctx, &g, blur, trends); err != nil {
			return g, err
		}
	}
	c.shrinkMean(&g, trends)
	return g, nil
}

// shrinkMean works where the mean's errors are independent, which keeps it on a
// narrow ridge. Its part along the trends is shrunk apart from the rest, as that
// may be clear though it is small in every coordinate.
func (c *cluster) shrinkMean(g *flow.Component, trends rows.Matrix) {
	whiten := func(v []float64) []float64 {
		floats.Div(v, g.Scale)
		stretch(v, g.Axes, -1)
		return v
	}
	var shared []flow.Axis
	var along []float64
	whiten(g.Mean)
	for k := range trends.Rows {
		if direction, _ := beyond(whiten(slices.Clone(trends.Row(k))), shared); direction != nil {
			shared, along = append(shared, flow.Axis{Direction: direction}), append(along, simd.Dot(direction, g.Mean))
			simd.Axpy(g.Mean, -along[len(along)-1], direction)
		}
	}
	shrink(g.Mean, 1/math.Sqrt(c.size))
	for k, a := range shared {
		simd.Axpy(g.Mean, along[k]-simd.Dot(a.Direction, g.Mean), a.Direction)
	}
	stretch(g.Mean, g.Axes, 1)
	floats.Mul(g.Mean, g.Scale)
}

// stretch applies each axis's stretch, raised to a power, to a vector.
func stretch(vector []float64, axes []flow.Axis, power float64) {
	for _, a := range axes {
		simd.Axpy(vector, (math.Pow(a.Stretch, power)-1)*simd.Dot(a.Direction, vector), a.Direction)
	}
}

// scales returns each coordinate's deviation. Their logarithms are shrunk towards
// the prior's 0 or, if it is clearly nearer to most of them, a common value.
func (c *cluster) scales(blur []float64) []float64 {
	freedom, dim := max(c.size-1, 0.5), float64(len(blur))
	logs := make([]float64, len(blur))
	simd.Scale(logs, (freedom+1)/freedom, c.variances)
	simd.Add(logs, logs, blur)
	simd.Log(logs, logs)
	simd.AddConst(logs, 1/(freedom+1), logs) // the logarithm of a variance reads low
	standardError := math.Sqrt(2/freedom + 2/(freedom*freedom))
	common := choose.Ranked(logs, len(logs)/2)
	if math.Abs(common) < 3*standardError/math.Sqrt(dim) {
		common = 0
	}
	simd.AddConst(logs, -common, logs)
	shrink(logs, standardError)
	simd.AddConst(logs, common, logs)
	simd.Scale(logs, 0.5, logs)
	simd.Exp(logs, logs)
	return logs
}

const (
	// mostAxes bounds the cost of a component's density.
	mostAxes = 24
	// leadingAxes is how many are looked for when only wide ones can be found.
	leadingAxes        = 8
	subspaceIterations = 4
)

// findAxes gives g the directions in which the points, over its scales, spread
// clearly more or less than in the others.
func (c *cluster) findAxes(ctx context.Context, g *flow.Component, blur []float64, trends rows.Matrix) error {
	dim := len(blur)
	factors, added, trace := make([]float64, dim), make([]float64, dim), 0.0
	for j, scale := range g.Scale {
		factors[j], added[j] = math.Sqrt(c.size/(c.size-1))/scale, blur[j]/(scale*scale)
		trace += c.variances[j]*factors[j]*factors[j] + added[j]
	}
	values, vectors, err := c.spectrum(ctx, factors, added)
	if err != nil {
		return err
	}
	ratio := float64(dim) / (c.size - 1)
	bulk, variances := trace/float64(dim), make([]float64, len(values))
	for range 4 { // the variance in most directions, and those that stand out from it, settle together
		rest, ordinary := trace, dim
		for k, value := range values {
			if variances[k] = spike(value/bulk, ratio); variances[k] != 1 {
				variances[k] *= bulk
				rest, ordinary = rest-variances[k], ordinary-1
			}
		}
		if ordinary == 0 || rest <= 0 {
			break
		}
		bulk = rest / float64(ordinary)
	}
	for k, variance := range variances {
		if variance != 1 {
			g.Axes = append(g.Axes, flow.Axis{Direction: slices.Clone(vectors.Row(k)), Stretch: math.Sqrt(max(variance/bulk, 1e-12))})
		}
	}
	for k := range trends.Rows {
		// Far less spread stands out in a direction that is known beforehand.
		if direction, _ := beyond(floats.DivTo(make([]float64, dim), trends.Row(k), g.Scale), g.Axes); direction != nil {
			along := make([]float64, c.residuals.Rows)
			linalg.Gemv(linalg.NoTrans, 1, c.residuals, floats.MulTo(make([]float64, dim), direction, factors), 0, along)
			if variance := (simd.Dot(along, along) + floats.Min(added)) / bulk; math.Abs(math.Log(variance)) > 2*math.Sqrt(2/c.size) {
				g.Axes = append(g.Axes, flow.Axis{Direction: direction, Stretch: math.Sqrt(variance)})
			}
		}
	}
	if g.Axes != nil {
		simd.Scale(g.Scale, math.Sqrt(bulk), g.Scale)
	}
	slices.SortStableFunc(g.Axes, func(a, b flow.Axis) int {
		return cmp.Compare(math.Abs(math.Log(b.Stretch)), math.Abs(math.Log(a.Stretch)))
	})
	g.Axes = g.Axes[:min(len(g.Axes), mostAxes)]
	return nil
}

// spectrum returns eigenvalues, and eigenvectors as rows, of the covariance with
// each coordinate scaled by its factor and a variance added. Where the points
// are too few to show a narrow direction, it returns only the leading ones.
func (c *cluster) spectrum(ctx context.Context, factors, added []float64) ([]float64, linalg.Matrix, error) {
	const smallDim, largestDim = 2 * leadingAxes, 256
	dim := len(added)
	if dim <= smallDim || dim <= largestDim && float64(dim) < mostRatio*c.size {
		values, covariance := make([]float64, dim), linalg.New(dim, dim)
		linalg.Syrk(linalg.Trans, 1, c.residuals, 0, covariance)
		for j, factor := range factors {
			r := covariance.Row(j)
			simd.Mul(r, r, factors)
			simd.Scale(r, factor, r)
			r[j] += added[j]
		}
		return values, covariance, linalg.Eigen(ctx, values, covariance, covariance)
	}
	standardised := linalg.New(c.residuals.Rows, dim)
	for i := range standardised.Rows {
		simd.Mul(standardised.Row(i), c.residuals.Row(i), factors)
	}
	return linalg.Leading(ctx, standardised, leadingAxes, subspaceIterations)
}
