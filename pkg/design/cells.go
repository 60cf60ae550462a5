package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// cellDepth is the number of times that the candidates are halved.
const cellDepth = 10

// cells groups candidates that are close as the kernel sees them, by a k-d tree.
// The tree is implicit: node 1 is the root, and node i has the children 2i and 2i+1.
type cells struct {
	*Sites
	// weights turn the squared differences of coordinates into a distance.
	weights []float64
	splits  [1 << cellDepth]split
	// order lists the candidates' positions leaf by leaf, and starts says where
	// each leaf begins in it, and the last ends.
	order  []int32
	starts [1<<cellDepth + 1]int
}

// split is the plane between a node's children.
type split struct {
	axis int
	at   float64
}

// newCells grows the tree on a sample of the candidates, and passes all down it.
func newCells(ctx context.Context, sites *Sites, candidates []int) (*cells, error) {
	const sampled, grain = 4 << cellDepth, 2048
	c := &cells{Sites: sites, weights: slices.Repeat([]float64{1}, sites.coordinates.Cols), order: make([]int32, len(candidates))}
	if spec := sites.Kernel.Spec(); len(spec.Theta) > 0 {
		for axis, rate := range spec.Rates(sites.Scaling.Widths()) {
			c.weights[axis] = min(rate*rate, math.MaxFloat32) // a small power can make it infinite
		}
	}
	var sample []choose.Entry
	for _, j := range lists.Sample(len(candidates), min(sampled, len(candidates)/16)) {
		sample = append(sample, choose.Entry{Row: int32(candidates[j])})
	}
	c.divide(1, sample)
	leaves := make([]uint16, len(candidates))
	err := parallel.For(ctx, len(candidates), grain, func(_, lo, hi int) { c.descend(leaves[lo:hi], candidates[lo:hi]) })
	for _, leaf := range leaves {
		c.starts[leaf]++
	}
	for leaf := range 1 << cellDepth {
		c.starts[leaf+1] += c.starts[leaf]
	}
	for j, leaf := range slices.Backward(leaves) {
		c.starts[leaf]--
		c.order[c.starts[leaf]] = int32(j)
	}
	return c, err
}

// divide splits a node's sample at its median, along the axis of greatest spread.
func (c *cells) divide(node int, sample []choose.Entry) {
	const pairs = 32
	half := len(sample) / 2
	if node >= len(c.splits) || half == 0 {
		return
	}
	axis, widest := 0, 0.0
	for a, weight := range c.weights {
		spread := 0.0
		for i := range min(half, pairs) {
			gap := c.coordinates.At(int(sample[i*half/min(half, pairs)].Row), a) - c.coordinates.At(int(sample[len(sample)-1-i].Row), a)
			spread += float64(weight * gap * gap)
		}
		if spread > widest {
			axis, widest = a, spread
		}
	}
	for i := range sample {
		sample[i].Key = c.coordinates.At(int(sample[i].Row), axis)
	}
	choose.Quickselect(sample, half)
	c.splits[node] = split{axis, sample[half].Key}
	c.divide(2*node, sample[:half])
	c.divide(2*node+1, sample[half:])
}

// descend finds the leaves of some sites. They go a level at a time, so that no
// step waits for the one before.
func (c *cells) descend(leaves []uint16, sites []int) {
	data, dim := c.coordinates.Data, c.coordinates.Cols
	for level := range cellDepth {
		splits := c.splits[1<<level:]
		for j, site := range sites {
			s, side := splits[leaves[j]], uint16(0)
			if data[site*dim+s.axis] >= s.at {
				side = 1
			}
			leaves[j] = 2*leaves[j] + side
		}
	}
}

// cell returns the positions of the candidates in cell i of 2^depth.
func (c *cells) cell(i, depth int) []int32 {
	return c.order[c.starts[i<<(cellDepth-depth)]:c.starts[(i+1)<<(cellDepth-depth)]]
}

// nearest returns the positions, in ascending order, of about n of some points,
// those nearest to the centre of the candidates at some positions.
func (c *cells) nearest(points gp.Points, candidates, positions []int, n int) []int {
	const averaged = 24
	centre, count := make([]float64, points.Dim()), min(len(positions), averaged)
	for i := range count {
		for axis, x := range c.coordinates.Row(candidates[positions[i*len(positions)/count]]) {
			centre[axis] += x / float64(count)
		}
	}
	squares := make([]float64, points.Len())
	linalg.SquaredDistances(squares, points.Columns(), centre, c.weights)
	simd.Scale(squares, -1, squares)
	return above(make([]int, 0, n+1), squares, choose.Ranked(squares, len(squares)-n), 1+n/4)
}
