// Command gen writes the kernels with which a packet of queries searches an index.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// A packet's lanes fill a row of 64 bytes: one vector, or two narrow ones.
const lanes, row, largeLeaf = 8, 64, 8

type (
	mem   = operand.Mem
	value = asmgen.Value
)

func main() {
	for _, t := range asmgen.Float64 {
		reaches(t)
		sift(t)
		scan(t)
	}
	asmgen.Generate()
}

func reaches(t asmgen.Target) {
	t.Function("reaches", "func(queries, worst, box *float64, dim int) uint")
	queries, worst, box := asmgen.Integer("queries"), asmgen.Integer("worst"), asmgen.Integer("box")
	dim := asmgen.Integer("dim")
	squares := t.Fill(row/t.Bytes(), 0)
	asmgen.Repeat(asmgen.Clone(dim), func() {
		lower, upper := t.Broadcast(mem{Base: box}), t.Broadcast(mem{Base: box, Index: dim, Scale: 8})
		for i, square := range squares {
			q := t.Load(mem{Base: queries, Disp: i * t.Bytes()}, nil)
			gap := t.Sub(q, t.Min(t.Max(q, lower), upper))
			t.AddProduct(square, gap, gap)
		}
		asmgen.Advance(queries, row)
		asmgen.Advance(box, 8)
	})
	nearer := asmgen.Constant(0)
	for i, square := range squares {
		set := t.MaskBits(t.Compare(square, "<", mem{Base: worst, Disp: i * t.Bytes()}))
		build.SHLQ(operand.U8(i*t.Lanes()), set)
		build.ORQ(set, nearer)
	}
	build.Store(nearer, build.ReturnIndex(0))
	asmgen.Return()
}

// jumpUnlessBelow jumps unless one of the squares is below worst in some lane.
func jumpUnlessBelow(t asmgen.Target, squares []value, worst value, to operand.LabelRef) {
	for len(squares) > 1 {
		squares = append(slices.Clone(squares[2:]), t.Min(squares[0], squares[1]))
	}
	some := t.MaskBits(t.Compare(squares[0], "<", worst))
	build.TESTQ(some, some)
	build.JZ(to)
}

// sift turns the vectors the other way: one query against the points of a block.
func sift(t asmgen.Target) {
	t.Function("sift", "func(queries, worst, blocks *float64, size int, reached uint) uint")
	size, reached, hits := asmgen.Integer("size"), asmgen.Integer("reached"), asmgen.Constant(0)
	build.SHLQ(operand.U8(3), size)
	blocks := []reg.Register{asmgen.Integer("blocks")}
	for b := 1; b < largeLeaf; b++ {
		blocks = append(blocks, build.GP64())
		build.LEAQ(mem{Base: blocks[b-1], Index: size, Scale: 1}, blocks[b])
	}
	next := asmgen.NewLabel("query")
	asmgen.Mark(next)
	for part := 0; part < row; part += t.Bytes() {
		lane := func(of string) reg.Register {
			address := build.GP64()
			build.TZCNTQ(reached, address)
			build.SHLQ(operand.U8(3), address)
			build.ADDQ(asmgen.Argument(of), address)
			return address
		}
		query, at, squares := lane("queries"), asmgen.Constant(0), t.Fill(largeLeaf, 0)
		asmgen.While(at, size, func() {
			q := t.Broadcast(mem{Base: query, Index: at, Scale: 1})
			for b, square := range squares {
				gap := t.Sub(q, mem{Base: blocks[b], Index: at, Scale: 1, Disp: part})
				t.AddProduct(square, gap, gap)
			}
			asmgen.Advance(at, row)
		})
		worst, none, found := t.Broadcast(mem{Base: lane("worst")}), asmgen.NewLabel("none"), asmgen.Constant(0)
		jumpUnlessBelow(t, squares, worst, none)
		for _, square := range slices.Backward(squares) {
			build.NEGQ(t.MaskBits(t.Compare(square, "<", worst))) // carries unless zero
			build.ADCQ(found, found)
		}
		build.ORQ(found, hits)
		asmgen.Mark(none)
	}
	build.BLSRQ(reached, reached)
	build.JNZ(next)
	build.Store(hits, build.ReturnIndex(0))
	asmgen.Return()
}

// scanner holds the registers of the scan kernel.
type scanner struct {
	asmgen.Target
	queries, squares, positions reg.Register
	size, last                  reg.Register // in bytes: a block, and the offset of the worst row
	block, position             reg.Register
	hits                        mem // a row of squared distances for each hit, then the position of each
}

