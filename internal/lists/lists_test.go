package lists

import (
	"slices"
	"testing"
)

func TestASampleSpansTheListAndMeetsEveryColumnOfAGrid(t *testing.T) {
	const side = 10
	sample, columns := Sample(100*side, 100), []int(nil)
	for i, index := range sample {
		if columns = append(columns, index%side); index/side != i {
			t.Errorf("index %d is outside run %d", index, i)
		}
	}
	if len(Distinct(columns)) != side || !slices.Equal(Sample(3, 5), UpTo(3)) {
		t.Errorf("got %v", sample)
	}
}
