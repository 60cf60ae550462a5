package main

// neighbourKernels let an entropy.packet of queries search an index.
var neighbourKernels = []kernel{{
	name: "reaches", parameters: "p *packet, box []float64", result: "int", body: reaches,
	doc: `returns a bit for each query that is nearer to the box than to its
worst neighbour. It rounds as [offer] does, so that a box of duplicates that merely
ties is passed over, and many duplicates cost no more than a few.`,
}, {
	name: "sift", parameters: "p *packet, blocks []float64, reached int", result: "int", body: sift,
	doc: "returns a bit for each block of a large leaf that holds a point nearer\nto one of the queries that reached it than its worst neighbour.",
}, {
	name: "offer", parameters: "p *packet, blocks []float64, first, reached int", body: offer,
	doc: "gives the queries that reached a leaf its points, whose positions start\nat first. A point that ties goes behind those found before it.",
}}

// packetLanes is the number of queries in a packet, and of points in a block.
func packetLanes() int { return declared("lanes") }

// worstSquares returns the row of each query's squared distance to its last neighbour.
func worstSquares() address { return pointer("p.squares").at(-packetLanes()).plus(length("p.squares")) }

func reaches() {
	queries, lower, dim := pointer("p.queries"), pointer("box"), shiftRight(length("box"), 1)
	squares := variables(packetLanes()/fn.lanes, 0)
	repeat(variable(dim), func() {
		lo, hi := lower.broadcast(), lower.by(dim).broadcast()
		for v, square := range squares {
			q := load(queries.vector(v))
			gap := sub(q, least(greatest(q, lo), hi))
			addProduct(square, gap, gap)
		}
		queries.advance(packetLanes())
		lower.advance(1)
	})
	worst := worstSquares()
	nearer := func(v int) *register { return maskBits(compare(squares[v], "<", worst.vector(v))) }
	all := nearer(0)
	for v := 1; v < len(squares); v++ {
		all = or(all, shiftLeft(nearer(v), v*fn.lanes))
	}
	result(all)
}

// measure returns the squared distances from one vector to count others, given each along one axis.
func measure(size *register, count int, one func(at *register) value, other func(i int, at *register) value) []*register {
	squares := variables(count, 0)
	countUp(size, packetLanes(), func(at *register) {
		from := one(at)
		for i, square := range squares {
			gap := sub(from, other(i, at))
			addProduct(square, gap, gap)
		}
	})
	return squares
}

// whenAnyBelow runs body if one of the squares is below worst in some lane.
func whenAnyBelow(squares []*register, worst *register, body func()) {
	when(maskBits(compare(fold(squares, fn.lanes, least), "<", worst)), "!=", 0, body)
}

// sift turns the vectors the other way: one query against the points of a block.
func sift() {
	size, reached, hits := length("p.queries"), integer("reached"), counter(0)
	blocks := []address{pointer("blocks")}
	for b := 1; b < declared("largeLeaf"); b++ {
		blocks = append(blocks, blocks[b-1].plus(size))
	}
	parts := min(packetLanes()/fn.lanes, fn.registers()/16) // that the registers hold at once
	while(reached, "!=", 0, func() {
		for part := 0; part < packetLanes()/fn.lanes; part += parts {
			query := pointer("p.queries").plus(trailingZeros(reached))
			squares := measure(size, parts*len(blocks), func(at *register) value { return query.by(at).broadcast() },
				func(i int, at *register) value { return blocks[i/parts].by(at).vector(part + i%parts) })
			worst := worstSquares().by(trailingZeros(reached)).broadcast()
			whenAnyBelow(squares, worst, func() {
				for i, square := range squares {
					setIf(hits, or(hits, 1<<(i/parts)), maskBits(compare(square, "<", worst)), "!=", 0)
				}
			})
		}
		set(reached, and(add(reached, -1), reached))
	})
	result(hits)
}

// offer takes the queries a vector at a time, and passes over those that did not reach the leaf.
func offer() {
	part, reached, size := counter(0), integer("reached"), length("p.queries")
	while(reached, "!=", 0, func() {
		when(and(reached, 1<<fn.lanes-1), "!=", 0, func() {
			block, position := pointer("blocks"), variable(number("first"))
			queries, last, end := pointer("p.queries").plus(part), worstSquares().plus(part), block.plus(length("blocks"))
			while(block.base, "<", end.base, func() {
				squares := measure(size, packetLanes(), func(at *register) value { return load(queries.by(at)) },
					func(point int, at *register) value { return block.by(at).at(point).broadcast() })
				worst := load(last)
				whenAnyBelow(squares, worst, func() { insertHits(squares, worst, position, part) })
				block.advance(size)
				set(position, addBits(position, bits(uint64(packetLanes()))))
			})
		})
		set(reached, shiftRight(reached, fn.lanes))
		step(part, fn.lanes)
	})
}

// insertHits inserts the points of a block that beat some query's worst neighbour.
func insertHits(squares []*register, worst, position, part *register) {
	// Every point is written to the list, which grows only past the hits.
	hit := pointer("p.hits")
	end := hit.cursor()
	for point, square := range squares {
		store(end, square)
		store(end.vector(1), addBits(position, bits(uint64(point))))
		setIf(end.base, end.vector(2).cursor().base, maskBits(compare(square, "<", worst)), "!=", 0)
	}
	// Every rank keeps the nearer of its own point and the one carried to it, and the other is carried on.
	insert := func(track bool) {
		ranks, positions, size := pointer("p.squares").plus(part), pointer("p.positions").plus(part), length("p.squares")
		while(hit.base, "<", end.base, func() {
			square, position := load(hit), load(hit.vector(1))
			carried, carriedPosition := variable(square), variable(position)
			countUp(size, packetLanes(), func(at *register) {
				held := load(ranks.by(at))
				store(ranks.by(at), least(held, carried))
				set(carried, greatest(held, square))
				if track {
					nearer, heldPosition := compare(square, "<", held), load(positions.by(at))
					store(positions.by(at), choose(nearer, carriedPosition, heldPosition))
					set(carriedPosition, choose(nearer, heldPosition, position))
				}
			})
			hit.advance(2 * fn.lanes)
		})
	}
	when(length("p.positions"), ">", 0, func() { insert(true) })
	insert(false) // of the hits that are left: all or none
}
