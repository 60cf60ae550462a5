package infer

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// In this file a matrix of data has a row for each made-up set, and a last row
// for the observed one.

// unskew puts each series on the scale, of plain, root and logarithm, on which its
// numbers are least skewed. The plain one is kept unless another is clearly better.
func unskew(p *Problem, data rows.Matrix) {
	const clearly, judged = 0.3, 500
	some, first := data.Pick(lists.Sample(data.Rows, judged)), 0
	for _, s := range p.Series {
		least := math.Inf(1)
		for i := range data.Rows {
			least = min(least, floats.Min(data.Row(i)[first:][:len(s.Data)]))
		}
		skew := func(scale func(dst, x []float64)) (mean float64) {
			for j := range s.Data {
				column := some.Column(first + j)
				if scale(column, column); floats.Min(column) < floats.Max(column) {
					mean += math.Abs(stat.Skew(column, nil)) / float64(len(s.Data))
				}
			}
			return mean
		}
		best := func(_, _ []float64) {}
		bar := skew(best) - clearly
		if s.Family != nil && (s.Family.Counts || s.Family.Positive) {
			bar = math.Inf(1)
		}
		if root := skew(simd.Sqrt); least >= 0 && root < bar {
			best, bar = simd.Sqrt, root
		}
		if least > 0 && skew(simd.Log) < bar {
			best = simd.Log
		}
		for i := range data.Rows {
			part := data.Row(i)[first:][:len(s.Data)]
			best(part, part)
		}
		first += len(s.Data)
	}
}

// dither spreads each made-up whole number over its unit, so that it has a density.
func dither(data rows.Matrix, r *rand.Rand) {
	for j := range data.Cols {
		column := data.Column(j)
		if floats.Min(column) < floats.Max(column) && !slices.ContainsFunc(column, func(v float64) bool { return v != math.Round(v) }) {
			for i := range data.Rows - 1 {
				data.Row(i)[j] += r.Float64() - 0.5
			}
			for i := range data.Rows {
				data.Row(i)[j] += 0.5 // which leaves counts positive
			}
		}
	}
}

// features returns two sets of functions of the data. The levels are its numbers,
// averaged over repeats and, past a limit, over neighbours. The shapes describe the
// spread among repeats, and the spread and roughness of each series (Wood 2010).
func features(p *Problem, data rows.Matrix, limit int) (levels, shapes rows.Matrix) {
	const shortest = 6
	type layout struct{ byColumn, byRepeat [][]int }
	var layouts []layout
	cell := 0
	for _, s := range p.Series {
		var l layout
		places := map[int]int{}
		for _, d := range s.Data {
			if _, seen := places[d.Column]; !seen {
				places[d.Column], l.byColumn = len(l.byColumn), append(l.byColumn, nil)
			}
			for len(l.byRepeat) <= d.Repeat {
				l.byRepeat = append(l.byRepeat, nil)
			}
			l.byColumn[places[d.Column]], l.byRepeat[d.Repeat] = append(l.byColumn[places[d.Column]], cell), append(l.byRepeat[d.Repeat], cell)
			cell++
		}
		layouts = append(layouts, l)
	}
	var level, shape, values []float64
	gather := func(row []float64, cells []int) []float64 {
		values = values[:0]
		for _, c := range cells {
			values = append(values, row[c])
		}
		return values
	}
	for i := range data.Rows {
		row := data.Row(i)
		level, shape = level[:0], shape[:0]
		for _, l := range layouts {
			n := len(l.byColumn)
			bins := min(n, max(limit/len(layouts), 1))
			level = append(level, make([]float64, bins)...)
			var repeats, paths description
			for k, cells := range l.byColumn {
				level[len(level)-bins+k*bins/n] += floats.Sum(gather(row, cells)) / float64(len(cells))
				if len(cells) > 1 {
					repeats.add(values, false)
				}
			}
			for _, cells := range l.byRepeat {
				if len(cells) >= shortest {
					paths.add(gather(row, cells), true)
				}
			}
			shape = append(append(shape, repeats[:]...), paths[:]...)
		}
		levels.Append(level)
		shapes.Append(shape)
	}
	return standardised(levels), standardised(shapes)
}

// description sums statistics of several lists of values.
type description [10]float64

// add includes a list, and reorders it. One that is in order adds its roughness.
func (d *description) add(values []float64, inOrder bool) {
	mean, sd := stat.PopMeanStdDev(values, nil)
	d[0] += math.Sqrt(sd)
	for lag := 1; inOrder && lag <= 2 && sd > 0; lag++ {
		n := len(values) - lag
		step := floats.Distance(values[lag:], values[:n], 2)
		d[lag] += step / sd
		d[2+lag] += math.Sqrt(step)
	}
	slices.Sort(values)
	for k, share := range [...]float64{0, 0.25, 0.5, 0.75, 1} {
		d[5+k] += values[int(math.Round(share*float64(len(values)-1)))] - mean
	}
}

