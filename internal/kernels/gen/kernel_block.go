package main

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// blockLength is the number of elements in a simd.Block.
const blockLength = 32

// blockKernels step 32 stochastic runs together.
var blockKernels = []kernel{{
	name: "Draw", parameters: "exponential, uniform, word, first, second *Block", body: draw,
	doc: `makes for each element a standard exponential draw, a uniform one strictly
between 0 and 1, and a word of 64 random bits. Each has a xoroshiro128+ generator of its own
(Blackman and Vigna, 2021), whose state is the bits of its elements of first and
second. Those must not both be zero.`,
}, {
	name: "Rank", parameters: "dst *[32]uint64, x *Block, rows []Block", body: rank,
	doc: "sets each element of dst to the number of rows in which it is above that of x.",
}, {
	name: "AddAt", parameters: "rows []Block, terms *[4]Block", body: addAt, lacks: []isa.Level{isa.Go, isa.NEON},
	doc: `adds each element of terms[1] to the row whose index is in terms[0], and
likewise terms[3] by terms[2]. Each index must be a whole number below len(rows).`,
}}

// inParts covers a block in parts of as many vectors as the registers can hold.
// part is given a function that finds the part in an argument.
func inParts(part func(count int, in func(name string) address)) {
	count := fn.registers() / 8
	countUp(blockLength, count*fn.lanes, func(start *register) {
		part(count, func(name string) address { return pointer(name).plus(start) })
	})
}

func draw() {
	rotate := func(x value, by int) *register { return or(shiftLeft(x, by), shiftRight(x, 64-by)) }
	toUniform := func(word value) *register { return sub(or(shiftRight(word, 12), 1), 1-0x1p-53) }
	inParts(func(count int, in func(string) address) {
		exponential, uniform, word, first, second := in("exponential"), in("uniform"), in("word"), in("first"), in("second")
		interleave(count, func(v int) {
			a, b := load(first.vector(v)), load(second.vector(v))
			next := func() *register {
				sum, mixed := addBits(a, b), xor(a, b)
				a, b = xor(xor(rotate(a, 24), mixed), shiftLeft(mixed, 16)), rotate(mixed, 37)
				return sum
			}
			u := toUniform(next())
			store(uniform.vector(v), toUniform(next()))
			store(word.vector(v), next())
			store(first.vector(v), a)
			store(second.vector(v), b)
			store(exponential.vector(v), neg(lnOfNormal(u, biasedRounder(), 0)))
		})
	})
}

// eachBlock loops over the argument rows, from the first one's part.
func eachBlock(row address, body func()) {
	repeat(length("rows"), func() {
		body()
		row.advance(blockLength)
	})
}

func rank() {
	inParts(func(count int, in func(string) address) {
		dst, x, row, counts := in("dst"), in("x"), in("rows"), variables(count, 0)
		held := x.vectors(count)
		eachBlock(row, func() {
			for v, count := range counts {
				subtractWhere("subBits", count, compare(held[v], "<", row.vector(v)), bits(math.MaxUint64)) // which is −1
			}
		})
		for v, count := range counts {
			store(dst.vector(v), count)
		}
	})
}

// addAt visits every row. That repays only vectors of four lanes or more.
func addAt() {
	inParts(func(count int, in func(string) address) {
		terms, row, index := in("terms"), in("rows"), variable(0)
		held := collect(count, func(v int) [4]*register {
			term := func(i int) address { return terms.at(i * blockLength).vector(v) }
			return [4]*register{load(term(0)), neg(term(1)), load(term(2)), neg(term(3))}
		})
		eachBlock(row, func() {
			for v, term := range held {
				sum := variable(row.vector(v))
				subtractWhere("sub", sum, compare(index, "==", term[0]), term[1])
				subtractWhere("sub", sum, compare(index, "==", term[2]), term[3])
				store(row.vector(v), sum)
			}
			set(index, add(index, 1))
		})
	})
}
