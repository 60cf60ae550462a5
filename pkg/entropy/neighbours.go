package entropy

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Neighbours lists the K nearest points to each query, nearest first.
type Neighbours struct {
	K         int
	Indices   []int32   // query i's are at [i·K, (i+1)·K), as rows of the indexed points
	Distances []float64 // Euclidean, laid out the same way
}

// Of returns query i's neighbours and their distances.
func (n Neighbours) Of(i int) ([]int32, []float64) {
	return n.Indices[i*n.K:][:n.K], n.Distances[i*n.K:][:n.K]
}

// Radii returns the distance from each point to the k-th nearest of the others.
// It is quicker and smaller than [Index.Neighbours].
func (x *Index) Radii(ctx context.Context, k int) ([]float64, error) {
	if err := checkCount(k, x.Len()-1); err != nil {
		return nil, err
	}
	radii := make([]float64, x.Len())
	err := x.search(ctx, x, k+1, false, func(p *packet, lane, row int) { radii[row] = p.squares[k*lanes+lane] })
	x.unscale(radii)
	return radii, err
}

// Neighbours returns, for each point, the k nearest of the others.
func (x *Index) Neighbours(ctx context.Context, k int) (Neighbours, error) {
	if err := checkCount(k, x.Len()-1); err != nil {
		return Neighbours{}, err
	}
	return x.collect(ctx, x, k)
}

// Query returns the k nearest points to each of the queries.
func (x *Index) Query(ctx context.Context, queries rows.Matrix, k int) (Neighbours, error) {
	if err := checkCount(k, x.Len()); err != nil {
		return Neighbours{}, err
	}
	if queries.Rows > 0 && queries.Cols != x.dim {
		return Neighbours{}, fmt.Errorf("the queries have %d coordinates and the points %d", queries.Cols, x.dim)
	}
	// A tree of their own gathers the queries into packets.
	packets, err := newIndex(ctx, queries, x.scale)
	if err != nil {
		return Neighbours{}, err
	}
	if simd.GreatestAbs(queries.Data)*x.scale > 0x1p500 {
		return Neighbours{}, errors.New("a query is too far from the points to tell their distances apart")
	}
	return x.collect(ctx, packets, k)
}

func checkCount(k, available int) error {
	if k < 1 || k > available {
		return fmt.Errorf("cannot find %d neighbours among %d points", k, max(available, 0))
	}
	return nil
}

// collect lists the neighbours of each query. A point is not its own.
func (x *Index) collect(ctx context.Context, queries *Index, k int) (Neighbours, error) {
	found := Neighbours{k, make([]int32, queries.Len()*k), make([]float64, queries.Len()*k)}
	slots, own := k, queries == x
	if own {
		slots++
	}
	err := x.search(ctx, queries, slots, true, func(p *packet, lane, row int) {
		indices, distances := found.Of(row)
		slot := lane
		for i := range indices {
			if own && int(x.order[p.positions[slot]]) == row {
				slot += lanes
			}
			indices[i], distances[i] = x.order[p.positions[slot]], p.squares[slot]
			slot += lanes
		}
	})
	x.unscale(found.Distances)
	return found, err
}

// unscale turns the search's squared distances into distances in the points' units.
func (x *Index) unscale(squares []float64) {
	simd.Sqrt(squares, squares)
	simd.Scale(squares, 1/x.scale, squares)
}

// search finds the given number of nearest points to every query, and passes
// each query's packet, lane and row to report, from several goroutines.
func (x *Index) search(ctx context.Context, queries *Index, slots int, track bool, report func(p *packet, lane, row int)) error {
	packets := make([]*packet, parallel.Workers())
	// In many dimensions a packet may have to look at every point.
	grain := min(64, (1<<26)/(len(x.blocks)+1))
	return parallel.For(ctx, queries.blockCount(), grain, func(worker, lo, hi int) {
		if packets[worker] == nil {
			packets[worker] = newPacket(x.dim, slots, track)
		}
		p := packets[worker]
		for b := lo; b < hi; b++ {
			p.load(queries.block(b), queries.width(b))
			x.visit(p, 1)
			for lane := range queries.width(b) {
				report(p, lane, int(queries.order[b*lanes+lane]))
			}
		}
	})
}

// visit offers p the points under a node, unless none can be nearer than what it has.
func (x *Index) visit(p *packet, node int) {
	for {
		reached := reaches(p, x.box(node))
		if reached == 0 {
			return
		}
		if node >= x.leaves {
			lo, hi := x.span(node)
			p.scan(x.blocks[lo*lanes*x.dim:hi*lanes*x.dim], lo*lanes, reached)
			return
		}
		near := 2 * node
		if s := x.splits[node]; p.queries[s.axis*lanes] >= s.at {
			near++
		}
		x.visit(p, near)
		node = near ^ 1
	}
}
