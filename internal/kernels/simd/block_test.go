package simd

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
)

func smallWholeNumbers(r *rand.Rand, n, limit int) []Block {
	blocks := make([]Block, n)
	for i := range n * len(Block{}) {
		blocks[i%n][i/n] = float64(r.IntN(limit))
	}
	return blocks
}

func TestRankCountsTheRowsAbove(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	isatest.Each(t, func(t *testing.T) {
		for n := range 6 {
			x, rows := smallWholeNumbers(r, 1, 7)[0], isatest.Fenced(t, smallWholeNumbers(r, n, 7))
			x[3] = math.NaN()
			got, want := [32]uint64{9, 9, 9}, [32]uint64{}
			for _, row := range rows {
				for i, v := range row {
					if v > x[i] {
						want[i]++
					}
				}
			}
			if Rank(&got, &x, rows); got != want {
				t.Errorf("among %d rows: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestAddAtChangesOnlyTheRowsNamed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	isatest.Each(t, func(t *testing.T) {
		for n := 1; n < 6; n++ {
			terms, want := [4]Block(smallWholeNumbers(r, 4, n)), smallWholeNumbers(r, n, 7)
			terms[1][3] = math.Inf(1) // which a product with 0 would spread to the other rows
			got := isatest.Fenced(t, want)
			AddAt(got, &terms)
			for row := range want {
				for i := range want[row] {
					for _, k := range []int{0, 2} {
						if terms[k][i] == float64(row) {
							want[row][i] += terms[k+1][i]
						}
					}
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("among %d rows: got %v, want %v", n, got, want)
			}
		}
	})
}

// xoroshiro is the generator as its authors define it.
type xoroshiro struct{ first, second uint64 }

func (g *xoroshiro) next() uint64 {
	sum, mixed := g.first+g.second, g.first^g.second
	g.first, g.second = bits.RotateLeft64(g.first, 24)^mixed^mixed<<16, bits.RotateLeft64(mixed, 37)
	return sum
}

func (g *xoroshiro) uniform() float64 { return (float64(g.next()>>12) + 0.5) / (1 << 52) }

func TestDrawFollowsItsGenerator(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		var e, u, word, first, second Block
		var generators [len(e)]xoroshiro
		for i := range generators {
			// The first states are the bits of signalling NaNs, which arithmetic would change.
			generators[i] = xoroshiro{0x7ff<<52 | uint64(i+1), math.Float64bits(math.Cbrt(float64(i + 2)))}
			first[i], second[i] = math.Float64frombits(generators[i].first), math.Float64frombits(generators[i].second)
		}
		for range 100 {
			Draw(&e, &u, &word, &first, &second)
			for i := range generators {
				g := &generators[i]
				if want := -math.Log(g.uniform()); !(math.Abs(e[i]-want) <= 3e-16*want) || u[i] != g.uniform() || math.Float64bits(word[i]) != g.next() {
					t.Fatalf("element %d drew %v, %v and %x", i, e[i], u[i], math.Float64bits(word[i]))
				}
			}
		}
	})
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
