package emulator

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Effect is how one input moves one output, averaged over the other inputs.
type Effect struct {
	Output string
	// Parameter is the input's position in a point.
	Parameter int
	// Values holds the input's values, and Prediction the average at each.
	Values []float64
	Prediction
}

const (
	// Background is how many points [Emulator.Explain] wants.
	Background = 2048
	// An effect is averaged over effectBackground of them, at effectValues values.
	effectBackground = 32
	effectValues     = 17
)

// Box returns [Background] points spread over the parameters' ranges, in which
// the two halves are independent of each other.
func (in *Inputs) Box() rows.Matrix {
	dim := in.space.Dim()
	pairs, unit := space.Sobol(Background/2, 2*dim), rows.Matrix{}
	simd.AddConst(pairs.Data, 1.0/Background, pairs.Data) // to the middle of each cell
	for half := range 2 {
		for i := range pairs.Rows {
			unit.Append(pairs.Row(i)[half*dim : (half+1)*dim])
		}
	}
	return in.space.Points(unit)
}

// Among returns [Background] points drawn from some given ones.
func Among(points rows.Matrix) rows.Matrix {
	drawn, stream := make([]int, Background), random.New(0, "background")
	for i := range drawn {
		drawn[i] = stream.IntN(points.Rows)
	}
	return points.Pick(drawn)
}

// Explain returns the effect of each input on each output, and adds the inputs'
// Sobol indices to the outputs' summaries. The inputs vary as they do among the
// background points.
func (e *Emulator) Explain(ctx context.Context, background rows.Matrix, summaries []Summary) ([]Effect, error) {
	axes, half := e.Scaling.Axes, background.Rows/2
	first, second := background.Slice(0, half), background.Slice(half, 2*half)
	ends := e.Scaling.Coordinates(background)
	var effects []Effect
	err := e.each(ctx, func(p *Process, post *posterior) error {
		summary, means := &summaries[len(effects)/len(axes)], post.means(p.Warp(ends))
		effects = append(effects, make([]Effect, len(axes))...)
		own := effects[len(effects)-len(axes):]
		return parallel.For(ctx, len(axes), 1, func(_, axis, _ int) {
			column := axes[axis].Column
			mixed := post.means(p.Warp(e.Scaling.Coordinates(withColumn(first, column, second.Column(column)))))
			main, total := sobolIndices(means[:half], means[half:2*half], mixed)
			summary.Inputs[axis].MainEffect, summary.Inputs[axis].Importance = &main, &total
			own[axis] = e.effect(ctx, p, post, column, first.Slice(0, min(half, effectBackground)))
		})
	})
	return effects, err
}

// withColumn returns a copy of points with one column replaced by values, which
// repeat if they are too few.
func withColumn(points rows.Matrix, column int, values []float64) rows.Matrix {
	points = points.Clone()
	for i := range points.Rows {
		points.Row(i)[column] = values[i%len(values)]
	}
	return points
}

// sobolIndices estimates an input's indices from the outputs at two independent
// sets of points, and at the first set with that input taken from the second
// (Saltelli and others, 2010).
func sobolIndices(first, second, mixed []float64) (main, total float64) {
	mean, variance := stat.MeanVariance(slices.Concat(first, second), nil)
	if !(variance > 0) {
		return 0, 0
	}
	for i := range first {
		change := mixed[i] - first[i]
		main, total = main+(second[i]-mean)*change, total+change*change/2
	}
	scale := variance * float64(len(first))
	total = min(total/scale, 1)
	return min(max(main/scale, 0), total), total
}

// effect returns the posterior of the output's average over a background, at
// each of some values of one parameter.
func (e *Emulator) effect(ctx context.Context, p *Process, post *posterior, parameter int, background rows.Matrix) Effect {
	values := e.sweep(parameter)
	means, variances := make([]float64, len(values)), make([]float64, len(values))
	cross, row := linalg.New(len(values), len(post.y)), make([]float64, max(len(post.y), background.Rows))
	share := 1 / float64(background.Rows)
	for i := 0; i < len(values) && ctx.Err() == nil; i++ {
		warped := p.Warp(e.Scaling.Coordinates(withColumn(background, parameter, values[i:i+1])))
		points := gp.ByColumn(warped)
		for j := range warped.Rows {
			post.kernel.Cross(row, warped.Row(j), post.observations)
			simd.Axpy(cross.Row(i), share, row)
			post.kernel.Covariances(row[:warped.Rows], warped.Row(j), points)
			variances[i] += share * share * floats.Sum(row[:warped.Rows])
		}
		means[i] = simd.Dot(cross.Row(i), post.weights)
	}
	post.reduce(variances, cross)
	return Effect{p.Name, parameter, values, p.describe(means, variances)}
}

// sweep returns values across a parameter's range, or all its choices.
func (in *Inputs) sweep(parameter int) []float64 {
	count, levels := effectValues, in.space.Levels(parameter)
	all := levels > 0 && (levels <= count || in.Parameters[parameter].Choices != nil)
	if all {
		count = levels
	}
	var values []float64
	for i := range count {
		if all {
			values = append(values, in.space.Level(parameter, i))
		} else {
			values = append(values, in.space.Value(parameter, float64(i)/float64(count-1)))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
