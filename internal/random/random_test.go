package random

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestRunSeedsAreDistinctAndNotNegative(t *testing.T) {
	seen := map[int32]bool{}
	for run := range 300_000 {
		seed := RunSeed(1, run)
		if seed < 0 || seen[seed] {
			t.Fatalf("run %d has seed %d", run, seed)
		}
		seen[seed] = true
	}
}

func TestNeighbouringStreamsAreUniformAndUncorrelated(t *testing.T) {
	const n = 20_000
	a, b := make([]float64, n), make([]float64, n)
	for i := range n {
		first, second := New(1, "test", i), New(2, "test", i)
		a[i], b[i] = first.Float64(), second.Float64()
	}
	mean, variance := stat.MeanVariance(a, nil)
	if math.Abs(mean-0.5) > 0.01 || math.Abs(variance-1.0/12) > 0.003 {
		t.Errorf("mean %g, variance %g", mean, variance)
	}
	for _, r := range []float64{stat.Correlation(a, b, nil), stat.Correlation(a[1:], a[:n-1], nil)} {
		if math.Abs(r) > 4/math.Sqrt(n) {
			t.Errorf("correlation %g", r)
		}
	}
}
