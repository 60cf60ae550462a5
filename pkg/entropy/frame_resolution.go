package entropy

import (
	"cmp"
	"math"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// DefaultResolution is the share of an output's range below which differences
// do not count, unless the output says otherwise. It is about what a plot shows.
const DefaultResolution = 1.0 / 256

// setResolutions finds that of each axis.
func (f *Frame) setResolutions() {
	for i := range f.Axes {
		a := &f.Axes[i]
		for k, j := range a.Columns {
			a.Resolution = math.Hypot(a.Resolution, a.Weights[k]*f.warps[j].resolution/a.Span)
		}
		a.Resolution = max(cmp.Or(a.Resolution, DefaultResolution), a.cell)
	}
}

// blur moves each point to a random place within the resolution of every axis.
// That depends on the seed and the row's number alone.
func (f *Frame) blur(points rows.Matrix, seed int64) {
	parallel.Each(points.Rows, 4096, func(_, lo, hi int) {
		stream := random.New(seed, "spread", lo)
		for i := lo; i < hi; i++ {
			for j := range f.Axes {
				points.Row(i)[j] += f.Axes[j].Resolution * (stream.Float64() - 0.5)
			}
		}
	})
}

// floorToResolution raises the terms of points that crowd a cell of the axes'
// resolutions, to about what they would have if they filled it. It stands in for
// blur on a surface, which blur would thicken.
func (f *Frame) floorToResolution(terms []float64, points rows.Matrix) {
	const crowd, slack = 8, 2 // a slanted surface may cross only part of a cell
	cells, counts, logSide := make([]uint64, points.Rows), map[uint64]int{}, 0.0
	for j, a := range f.Axes {
		logSide += math.Log(a.Resolution) / float64(len(f.Axes))
		for i := range cells {
			cells[i] = cells[i]*0x9e3779b97f4a7c15 + uint64(int64(math.Round(points.At(i, j)/a.Resolution)))
		}
	}
	for _, cell := range cells {
		counts[cell]++
	}
	for i, cell := range cells {
		if count := counts[cell]; count >= crowd {
			terms[i] = max(terms[i], float64(f.Dim)*logSide+math.Log(float64(len(cells))/float64(slack*count)))
		}
	}
}
