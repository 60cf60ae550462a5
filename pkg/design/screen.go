package design

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// neighbourCount returns how many of a design's sites to screen by. More give a
// closer bound, and more are needed in more dimensions.
func neighbourCount(sites, dim int) int {
	return min(sites/3, int(2.5*math.Sqrt(float64(sites*dim))))
}

// group is some candidates of one cell, and the part of a design that is near them.
type group struct {
	// positions are among the candidates, and near among the design's sites.
	positions, near []int
	local           basis
}

// screen calls visit with groups of the candidates whose bounds are above a level,
// of which there are about so many. It leaves out those for which that would not
// pay, and all if the covariance has no points to be near.
//
// No variance rises when a site is added. So a variance given the near sites alone
// bounds that given them all, and closely, for a small part of the work.
func (s *selection) screen(ctx context.Context, b *basis, bounds []float64, level float64, count int, visit func(*group)) error {
	// A cell needs some candidates for each neighbour to repay its factorisation.
	const fewestSites, smallestCell, perNeighbour = 48, 256, 2
	sites, ok := s.covariance.(*Sites)
	if !ok || len(b.sites) < fewestSites {
		return nil
	}
	n := neighbourCount(len(b.sites), sites.coordinates.Cols)
	if s.cells == nil {
		cells, err := newCells(ctx, sites, s.candidates)
		if err != nil {
			return err
		}
		s.cells = cells
	}
	points, whole, groups := gp.Gather(sites.coordinates, b.sites), lowerTriangle(sites, b.sites), make([]group, parallel.Workers())
	depth := min(bits.Len(uint(min(count, len(bounds))/max(smallestCell, perNeighbour*n)/2)), cellDepth)
	return parallel.For(ctx, 1<<depth, 1, func(worker, i, _ int) {
		g := &groups[worker]
		if g.collect(s.cells.cell(i, depth), bounds, level); len(g.positions) <= n/4 {
			return
		}
		g.near = s.cells.nearest(points, s.candidates, g.positions, n)
		// After an error the old bounds still hold, and For reports the context's.
		if g.local.setPart(ctx, b, whole, g.near) == nil {
			visit(g)
		}
	})
}

// collect takes the positions in a cell whose bounds are above a level.
func (g *group) collect(cell []int32, bounds []float64, level float64) {
	positions, count := slices.Grow(g.positions[:0], len(cell))[:len(cell)], 0
	for _, j := range cell {
		positions[count] = int(j)
		if bounds[j] > level {
			count++
		}
	}
	g.positions = positions[:count]
}

// setPart makes b the basis of the sites at some ascending positions of another,
// whose covariance matrix is whole.
func (b *basis) setPart(ctx context.Context, other *basis, whole linalg.Matrix, positions []int) error {
	w := other.covariance.Width()
	b.covariance, b.sites = other.covariance, lists.Pick(other.sites, positions)
	observations := make([]int, 0, w*len(positions))
	for _, i := range positions {
		for a := range w {
			observations = append(observations, i*w+a)
		}
	}
	b.lower.Resize(len(observations), len(observations))
	for r, row := range observations {
		from, to := whole.Row(row), b.lower.Row(r)[:r+1]
		for c, column := range observations[:len(to)] {
			to[c] = from[column]
		}
	}
	return linalg.Cholesky(ctx, b.lower)
}
