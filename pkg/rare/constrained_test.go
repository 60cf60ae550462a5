package rare

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

const unit = "min: 0, max: 1"

// These have inputs that are uniform over the unit range, where their constraints hold.
var constrained = []struct {
	known
	constraints []string
}{
	{known{"thin-band", 2, 1500, "1.9 - x0 - x1", 0.05}, []string{"abs(x0 - x1) < 1e-5"}},
	{known{"band-middle", 2, 1500, "abs(x0 - 0.5) - 0.01", 0.02}, []string{"abs(x0 - x1) < 1e-4"}},
	{known{"simplex", 8, 1500, "0.7 - x0", math.Pow(0.3, 8)}, []string{sum(8) + " < 1"}},
	{known{"chain", 4, 1500, "0.95 - x0", math.Pow(0.05, 4)}, []string{"x0 < x1", "x1 < x2", "x2 < x3"}},
	// Nothing was tuned on the rest.
	{known{"ball", 5, 2000, "x0^2 + x1^2 + x2^2 + x3^2 + x4^2 - 0.01", 1e-5}, []string{"x0^2 + x1^2 + x2^2 + x3^2 + x4^2 < 1"}},
	{known{"simplex-core", 5, 2000, "0.17 - min(x0, x1, x2, x3, x4)", math.Pow(0.15, 5)}, []string{sum(5) + " < 1"}},
	{known{"chain-ends", 3, 2000, "0.99 - x2 + x0", 1 - 3*0.99*0.99 + 2*0.99*0.99*0.99}, []string{"x0 < x1", "x1 < x2"}},
	{known{"loose", 6, 2000, "max(x0, x1) - 0.003", 0.003 * 0.003}, []string{"x4 + x5 < 1.5"}},
	{known{"simplex-few", 3, 200, "0.98 - x0", 8e-6}, []string{sum(3) + " < 1"}},
	{known{"chain-few", 3, 200, "0.9 - x0", 0.001}, []string{"x0 < x1", "x1 < x2"}},
}

func TestConstraintsDoNotHideTheEvent(t *testing.T) {
	for _, c := range constrained[:testkit.Size(2, len(constrained))] {
		if p := c.studyWithin(t, unit, c.constraints, 1).Probability; p.Lower > c.truth || p.Upper < c.truth || p.Upper > 3*p.Lower {
			t.Errorf("%s gave %+v, want %g", c.name, p, c.truth)
		}
	}
}

// BenchmarkConstrained has a seed for each iteration.
func BenchmarkConstrained(b *testing.B) {
	for _, c := range constrained {
		b.Run(c.name, func(b *testing.B) {
			c.measure(b, func(seed int64) *Findings { return c.studyWithin(b, unit, c.constraints, seed) })
		})
	}
}
