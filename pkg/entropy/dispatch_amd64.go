package entropy

import "github.com/gamut-sim/gamut/pkg/internal/isa"

func (p *packet) reaches(box []float64) bool {
	switch isa.Best {
	case isa.AVX512:
		return reachesAVX512(&p.queries[0], &p.worst()[0], &box[0], len(box)/2) != 0
	case isa.AVX2:
		return reachesAVX2(&p.queries[0], &p.worst()[0], &box[0], len(box)/2) != 0
	}
	return p.reachesGo(box)
}

func (p *packet) scan(blocks []float64, first int) {
	switch isa.Best {
	case isa.AVX512:
		scanAVX512(p.queries, p.squares, p.positions, blocks, first)
	case isa.AVX2:
		scanAVX2(p.queries, p.squares, p.positions, blocks, first)
	default:
		p.scanGo(blocks, first)
	}
}
