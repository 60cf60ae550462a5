package entropy

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// ErrNotFinite reports a point with a coordinate that is NaN or infinite.
var ErrNotFinite = errors.New("a point has a coordinate that is not finite")

// lanes is the number of points in a block, and of queries in a packet.
const lanes = 8

// largeLeaf is the number of blocks that a packet can sift at once.
const largeLeaf = 8

// Index finds nearest neighbours among a fixed set of points, of which it holds
// a copy. It is safe for concurrent use.
//
// The tree is implicit: node 1 is the root, and node i has the children 2i and
// 2i+1, which halve its room for blocks. The room is a power of two, and is
// filled from the left, so that every leaf in use is the same size.
type Index struct {
	dim    int
	scale  float64   // a power of two, on every coordinate below
	order  []int32   // the row of the point at each position
	blocks []float64 // coordinate c of position p is at (p/lanes·dim + c)·lanes + p%lanes
	room   int       // for blocks, under the root
	leaves int       // the number of leaves, and so the first leaf's node
	splits []split   // of each node that is not a leaf
	boxes  []float64 // of each node: dim lower bounds, then dim upper bounds
}

// split is the plane between a node's children.
type split struct {
	axis int
	at   float64
}

// NewIndex indexes the points, in O(n log n) time. It takes a little more
// memory than they do.
func NewIndex(ctx context.Context, points rows.Matrix) (*Index, error) {
	// Bringing the largest coordinate near 2³⁰⁰ is exact, and keeps squared
	// distances from overflow and underflow whatever the units.
	_, exponent := math.Frexp(simd.GreatestAbs(points.Data))
	return newIndex(ctx, points, math.Ldexp(1, min(300-exponent, 700)))
}

func newIndex(ctx context.Context, points rows.Matrix, scale float64) (*Index, error) {
	if points.Cols == 0 && points.Rows > 0 {
		return nil, errors.New("the points have no coordinates")
	}
	if slices.ContainsFunc(points.Data, func(x float64) bool { return x-x != 0 }) {
		return nil, ErrNotFinite
	}
	x := &Index{dim: points.Cols, scale: scale, order: make([]int32, points.Rows)}
	x.room = max(1<<bits.Len(uint(max(x.blockCount()-1, 0))), leafBlocks(x.dim))
	x.leaves = x.room / leafBlocks(x.dim)
	x.splits = make([]split, x.leaves)
	if err := x.arrange(ctx, points); err != nil {
		return nil, err
	}
	return x, x.fill(ctx, points)
}

// leafBlocks returns the number of blocks in a leaf. Boxes rule out less as
// dimensions are added, so it then pays to test fewer of them.
func leafBlocks(dim int) int {
	if dim <= 3 {
		return 2
	}
	return largeLeaf
}

// Len returns the number of points.
func (x *Index) Len() int { return len(x.order) }

func (x *Index) blockCount() int { return (x.Len() + lanes - 1) / lanes }

func (x *Index) block(b int) []float64 { return x.blocks[b*x.dim*lanes:][:x.dim*lanes] }

// width returns how many points block b holds. Only the last may be short.
func (x *Index) width(b int) int { return min(lanes, x.Len()-b*lanes) }

func (x *Index) box(node int) []float64 { return x.boxes[2*node*x.dim:][:2*x.dim] }

// span returns the range of blocks for which a node has room.
func (x *Index) span(node int) (lo, hi int) {
	size := x.room >> (bits.Len(uint(node)) - 1)
	lo = node*size - x.room
	return lo, lo + size
}

// arrange puts the points in the tree's order. It goes on splitting inside the
// leaves, so that each block makes a tight packet.
func (x *Index) arrange(ctx context.Context, points rows.Matrix) error {
	entries := make([]choose.Entry, x.Len())
	for i := range entries {
		entries[i].Row = int32(i)
	}
	x.divideAll(ctx, 1, entries, points)
	for p, e := range entries {
		x.order[p] = e.Row
	}
	return ctx.Err()
}

