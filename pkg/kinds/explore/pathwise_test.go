package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

// Runs near the middle straighten an arm. If their gain is taken as a reason to
// start wide, the method ends with less entropy than the prior has.
func TestThePathwiseMethodStraightensAnArm(t *testing.T) {
	var joints, links []string
	for j := 1; j <= 12; j++ {
		joints = append(joints, fmt.Sprintf("x%d - 0.5", j))
		links = append(links, "cos(2*pi*("+strings.Join(joints, " + ")+"))")
	}
	x := strings.Join(links, " + ")
	out := kindtest.New(t).Run("", "kind: explore\nmethod: pathwise\nbudget: {runs: 25000}\nsamples: 2000\n%s", kindtest.UnitCube(12, x, strings.ReplaceAll(x, "cos", "sin")))
	if e := out.Result.(*explore.Result).Entropy; e.Gain < 1 {
		t.Errorf("the entropy is %+v", e)
	}
}
