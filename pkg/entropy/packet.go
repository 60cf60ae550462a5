package entropy

import "math"

// packet is a block of queries with the nearest points found so far. All its
// slices hold one element for each lane in turn.
type packet struct {
	queries   []float64 // by axis
	squares   []float64 // squared distances, by rank
	positions []int64   // of those points in the index; empty if not wanted
}

func newPacket(dim, slots int, track bool) *packet {
	p := &packet{queries: make([]float64, dim*lanes), squares: make([]float64, slots*lanes)}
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

// worst returns each query's squared distance to the last of its neighbours.
func (p *packet) worst() []float64 { return p.squares[len(p.squares)-lanes:] }

// reachesGo returns a bit for each query that is nearer to the box than to its
// worst neighbour. It rounds as scanGo does, so that a box of duplicates that merely
// ties is passed over, and many duplicates cost no more than a few.
func (p *packet) reachesGo(box []float64) (reached uint) {
	dim := len(box) / 2
	for lane, worst := range p.worst() {
		square := 0.0
		for c := range dim {
			q := p.queries[c*lanes+lane]
			gap := q - min(max(q, box[c]), box[dim+c])
			square = math.FMA(gap, gap, square)
		}
		if square < worst {
			reached |= 1 << lane
		}
	}
	return reached
}

// scanGo offers the queries that reached a leaf its points, whose positions start
// at first. A point that ties goes behind those found before it.
func (p *packet) scanGo(blocks []float64, first int, reached uint) {
	size := len(p.queries)
	for point := range len(blocks) / size * lanes {
		coordinates := blocks[point/lanes*size+point%lanes:]
		for lane, worst := range p.worst() {
			if reached>>lane&1 == 0 {
				continue
			}
			square := 0.0
			for at := 0; at < size; at += lanes {
				gap := p.queries[at+lane] - coordinates[at]
				square = math.FMA(gap, gap, square)
			}
			if square < worst {
				p.insert(lane, square, first+point)
			}
		}
	}
}

func (p *packet) insert(lane int, square float64, position int) {
	slot := len(p.squares) - lanes + lane
	for ; slot >= lanes && square < p.squares[slot-lanes]; slot -= lanes {
		p.squares[slot] = p.squares[slot-lanes]
		if p.positions != nil {
			p.positions[slot] = p.positions[slot-lanes]
		}
	}
	p.squares[slot] = square
	if p.positions != nil {
		p.positions[slot] = int64(position)
	}
}