// rowsPerFeature is the fewest made-up sets for each feature of one sort.
const rowsPerFeature = 5

// squared returns the squares of some columns, standardised.
func squared(m rows.Matrix) rows.Matrix {
	squares := m.Clone()
	simd.Mul(squares.Data, m.Data, m.Data)
	return standardised(squares)
}

// summarise reduces data to about one statistic for each parameter: its ridge
// regression on the features (Fearnhead and Prangle 2012). A parameter's square
// is added if that is far easier to predict, as when its sign is lost.
func summarise(ctx context.Context, parameters, levels, shapes rows.Matrix) (rows.Matrix, error) {
	const easier = 0.2
	dim, plain := parameters.Cols, standardised(parameters)
	squares := squared(plain)
	targets := beside(beside(fitGaussian(plain, nil).whiten(plain), plain), squares)
	predicted, errors, err := crossFit(ctx, levels, targets)
	for _, more := range []rows.Matrix{shapes, beside(shapes, squared(levels))} {
		if err != nil || more.Cols == 0 || rowsPerFeature*more.Cols > parameters.Rows {
			continue
		}
		var richer rows.Matrix
		var richerErrors []float64
		richer, richerErrors, err = crossFit(ctx, beside(levels, more), targets)
		for j := range richerErrors {
			if richerErrors[j] < errors[j] {
				errors[j] = richerErrors[j]
				copy(predicted.Row(j), richer.Row(j))
			}
		}
	}
	if err != nil {
		return rows.Matrix{}, err
	}
	kept := lists.UpTo(dim)
	for j := 0; j < dim && squares.Cols == dim; j++ {
		if errors[2*dim+j] < errors[dim+j]-easier {
			kept = append(kept, 2*dim+j)
		}
	}
	summaries := rows.New(predicted.Cols, len(kept))
	linalg.Transpose(view(summaries), view(predicted.Pick(kept)))
	return summaries, nil
}

// crossFit regresses each column of targets on the features, with the ridge that
// predicts best, and returns a row of predictions and a mean square error for each.
// A made-up set's prediction leaves that set out, so it is distributed as the
// observed one's is.
func crossFit(ctx context.Context, features, targets rows.Matrix) (predicted rows.Matrix, errors []float64, err error) {
	n, size := targets.Rows, features.Cols
	values, vectors, rotated := make([]float64, size), linalg.New(size, size), linalg.New(size, n+1)
	linalg.Syrk(linalg.Trans, 1, view(features.Slice(0, n)), 0, vectors)
	if err := linalg.Eigen(ctx, values, vectors, vectors); err != nil {
		return predicted, nil, err
	}
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, vectors, view(features), 0, rotated)
	products, coefficients := linalg.New(size, targets.Cols), linalg.New(size, targets.Cols)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, rotated.Slice(0, size, 0, n), view(targets), 0, products)
	predicted, errors = rows.New(targets.Cols, n+1), slices.Repeat([]float64{math.Inf(1)}, targets.Cols)
	fitted, leverages := rows.New(targets.Cols, n+1), make([]float64, n)
	for ridge := 1e-7 * float64(n); ridge < 2*float64(n); ridge *= 10 {
		clear(leverages)
		for k, value := range values {
			simd.Scale(coefficients.Row(k), 1/(value+ridge), products.Row(k))
			simd.AddSquaredDiff(leverages, 1/(value+ridge), rotated.Row(k), 0)
		}
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, coefficients, rotated, 0, view(fitted))
		for j := range errors {
			row, meanSquare := fitted.Row(j), 0.0
			for i, leverage := range leverages {
				missed := (targets.At(i, j) - row[i]) / (1 - leverage)
				row[i], meanSquare = targets.At(i, j)-missed, meanSquare+missed*missed/float64(n)
			}
			if meanSquare < errors[j] {
				errors[j] = meanSquare
				copy(predicted.Row(j), row)
			}
		}
	}
	return predicted, errors, nil
}

// outlying reports whether the last row lies clearly further from its nearest
// neighbour than nearly any other does, in the coordinates that whiten them all.
func outlying(data rows.Matrix) bool {
	const compared, clearly = 1000, 1.1
	some := data.Pick(append(lists.Sample(data.Rows-1, compared), data.Rows-1))
	if some = standardised(some); some.Cols == 0 {
		return false
	}
	mean, covariance := moments(some, nil)
	for j := range mean {
		covariance.Row(j)[j] += 1e-4
	}
	white, n := gaussian{mean, factorise(covariance)}.whiten(some), some.Rows
	across, distances, nearest := linalg.New(white.Cols, n), make([]float64, n), make([]float64, n)
	linalg.Transpose(across, view(white))
	ones := slices.Repeat([]float64{1}, white.Cols)
	for i := range n {
		linalg.SquaredDistances(distances, across, white.Row(i), ones)
		distances[i] = math.Inf(1)
		nearest[i] = floats.Min(distances)
	}
	return nearest[n-1] > clearly*floats.Max(nearest[:n-1])
}
