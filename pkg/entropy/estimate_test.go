package entropy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamut-sim/gamut/pkg/rows"
)

func TestEstimateMatchesClosedForms(t *testing.T) {
	uniform, r := rows.New(5000, 1), rand.New(rand.NewPCG(1, 2))
	for i := range uniform.Data {
		uniform.Data[i] = r.Float64() / 2
	}
	for want, points := range map[float64]rows.Matrix{
		-math.Ln2:                        uniform,
		1.5 * math.Log(2*math.Pi*math.E): cloud("normal", 5000, 3),
	} {
		h, err := Estimate(t.Context(), points, 4)
		if err != nil || math.Abs(h.Nats-want) > 0.05 || h.StandardError() < 0.005 || h.StandardError() > 0.025 {
			t.Errorf("got %v ± %v (%v), want %v", h.Nats, h.StandardError(), err, want)
		}
	}
}

func TestGradientAgreesWithFiniteDifferences(t *testing.T) {
	const kFrom, kTo, step = 2, 5, 1e-7
	points := cloud("normal", 40, 3)
	mean := func() (nats float64) {
		for k := kFrom; k <= kTo; k++ {
			h, _ := Estimate(t.Context(), points, k)
			nats += h.Nats / (kTo - kFrom + 1)
		}
		return nats
	}
	h, gradient, err := Gradient(t.Context(), points, kFrom, kTo)
	if err != nil || math.Abs(h.Nats-mean()) > 1e-12 {
		t.Fatalf("got %v (%v), want %v", h.Nats, err, mean())
	}
	for i, x := range points.Data {
		points.Data[i] = x + step
		above := mean()
		points.Data[i] = x - step
		want := (above - mean()) / (2 * step)
		points.Data[i] = x
		if math.Abs(gradient.Data[i]-want) > 1e-6 {
			t.Errorf("element %d is %v, want %v", i, gradient.Data[i], want)
		}
	}
}

func TestTiesAndExtremeUnitsStayFinite(t *testing.T) {
	sets := map[string]rows.Matrix{"few": {Rows: 6, Cols: 1, Data: []float64{0, 0, 0, 0, 1, 2}}}
	for kind := range clouds {
		sets[kind] = cloud(kind, 200, 2)
	}
	for name, points := range sets {
		h, gradient, err := Gradient(t.Context(), points, 3, 3)
		for _, v := range append(gradient.Data, h.Nats) {
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				t.Fatalf("%s: got %v (%v)", name, v, err)
			}
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	for _, c := range []struct {
		kind      string
		n, dim, k int
	}{
		{"normal", 100_000, 2, 4}, {"normal", 100_000, 3, 4}, {"normal", 100_000, 4, 4}, {"normal", 100_000, 8, 4},
		{"normal", 10_000, 2, 16}, {"normal", 10_000, 2, 64}, {"normal", 10_000, 20, 4}, {"normal", 10_000, 50, 4},
		{"normal", 1_000_000, 2, 4}, {"point mass", 100_000, 3, 4}, {"lattice", 100_000, 3, 4}, {"heavy tail", 100_000, 3, 4},
	} {
		b.Run(fmt.Sprintf("%s/n=%d/dim=%d/k=%d", c.kind, c.n, c.dim, c.k), func(b *testing.B) {
			points := cloud(c.kind, c.n, c.dim)
			for b.Loop() {
				if _, err := Estimate(b.Context(), points, c.k); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkGradient(b *testing.B) {
	for _, n := range []int{256, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			points := cloud("normal", n, 2)
			for b.Loop() {
				if _, _, err := Gradient(b.Context(), points, 2, 8); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