func scan(t asmgen.Target) {
	t.Function("scan", "func(queries, squares []float64, positions []int64, blocks []float64, first int)")
	s := scanner{
		Target:  t,
		queries: asmgen.Pointer("queries"), squares: asmgen.Pointer("squares"), positions: asmgen.Pointer("positions"),
		size: asmgen.Length("queries"), last: asmgen.Length("squares"),
		block: asmgen.Pointer("blocks"), position: asmgen.Integer("first"),
		hits: build.AllocLocal(lanes * (row + 8)),
	}
	build.SHLQ(operand.U8(3), s.size)
	build.LEAQ(mem{Base: s.last, Disp: -lanes}, s.last)
	build.SHLQ(operand.U8(3), s.last)
	end := asmgen.Length("blocks")
	build.LEAQ(mem{Base: s.block, Index: end, Scale: 8}, end)

	asmgen.While(s.block, end, func() {
		for part := 0; part < row; part += t.Bytes() {
			s.offer(part)
		}
		build.ADDQ(s.size, s.block)
		asmgen.Advance(s.position, lanes)
	})
	asmgen.Return()
}

// measure returns the squared distances from each point of the block to the
// queries that start part bytes into a row.
func (s scanner) measure(part int) []value {
	squares := s.Fill(lanes, 0)
	at := asmgen.Constant(0)
	asmgen.While(at, s.size, func() {
		q := s.Load(mem{Base: s.queries, Index: at, Scale: 1, Disp: part}, nil)
		for point, square := range squares {
			gap := s.Sub(q, s.Broadcast(mem{Base: s.block, Index: at, Scale: 1, Disp: 8 * point}))
			s.AddProduct(square, gap, gap)
		}
		asmgen.Advance(at, row)
	})
	return squares
}

// offer inserts the block's points that beat some query's worst neighbour.
func (s scanner) offer(part int) {
	squares := s.measure(part)
	worst := s.Load(mem{Base: s.squares, Index: s.last, Scale: 1, Disp: part}, nil)
	done, tracked := asmgen.NewLabel("done"), asmgen.NewLabel("tracked")
	jumpUnlessBelow(s.Target, squares, worst, done)

	// Every point is written to the list, which grows only past the hits.
	count := asmgen.Constant(0)
	for point, square := range squares {
		place, position := build.GP64(), build.GP64()
		build.LEAQ(mem{Base: s.position, Disp: point}, position)
		build.MOVQ(position, s.hitPosition(count))
		build.IMUL3Q(operand.U8(row), count, place)
		s.Store(s.hits.Idx(place, 1), square, nil)
		build.NEGQ(s.MaskBits(s.Compare(square, "<", worst))) // carries unless zero
		build.ADCQ(operand.U8(0), count)
	}
	build.TESTQ(s.positions, s.positions)
	build.JNZ(tracked)
	s.insert(part, count, false)
	build.JMP(done)
	asmgen.Mark(tracked)
	s.insert(part, count, true)
	asmgen.Mark(done)
}

func (s scanner) hitPosition(hit reg.Register) mem { return s.hits.Offset(lanes*row).Idx(hit, 8) }

// insert passes each hit down the ranks. Every rank keeps the nearer of its own
// point and the one carried to it, and the other is carried on.
func (s scanner) insert(part int, count reg.Register, track bool) {
	hit := asmgen.Constant(0)
	asmgen.While(hit, count, func() {
		at := build.GP64()
		build.IMUL3Q(operand.U8(row), hit, at)
		square, position := s.Load(s.hits.Idx(at, 1), nil), s.Broadcast(s.hitPosition(hit))
		carried, carriedPosition := s.Copy(square), s.Copy(position)

		rank := asmgen.NewLabel("rank")
		build.XORQ(at, at)
		asmgen.Mark(rank)
		slot := mem{Base: s.squares, Index: at, Scale: 1, Disp: part}
		held := s.Load(slot, nil)
		s.Store(slot, s.Min(held, carried), nil)
		s.Assign(carried, s.Max(held, square))
		if track {
			slot.Base = s.positions
			nearer, heldPosition := s.Compare(square, "<", held), s.Load(slot, nil)
			s.Store(slot, s.Select(nearer, carriedPosition, heldPosition), nil)
			s.Assign(carriedPosition, s.Select(nearer, heldPosition, position))
		}
		asmgen.Advance(at, row)
		build.CMPQ(at, s.last)
		build.JLE(rank)
		asmgen.Advance(hit, 1)
	})
}
