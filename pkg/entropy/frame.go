package entropy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Output describes one output of a model, which takes up Width columns.
type Output struct {
	Name string
	// Width is 1 for a number, and more for a series.
	Width int
	// Labels, if set, make it the index of one of them.
	Labels []string
	// Log measures the output by its logarithm.
	Log bool
	// Min and Max, where set, end the range of interest. All that lies beyond
	// one is compressed into a small share of the axis.
	Min, Max *float64
	// Below and Above, where set, begin a heavy tail. All that lies beyond one
	// is compressed to the length of the ordinary range. See [HeavyTails].
	Below, Above *float64
	// Resolution is the difference below which values count as the same. With
	// Log, it is the value below which they all do. Zero means [DefaultResolution].
	Resolution float64
}

// Frame maps raw outputs to points among which distances mean something. It
//
//   - takes logarithms and compresses tails, as each [Output] says, and outliers;
//   - reduces a series, or very many numbers, to a few principal components;
//   - sets aside what is constant, and what the other outputs determine;
//   - brings each axis that is left to the range 0 to 1;
//   - dequantises tied values, so that no distance is zero;
//   - finds the dimension of the surface that the points lie on.
//
// Single numbers are dropped and never rotated, so that entropy can be given in
// the user's units. Scaling an output changes no mapped point.
type Frame struct {
	// Outputs are those given, with a tail added wherever there are outliers.
	Outputs []Output
	// Axes are the coordinates of a mapped point. There are none if nothing varies.
	Axes []Axis
	// Dim is the dimension of the surface, at most len(Axes).
	Dim int
	// Constant and Determined name the outputs that were set aside.
	Constant, Determined []string
	Reductions           []Reduction

	warps []*warp // by column
}

// Axis is one coordinate of a [Frame]: a weighted sum of columns.
type Axis struct {
	Name    string
	Columns []int
	Weights []float64
	// Origin and Span take the sum to the range 0 to 1.
	Origin, Span float64
	ties
	// Resolution is the share of the span below which differences do not count.
	Resolution float64
	// bounds are those of the support, in the frame's coordinates.
	bounds [2]float64
}

// NewFrame fits a frame to runs, a row each, all finite.
func NewFrame(ctx context.Context, outputs []Output, runs rows.Matrix) (*Frame, error) {
	f := &Frame{Outputs: slices.Clone(outputs)}
	var numbers []Axis
	var series []group
	firsts := f.fitWarps(runs)
	for i, output := range outputs {
		columns := make([]int, output.Width)
		for j := range columns {
			columns[j] = firsts[i] + j
		}
		switch {
		case !slices.ContainsFunc(columns, func(j int) bool { return varies(runs, j) }):
			f.Constant = append(f.Constant, output.Name)
		case output.Width == 1:
			numbers = append(numbers, Axis{Name: output.Name, Columns: columns, Weights: []float64{1}})
		default:
			series = append(series, group{output.Name, columns, slices.Repeat([]float64{1}, len(columns))})
		}
	}
	if len(numbers) > maxAxes {
		series, numbers = append(series, f.pool(numbers, runs)), nil
	}
	f.keepIndependent(numbers, runs)
	for _, g := range series {
		if err := f.reduce(ctx, g, runs, min(maxComponents, max(1, maxAxes/len(series)))); err != nil {
			return nil, err
		}
	}
	f.setResolutions()
	return f, f.findDimension(ctx, runs)
}

// fitWarps gives each column its output's warp, and returns each output's first column.
func (f *Frame) fitWarps(runs rows.Matrix) (firsts []int) {
	firsts = make([]int, len(f.Outputs)+1)
	for i, output := range f.Outputs {
		firsts[i+1] = firsts[i] + output.Width
	}
	f.warps = make([]*warp, firsts[len(f.Outputs)])
	parallel.Each(len(f.Outputs), 1, func(_, i, _ int) {
		w := newWarp(&f.Outputs[i], runs, firsts[i])
		for j := firsts[i]; j < firsts[i+1]; j++ {
			f.warps[j] = w
		}
	})
	return firsts
}

// maxAxes is as many dimensions as nearest neighbours can tell anything in.
const maxAxes = 8

// varies reports whether a column moves by more than rounding.
func varies(runs rows.Matrix, column int) bool {
	for i := range runs.Rows {
		if first := runs.At(0, column); math.Abs(runs.At(i, column)-first) > 1e-12*math.Abs(first) {
			return true
		}
	}
	return false
}

// sum returns a run's place on an axis before scaling. scratch is as long as the run.
func (f *Frame) sum(a *Axis, run, scratch []float64) (sum float64) {
	first, n := a.Columns[0], len(a.Columns)
	if w := f.warps[first]; n > 1 && w == f.warps[a.Columns[n-1]] { // a series, whose columns lie together
		return simd.Dot(a.Weights, w.all(run[first:][:n], scratch))
	}
	for i, j := range a.Columns {
		sum += a.Weights[i] * f.warps[j].at(run[j])
	}
	return sum
}

