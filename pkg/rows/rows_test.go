package rows

import (
	"slices"
	"testing"
)

func TestGrowingASliceLeavesItsParentAlone(t *testing.T) {
	parent := Of([]float64{1, 2}, []float64{3, 4}, []float64{5, 6})
	head := parent.Slice(0, 1)
	head.Extend(parent.Pick([]int{2}))
	if got := head.Column(1); !slices.Equal(got, []float64{2, 6}) {
		t.Errorf("grown slice has column %v", got)
	}
	if got := parent.Row(1); !slices.Equal(got, []float64{3, 4}) {
		t.Errorf("parent's row became %v", got)
	}
}
