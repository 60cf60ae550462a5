package entropy

import (
	"math"
	"math/bits"
)

// packet is a block of queries with the nearest points found so far. All its
// slices hold one element for each lane in turn.
type packet struct {
	queries   []float64 // by axis
	squares   []float64 // squared distances, by rank
	positions []int64   // of those points in the index; empty if not wanted
	hits      []float64 // room for a block's squared distances and positions
}

func newPacket(dim, slots int, track bool) *packet {
	p := &packet{queries: make([]float64, dim*lanes), squares: make([]float64, slots*lanes), hits: make([]float64, 2*lanes*lanes)}
	if track {
		p.positions = make([]int64, slots*lanes)
	}
	return p
}

// load starts a search. Lanes beyond width repeat the first query.
func (p *packet) load(block []float64, width int) {
	copy(p.queries, block)
	for lane := width; lane < lanes; lane++ {
		for at := 0; at < len(block); at += lanes {
			p.queries[at+lane] = block[at]
		}
	}
	for i := range p.squares {
		p.squares[i] = math.Inf(1)
	}
}

// scan offers the queries that reached a leaf its points, whose positions start at first.
func (p *packet) scan(blocks []float64, first, reached int) {
	size := len(p.queries)
	if len(blocks) != largeLeaf*size || bits.OnesCount(uint(reached)) > 6 {
		offer(p, blocks, first, reached)
		return
	}
	// In many dimensions most of a packet's queries miss any one leaf. It
	// is cheaper for the rest to look singly for the blocks that matter.
	for hits := sift(p, blocks, reached); hits != 0; hits &= hits - 1 {
		b := bits.TrailingZeros(uint(hits))
		offer(p, blocks[b*size:][:size], first+b*lanes, reached)
	}
}