func (f *Frame) sums(a *Axis, runs rows.Matrix) []float64 {
	sums := make([]float64, runs.Rows)
	parallel.Each(runs.Rows, 1+16_384/len(a.Columns), func(_, lo, hi int) {
		scratch := make([]float64, runs.Cols)
		for i := lo; i < hi; i++ {
			sums[i] = f.sum(a, runs.Row(i), scratch)
		}
	})
	return sums
}

// determinedWithin is how closely, as a share of the size of a run, other outputs
// must give one for it to be dropped. It allows for programs that print six digits.
const determinedWithin = 1e-4

// keepIndependent adds those of the axes that are no linear function of the
// ones before them, by Gram-Schmidt over the runs. Each run is divided by its
// size, so that a relation among huge runs alone does not count.
func (f *Frame) keepIndependent(axes []Axis, runs rows.Matrix) {
	all, sizes := make([][]float64, len(axes)), make([]float64, runs.Rows)
	parallel.Each(len(axes), 1, func(_, j, _ int) {
		a := &axes[j]
		all[j] = f.sums(a, runs)
		a.Origin = floats.Min(all[j])
		a.Span = floats.Max(all[j]) - a.Origin
	})
	for j, a := range axes {
		for i := 0; i < len(sizes) && a.Span > 0; i++ {
			sizes[i] = max(sizes[i], min(math.Abs(all[j][i])/a.Span, 1))
		}
	}
	weights := make([]float64, runs.Rows)
	for i, size := range sizes {
		weights[i] = 1 / max(cmp.Or(size, 1), 1e-150) // which cannot overflow
	}
	var kept [][]float64
	basis := [][]float64{normalise(slices.Clone(weights))} // of the constant term
	for j, a := range axes {
		if a.Span == 0 {
			f.Constant = append(f.Constant, a.Name)
			continue
		}
		residual := floats.MulTo(make([]float64, runs.Rows), all[j], weights)
		floats.Scale(1/a.Span, residual)
		orthogonalise(residual, basis)
		// With as few runs as axes, every output would look determined.
		if runs.Rows > len(basis)+1 && simd.GreatestAbs(residual) < determinedWithin {
			f.Determined = append(f.Determined, a.Name)
			continue
		}
		basis = append(basis, normalise(residual))
		f.Axes, kept = append(f.Axes, a), append(kept, all[j])
	}
	parallel.Each(len(kept), 1, func(_, i, _ int) { f.Axes[i].findSupport(kept[i]) })
}

// Place maps runs to the frame's coordinates, leaving ties as they are.
func (f *Frame) Place(runs rows.Matrix) rows.Matrix { return f.place(runs, nil) }

// Dequantise maps runs to the frame's coordinates, with each tied value at a
// random place in its cell. That depends on the seed and the row's number alone.
func (f *Frame) Dequantise(runs rows.Matrix, seed int64) rows.Matrix { return f.place(runs, &seed) }

func (f *Frame) place(runs rows.Matrix, seed *int64) rows.Matrix {
	points := rows.New(runs.Rows, len(f.Axes))
	parallel.Each(runs.Rows, 4096, func(_, lo, hi int) {
		scratch := make([]float64, runs.Cols)
		var stream random.Stream
		if seed != nil {
			stream = random.New(*seed, "spread", lo)
		}
		for i := lo; i < hi; i++ {
			point := points.Row(i)
			for j := range f.Axes {
				a := &f.Axes[j]
				sum := f.sum(a, runs.Row(i), scratch)
				point[j] = (sum - a.Origin) / a.Span
				if seed != nil {
					point[j] += a.cellAt(sum) * (stream.Float64() - 0.5)
				}
			}
		}
	})
	return points
}

// Pullback applies the chain rule: given a gradient with respect to a run's mapped
// point, it sets dst to the gradient with respect to the run's outputs.
func (f *Frame) Pullback(dst, run, gradient []float64) {
	clear(dst)
	for i := range f.Axes {
		a := &f.Axes[i]
		for k, j := range a.Columns {
			dst[j] += gradient[i] / a.Span * a.Weights[k] * f.warps[j].slope(run[j])
		}
	}
}

// logVolume is what takes an entropy of mapped points back to the user's units.
// On a curved surface it uses the geometric mean of the spans.
func (f *Frame) logVolume() (sum float64) {
	for _, a := range f.Axes {
		sum += math.Log(a.Span)
	}
	return sum * float64(f.Dim) / float64(len(f.Axes))
}

// orthogonalise removes from v its parts along an orthonormal basis.
func orthogonalise(v []float64, basis [][]float64) {
	for _, b := range basis {
		floats.AddScaled(v, -floats.Dot(v, b), b)
	}
}

// normalise scales v to unit length, unless it is zero.
func normalise(v []float64) []float64 {
	if norm := floats.Norm(v, 2); norm > 0 {
		floats.Scale(1/norm, v)
	}
	return v
}
