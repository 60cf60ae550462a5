package sensitivity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/job"
)

func TestTheSummaryNamesTheIndexWhenNoneIsEvident(t *testing.T) {
	for want, total := range map[string]job.Estimate{
		"The total index of a is under 0.01.":         {Upper: 0.001},
		"whether the total index of a is above 0.01.": {Value: 0.3, Upper: 0.9},
	} {
		if got := fmt.Sprint(causes(Output{Inputs: []Input{{Name: "a", Total: total}}})); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
