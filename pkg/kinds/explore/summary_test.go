package explore

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/behaviour"
)

func TestAnUnsettledShareNeedsEnoughRunsOfItsOwnBatch(t *testing.T) {
	u := &behaviour.Unsettled{Share: behaviour.Share{Learned: 0.5, Uniform: 0.1}, Checked: 904, CheckedLearned: 4, CheckedUniform: 900}
	if words := unsettledInWords(u); strings.Contains(words, "learned") || !strings.Contains(words, "uniform runs (900 checked)") {
		t.Error(words)
	}
}
