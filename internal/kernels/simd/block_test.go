package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBlockKernelsAgreeWithTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(n int, value func() float64) []Block {
		blocks := make([]Block, n)
		for i := range n * len(Block{}) {
			blocks[i%n][i/n] = value()
		}
		return blocks
	}
	sameBits := func(a, b Block) bool {
		return slices.EqualFunc(a[:], b[:], func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
	}
	small := func() float64 { return float64(r.IntN(7)) }
	ranking := func(kernel func(*[32]uint64, *Block, []Block)) func([]Block) {
		return func(b []Block) {
			var ranks [32]uint64
			kernel(&ranks, &b[1], b[2:])
			for i, rank := range ranks {
				b[0][i] = float64(rank)
			}
		}
	}
	for name, c := range map[string]struct {
		blocks     []Block
		fast, twin func(b []Block)
	}{
		"Draw": {random(5, r.Float64),
			func(b []Block) { Draw(&b[0], &b[1], &b[2], &b[3], &b[4]) }, func(b []Block) { drawGo(&b[0], &b[1], &b[2], &b[3], &b[4]) }},
		"Rank":  {random(9, small), ranking(Rank), ranking(rankGo)},
		"AddAt": {random(11, small), func(b []Block) { AddAt(b[4:], (*[4]Block)(b)) }, func(b []Block) { addAtGo(b[4:], (*[4]Block)(b)) }},
	} {
		got, want := slices.Clone(c.blocks), slices.Clone(c.blocks)
		c.fast(got)
		if c.twin(want); !slices.EqualFunc(got, want, sameBits) {
			t.Errorf("%s gives %v, and its twin %v", name, got, want)
		}
	}
}

func TestDrawsHaveTheirMomentsAndAreUncorrelated(t *testing.T) {
	const rounds = 10_000
	var e, u, v, first, second Block
	for i := range first {
		first[i], second[i] = math.Sqrt(float64(i+2)), math.Cbrt(float64(i+2))
	}
	var sums [5]float64
	for range rounds {
		Draw(&e, &u, &v, &first, &second)
		for i := range e {
			for k, term := range [...]float64{e[i], e[i] * e[i] / 2, 3 * u[i] * u[i], 4 * u[i] * float64(math.Float64bits(v[i])) / 0x1p64, 2 * e[i] * u[i]} {
				sums[k] += term / (rounds * float64(len(e)))
			}
		}
	}
	for k, mean := range sums {
		if math.Abs(mean-1) > 0.015 {
			t.Errorf("moment %d is %v times what it should be", k, mean)
		}
	}
}