// divideAll divides a node and all below it.
func (x *Index) divideAll(ctx context.Context, node int, entries []choose.Entry, points rows.Matrix) {
	const worthACore = 128 // blocks
	lo, hi := x.span(node)
	if hi = min(hi, x.blockCount()); hi-lo < 2 {
		return
	}
	x.divide(node, entries, points)
	if hi-lo < worthACore {
		x.divideAll(ctx, 2*node, entries, points)
		x.divideAll(ctx, 2*node+1, entries, points)
		return
	}
	_ = parallel.For(ctx, 2, 1, func(_, child, _ int) { x.divideAll(ctx, 2*node+child, entries, points) }) // arrange returns that error
}

// divide shares a node's entries between its children, across the
// axis along which they spread most.
func (x *Index) divide(node int, entries []choose.Entry, points rows.Matrix) {
	lo, hi := x.span(node)
	middle := (lo + hi) / 2
	if middle >= x.blockCount() {
		return
	}
	own := entries[lo*lanes : min(hi*lanes, len(entries))]
	axis := widestAxis(own, points)
	for i := range own {
		own[i].Key = points.At(int(own[i].Row), axis)
	}
	choose.Quickselect(own, (middle-lo)*lanes)
	if node < x.leaves {
		x.splits[node] = split{axis, entries[middle*lanes].Key * x.scale}
	}
}

// widestAxis returns the axis along which the points spread most. It judges by
// a sample, unless that shows no spread at all.
func widestAxis(entries []choose.Entry, points rows.Matrix) (axis int) {
	const sample = 32
	if points.Cols == 1 {
		return 0
	}
	for step := max(1, len(entries)/sample); ; step = 1 {
		widest := 0.0
		for c := range points.Cols {
			if s := spread(entries, step, points.Data[c:], points.Cols); s > widest {
				axis, widest = c, s
			}
		}
		if widest > 0 || step == 1 {
			return axis
		}
	}
}

// spread returns the total distance, along one column, between each step-th
// entry and its opposite number in the second half.
func spread(entries []choose.Entry, step int, column []float64, stride int) (total float64) {
	half := len(entries) / 2
	for i := 0; i+half < len(entries); i += step {
		total += math.Abs(column[int(entries[i].Row)*stride] - column[int(entries[i+half].Row)*stride])
	}
	return total
}

// fill copies the points into their blocks, and draws the box round each node.
func (x *Index) fill(ctx context.Context, points rows.Matrix) error {
	size := leafBlocks(x.dim)
	x.blocks = make([]float64, (x.blockCount()+size-1)/size*size*lanes*x.dim)
	x.boxes = make([]float64, 2*x.leaves*2*x.dim)
	err := parallel.For(ctx, x.leaves, 256, func(_, lo, hi int) {
		for leaf := x.leaves + lo; leaf < x.leaves+hi; leaf++ {
			x.fillLeaf(leaf, points)
		}
	})
	for node := x.leaves - 1; node > 0; node-- {
		box, left, right := x.box(node), x.box(2*node), x.box(2*node+1)
		simd.Min(box[:x.dim], left, right)
		simd.Max(box[x.dim:], left[x.dim:], right[x.dim:])
	}
	return err
}

func (x *Index) fillLeaf(leaf int, points rows.Matrix) {
	lo, hi := x.span(leaf)
	box := x.box(leaf)
	for c := range x.dim {
		least, most := math.Inf(1), math.Inf(-1)
		for p := lo * lanes; p < hi*lanes && lo < x.blockCount(); p++ {
			v := math.Inf(1) // an empty place is never anything's neighbour
			if p < x.Len() {
				v = points.At(int(x.order[p]), c) * x.scale
				least, most = min(least, v), max(most, v)
			}
			x.blocks[(p/lanes*x.dim+c)*lanes+p%lanes] = v
		}
		box[c], box[x.dim+c] = least, most
	}
}
