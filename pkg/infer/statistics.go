package infer

import (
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
