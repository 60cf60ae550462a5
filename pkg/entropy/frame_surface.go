package entropy

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	// surfaceRuns is how many runs are enough to see a surface in, and
	// surfaceProbes at how many of them it is looked at.
	surfaceRuns   = 4000
	surfaceProbes = 100
	// flatBelow is the share of a neighbourhood's greatest variance below which
	// a direction counts as leaving the surface.
	flatBelow = 0.01
)

// findDimension sets Dim by local principal components: the neighbours of a
// point on a d-dimensional surface spread in only d directions. Runs often
// crowd a lower-dimensional edge. So points are probed in proportion to their
// distance from the others, and Dim is the most that a fifth of them reach.
func (f *Frame) findDimension(ctx context.Context, runs rows.Matrix) error {
	m := len(f.Axes)
	f.Dim = m
	if m < 2 {
		return nil
	}
	scratch := make([]float64, runs.Cols)
	// A point mass is spread in all directions, which says nothing of the surface.
	untied := slices.DeleteFunc(lists.Sample(runs.Rows, surfaceRuns), func(i int) bool {
		return !slices.ContainsFunc(f.Axes, func(a Axis) bool { return !a.isAtom(f.sum(&a, runs.Row(i), scratch)) })
	})
	k := min(6+3*m, 40)
	if len(untied) < 2*k {
		return nil
	}
	points := f.Dequantise(runs.Pick(untied), 0)
	index, err := NewIndex(ctx, points)
	if err != nil {
		return err
	}
	radii, err := index.Radii(ctx, 2)
	if err != nil {
		return err
	}
	var probes rows.Matrix
	floats.CumSum(radii, radii)
	for p := range surfaceProbes {
		at, _ := slices.BinarySearch(radii, radii[len(radii)-1]*(float64(p)+0.5)/surfaceProbes)
		probes.Append(points.Row(at))
	}
	found, err := index.Query(ctx, probes, k)
	if err != nil {
		return err
	}
	dims := make([]int, probes.Rows)
	offsets, scatter, variances := linalg.New(k, m), linalg.New(m, m), make([]float64, m)
	for p := range dims {
		neighbours, _ := found.Of(p)
		for i, neighbour := range neighbours {
			copy(offsets.Row(i), points.Row(int(neighbour)))
		}
		centre(offsets)
		linalg.Syrk(linalg.Trans, 1, offsets, 0, scatter)
		if err := linalg.Eigenvalues(ctx, variances, scatter); err != nil {
			return err
		}
		dims[p] = floats.Count(func(v float64) bool { return v >= flatBelow*variances[m-1] }, variances)
	}
	slices.Sort(dims)
	f.Dim = dims[len(dims)*4/5]
	return nil
}
