package linalg

import (
	"math"
	"slices"
	"testing"
)

func TestUpdateGemvMultipliesByTheUpdatedMatrix(t *testing.T) {
	a, sum := View(2, 3, []float64{1, 2, 3, 4, 5, 6}), []float64{10, 20, 30}
	UpdateGemv(a, [2][]float64{{1, 0}, {1, 2}}, [2][]float64{{1, 1, 1}, {0, 1, 2}}, []float64{7, 2}, sum)
	if !slices.Equal(a.Data, []float64{0, 0, 0, 4, 3, 2}) || !slices.Equal(sum, []float64{2, 14, 26}) {
		t.Errorf("the matrix is %v and the sum %v", a.Data, sum)
	}
}

func TestSquaredDistancesFollowTheirFormula(t *testing.T) {
	for cols := range 110 {
		a, x, weights := randomMatrix(3, cols), []float64{0.5, -1, 2}, []float64{1, 2, 0.25}
		got := everywhere(t, randomMatrix(1, cols), func(dst Matrix) { SquaredDistances(dst.Row(0), a, x, weights) })
		want := randomMatrix(1, cols)
		clear(want.Row(0))
		for i, w := range weights {
			for j, v := range a.Row(i) {
				want.Row(0)[j] += w * (v - x[i]) * (v - x[i])
			}
		}
		checkClose(t, "the distances", got, want, 1e-14)
	}
}

func TestDecayIsAScaledExponential(t *testing.T) {
	for cols := range 70 {
		x, want := randomMatrix(2, cols).Row(0), randomMatrix(1, cols)
		for j, v := range x {
			want.Set(0, j, 3*math.Exp(-v))
		}
		checkClose(t, "the decay", everywhere(t, randomMatrix(1, cols), func(dst Matrix) { Decay(dst.Row(0), x, 3) }), want, 1e-14)
	}
}
