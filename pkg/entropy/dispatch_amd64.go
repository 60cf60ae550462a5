package entropy

import (
	"math/bits"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

func (p *packet) reaches(box []float64) uint {
	switch isa.Best {
	case isa.AVX512:
		return reachesAVX512(&p.queries[0], &p.worst()[0], &box[0], len(box)/2)
	case isa.AVX2:
		return reachesAVX2(&p.queries[0], &p.worst()[0], &box[0], len(box)/2)
	}
	return p.reachesGo(box)
}

func (p *packet) scan(blocks []float64, first int, reached uint) {
	size := len(p.queries)
	switch {
	case isa.Best == isa.Go:
		p.scanGo(blocks, first, reached)
	case len(blocks) != largeLeaf*size || bits.OnesCount(reached) > 6:
		p.scanAll(blocks, first)
	default:
		// In many dimensions most of a packet's queries miss any one leaf. It
		// is cheaper for the rest to look singly for the blocks that matter.
		for hits := p.sift(blocks, reached); hits != 0; hits &= hits - 1 {
			b := bits.TrailingZeros(hits)
			p.scanAll(blocks[b*size:][:size], first+b*lanes)
		}
	}
}

// scanAll is scanGo for every query, in vectors.
func (p *packet) scanAll(blocks []float64, first int) {
	if isa.Best == isa.AVX512 {
		scanAVX512(p.queries, p.squares, p.positions, blocks, first)
	} else {
		scanAVX2(p.queries, p.squares, p.positions, blocks, first)
	}
}

// sift returns a bit for each block of a large leaf that holds a point nearer
// to one of the given queries than its worst neighbour.
func (p *packet) sift(blocks []float64, reached uint) uint {
	if isa.Best == isa.AVX512 {
		return siftAVX512(&p.queries[0], &p.worst()[0], &blocks[0], len(p.queries), reached)
	}
	return siftAVX2(&p.queries[0], &p.worst()[0], &blocks[0], len(p.queries), reached)
}
