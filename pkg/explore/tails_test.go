package explore

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

func TestAProposalThatSpillsPastTheFarthestProbitIsCutOffThere(t *testing.T) {
	const n = 4000
	probits := distuv.Normal{Mu: 7.9, Sigma: 0.4}
	kept := probits.CDF(sampler.Farthest)
	for name, c := range map[string]struct {
		prior string
		side  float64
		// probit returns that of a value, and its slope.
		probit func(value float64) (x, slope float64)
	}{
		"normal":          {`{"normal": {"mean": 1, "sd": 2}}`, 1, func(v float64) (float64, float64) { return (v - 1) / 2, 0.5 }},
		"lognormal, at 0": {`{"lognormal": {"mu": 0, "sigma": 1}}`, -1, func(v float64) (float64, float64) { return -math.Log(v), 1 / v }},
		"exponential": {`{"exponential": {"rate": 1}}`, 1, func(v float64) (float64, float64) {
			x := -distuv.UnitNormal.Quantile(math.Exp(-v))
			return x, math.Exp(-v) / distuv.UnitNormal.Prob(x)
		}},
	} {
		f := testkit.Must(flow.Mixture{{Weight: 1, Mean: []float64{c.side * probits.Mu}, Factor: [][]float64{{probits.Sigma}}}}.Flow())
		p := Proposal{spaceOf(`[{"name": "a", "prior": ` + c.prior + `}]`), f}
		values := testkit.Must(p.Sample(t.Context(), n, 1)).Data
		slices.Sort(values)
		if distinct := len(slices.Compact(slices.Clone(values))); distinct < n-20 {
			t.Errorf("%s: only %d of %d values differ", name, distinct, n)
		}
		for rank := 0; rank < n; rank += n / 10 {
			value := values[rank+n/20]
			x, slope := c.probit(value)
			share := probits.CDF(x) / kept
			if c.side < 0 {
				share = 1 - share
			}
			testkit.Near(t, name+": the share below", float64(rank+n/20)/n, share, 0.03)
			if rank == 0 || rank == n*9/10 {
				got := testkit.Must(p.LogDensity(t.Context(), rows.Of([]float64{value})))[0]
				testkit.Near(t, name+": the log density", got, math.Log(probits.Prob(x)*slope/kept), 0.01)
			}
		}
	}
}
