package linalg

import (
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
