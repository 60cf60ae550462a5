package space

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// counted counts the searches for a quantile.
type counted struct {
	distribution
	searches int
}

func (c *counted) Quantile(p float64) float64 {
	c.searches++
	return c.distribution.Quantile(p)
}

func TestInterpolatedQuantilesAreThoseOfTheSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, exact := range []distribution{
		distuv.Gamma{Alpha: 0.01, Beta: 1}, distuv.Gamma{Alpha: 0.5, Beta: 1e-9}, distuv.Gamma{Alpha: 6, Beta: 2}, distuv.Gamma{Alpha: 1e5, Beta: 1},
		distuv.Beta{Alpha: 0.05, Beta: 0.05}, distuv.Beta{Alpha: 0.5, Beta: 3}, distuv.Beta{Alpha: 8, Beta: 3}, distuv.Beta{Alpha: 900, Beta: 4000},
	} {
		quick := &interpolated{distribution: exact}
		for i := range 3000 {
			tail := math.Exp2(-1 - 52*math.Pow(random.Float64(), 3))
			if i%10 == 0 {
				tail = math.Exp2(math.Round(math.Log2(tail))) // the edge of a piece
			}
			for _, p := range []float64{tail, 1 - tail} {
				want := exact.Quantile(p)
				if got := quick.Quantile(p); !(math.Abs(got-want) <= 1e-9*want) {
					t.Fatalf("%+v at %v: got %v, want %v", exact, p, got, want)
				}
			}
		}
	}
}

func TestInterpolationSparesMostSearches(t *testing.T) {
	const draws = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	for _, exact := range []distribution{distuv.Gamma{Alpha: 0.3, Beta: 1}, distuv.Gamma{Alpha: 40, Beta: 1}, distuv.Beta{Alpha: 0.5, Beta: 0.5}, distuv.Beta{Alpha: 30, Beta: 200}} {
		slow := &counted{distribution: exact}
		quick := &interpolated{distribution: slow}
		for range draws {
			quick.Quantile(random.Float64())
		}
		if slow.searches > draws/20 {
			t.Errorf("%+v: %d searches for %d quantiles", exact, slow.searches, draws)
		}
	}
}
