package choose

import (
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/lists"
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

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	r := random.Rand(2, "sorts")
	for n := range 300 {
		values := make([]float64, n)
		for i := range values {
			values[i] = 1 / float64(r.IntN(1+n*n*(n%3)/50))
		}
		sorted := slices.Clone(values)
		from := Sort(sorted)
		if !slices.IsSorted(sorted) || !slices.Equal(lists.Pick(values, from), sorted) || len(lists.Distinct(from)) != n {
			t.Fatalf("%v became %v, from %v", values, sorted, from)
		}
	}
	if from := Sort(slices.Repeat([]float64{1, math.NaN(), 0}, 50)); len(lists.Distinct(from)) != 150 {
		t.Errorf("with NaNs, the order is %v", from)
	}
}

func TestQuickselectWeightStopsWhereTheSumIsReached(t *testing.T) {
	r := random.Rand(3, "weights")
	for n := 1; n < 200; n++ {
		values, weights := make([]float64, n), make([]float64, n)
		for i := range values {
			values[i], weights[i] = float64(r.IntN(1+n*(n%3))), float64(r.IntN(5))
		}
		entries, sum := entriesOf(values), 0.5+float64(r.IntN(3*n))
		rank, before := QuickselectWeight(entries, weights, sum), 0.0
		for i, e := range entries {
			if i < rank {
				before += weights[e.Row]
			}
			if (e.Key-entries[rank].Key)*float64(i-rank) < 0 {
				t.Fatalf("%v is not divided at %d", entries, rank)
			}
		}
		if before >= sum || before+weights[entries[rank].Row] < sum && rank < n-1 {
			t.Fatalf("rank %d of %d has a weight of %v before it, for a sum of %v", rank, n, before, sum)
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
