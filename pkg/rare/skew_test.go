package rare

import (
	"slices"
	"testing"
)

func TestMarginsInTwoEvenClustersAreNotSkewed(t *testing.T) {
	margins := []float64{-100.9, -0.7, -100.2, -0.1}
	if got := unskewed(margins, len(margins)); !slices.Equal(got, margins) {
		t.Errorf("got %v", got)
	}
}
