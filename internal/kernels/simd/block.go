package simd

import (
	"math"
	"math/bits"
)

// Block holds one number for each of 32 runs that are stepped together.
type Block = [32]float64

// Draw makes for each element a standard exponential draw, a uniform one strictly
// between 0 and 1, and a word of 64 random bits. Each has a xoroshiro128+ generator of its own
// (Blackman and Vigna, 2021), whose state is the bits of its elements of first and
// second. Those must not both be zero.
func Draw(exponential, uniform, word, first, second *Block) {
	draw(exponential, uniform, word, first, second)
}

// Rank sets each element of dst to the number of rows in which it is above that of x.
func Rank(dst *[32]uint64, x *Block, rows []Block) { rank(dst, x, rows) }

// AddAt adds each element of terms[1] to the row whose index is in terms[0], and
// likewise terms[3] by terms[2].
func AddAt(rows []Block, terms *[4]Block) { addAt(rows, terms) }

func drawGo(exponential, uniform, word, first, second *Block) {
	for i := range first {
		a, b := math.Float64bits(first[i]), math.Float64bits(second[i])
		for _, dst := range [...]*Block{exponential, uniform, word} {
			if dst[i] = math.Float64frombits(a + b); dst != word {
				dst[i] = math.Float64frombits((a+b)>>12|math.Float64bits(1)) - (1 - 0x1p-53)
			}
			b ^= a
			a, b = bits.RotateLeft64(a, 24)^b^b<<16, bits.RotateLeft64(b, 37)
		}
		first[i], second[i] = math.Float64frombits(a), math.Float64frombits(b)
	}
	Log(exponential[:], exponential[:])
	Scale(exponential[:], -1, exponential[:])
}

func rankGo(dst *[32]uint64, x *Block, rows []Block) {
	for i := range dst {
		dst[i] = 0
		for r := range rows {
			if x[i] < rows[r][i] {
				dst[i]++
			}
		}
	}
}

func addAtGo(rows []Block, terms *[4]Block) {
	for i := range terms[0] {
		rows[int(terms[0][i])][i] += terms[1][i]
		rows[int(terms[2][i])][i] += terms[3][i]
	}
}
