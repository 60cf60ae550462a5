package entropy

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Reduction reports how a wide output was reduced to principal components.
type Reduction struct {
	Output     string  `json:"output" doc:"The series, or \"outputs\" for many single numbers taken together."`
	Columns    int     `json:"columns" doc:"How many numbers there were."`
	Components int     `json:"components" doc:"How many components stand for them."`
	Variance   float64 `json:"variance_kept" doc:"The share of their variance that the components keep."`
}

const (
	maxComponents = 4
	// enoughVariance is the share past which no further component is kept.
	enoughVariance = 0.99
	// componentRuns is how many runs are enough to find components from.
	componentRuns = 2000
)

// group is a set of columns to reduce, each with the factor that brings it to
// the scale of the others.
type group struct {
	name    string
	columns []int
	scales  []float64
}

// pool makes one group of many single numbers, each scaled by its range.
func (f *Frame) pool(numbers []Axis, runs rows.Matrix) group {
	g := group{name: "outputs"}
	for _, a := range numbers {
		sums := f.sums(&a, runs)
		if span := floats.Max(sums) - floats.Min(sums); span > 0 {
			g.columns, g.scales = append(g.columns, a.Columns[0]), append(g.scales, 1/span)
		}
	}
	return g
}

// reduce adds up to limit principal components of a group as axes. They share
// one span, so that distance between points stays distance between curves.
func (f *Frame) reduce(ctx context.Context, g group, runs rows.Matrix, limit int) error {
	x := f.centred(g, runs)
	total := floats.Dot(x.Data, x.Data)
	if total == 0 {
		f.Constant = append(f.Constant, g.name)
		return nil
	}
	directions, squares, err := principal(ctx, x, min(limit, x.Cols))
	if err != nil {
		return err
	}
	reduction := Reduction{Output: g.name, Columns: x.Cols}
	var span float64
	for c := 0; c < len(squares) && reduction.Variance < enoughVariance; c++ {
		a := Axis{Name: fmt.Sprintf("%s component %d", g.name, c+1), Columns: g.columns, Weights: directions[c]}
		floats.Mul(a.Weights, g.scales)
		sums := f.sums(&a, runs)
		if a.Origin = floats.Min(sums); c == 0 {
			span = floats.Max(sums) - a.Origin
		}
		a.Span = span
		a.findSupport(sums)
		f.Axes = append(f.Axes, a)
		reduction.Components++
		reduction.Variance = min(reduction.Variance+squares[c]/total, 1)
	}
	f.Reductions = append(f.Reductions, reduction)
	return nil
}

// centred returns a group's columns less their means, scaled to at most 1, for
// runs from all through the list.
func (f *Frame) centred(g group, runs rows.Matrix) linalg.Matrix {
	picked := lists.Sample(runs.Rows, componentRuns)
	// A rare run may be the only one that differs, so the first that does is added.
	for i := range runs.Rows {
		if slices.ContainsFunc(g.columns, func(j int) bool { return runs.At(i, j) != runs.At(0, j) }) {
			picked = append(picked, i)
			break
		}
	}
	x := linalg.New(len(picked), len(g.columns))
	origin := make([]float64, len(g.columns))
	for k, j := range g.columns {
		origin[k] = f.warps[j].at(runs.At(0, j))
	}
	parallel.Each(len(picked), 1+16_384/len(g.columns), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row, run := x.Row(i), runs.Row(picked[i])
			for k, j := range g.columns {
				row[k] = g.scales[k] * (f.warps[j].at(run[j]) - origin[k])
			}
		}
	})
	centre(x)
	if largest := simd.GreatestAbs(x.Data); largest > 0 {
		floats.Scale(1/largest, x.Data)
	}
	return x
}

// centre subtracts the mean row from every row.
func centre(x linalg.Matrix) {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		floats.AddScaled(mean, 1/float64(x.Rows), x.Row(i))
	}
	for i := range x.Rows {
		floats.Sub(x.Row(i), mean)
	}
}

// principal returns the leading right singular vectors of x and their squared
// singular values.
func principal(ctx context.Context, x linalg.Matrix, count int) (directions [][]float64, squares []float64, err error) {
	const spare, iterations = 4, 6
	block := min(count+spare, x.Cols)
	values, vectors, err := linalg.Leading(ctx, x, block, iterations)
	if err != nil {
		return nil, nil, err
	}
	for i := block - 1; i >= block-count; i-- {
		direction := slices.Clone(vectors.Row(i))
		if floats.Sum(direction) < 0 { // so that a higher curve has a higher score
			floats.Scale(-1, direction)
		}
		directions, squares = append(directions, direction), append(squares, values[i])
	}
	return directions, squares, nil
}
