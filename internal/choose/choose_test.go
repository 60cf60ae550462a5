package choose

import (
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
)

func TestRankedAgreesWithSorting(t *testing.T) {
	r := random.Rand(1, "ranks")
	for n := 1; n < 60; n++ {
		values := make([]float64, n)
		for i := range values {
			values[i] = 1 / float64(r.IntN(1+n*(n%3))) // all equal, or with ties; some infinite
		}
		for k, want := range slices.Sorted(slices.Values(values)) {
			if got := Ranked(values, k); got != want {
				t.Fatalf("rank %d of %v is %v, want %v", k, values, got, want)
			}
		}
	}
}

func TestPickerFollowsItsWeights(t *testing.T) {
	weights, counts := []float64{0, 5, 0, 0, 1, 4, 0}, make([]float64, 7)
	p := NewPicker(weights)
	for i := range 10 {
		counts[p.Pick((float64(i)+0.5)/10)]++
	}
	if !slices.Equal(counts, weights) || p.Pick(1) != 5 {
		t.Errorf("counts %v, and %d last", counts, p.Pick(1))
	}
}

func TestKMeansPlusPlusPicksEachDistinctPointOnce(t *testing.T) {
	points, stream := []float64{0, 0, 0, 5, 5, 9}, random.New(1, "centres")
	var centres []int
	nearest := slices.Repeat([]float64{1e30}, len(points))
	KMeansPlusPlus(nearest, 5, &stream, func(centre int) {
		centres = append(centres, centre)
		for i, x := range points {
			nearest[i] = min(nearest[i], (x-points[centre])*(x-points[centre]))
		}
	})
	if len(centres) != 3 || points[centres[0]]+points[centres[1]]+points[centres[2]] != 14 {
		t.Errorf("the centres are points %v", centres)
	}
}
