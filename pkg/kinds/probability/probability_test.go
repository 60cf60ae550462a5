package probability_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/kinds/probability"
)

const normals = `
parameters: [{name: a, prior: {normal: {mean: 10, sd: 2}}}, {name: idle, min: 0, max: 1}, {name: c, choices: [u, v]}]
model: {outputs: [{name: y, value: "abs(a - 10)/2"}]}`

func TestBothTailsAreFoundAndDescribed(t *testing.T) {
	b := kindtest.New(t)
	out := b.Run("", "kind: probability\nbudget: {runs: 6000}\nwhere: y > 4 && c == 'v'"+normals)
	r := out.Result.(*probability.Result)
	b.Between("the true chance", math.Erfc(4/math.Sqrt2)/2, r.Probability.Lower, r.Probability.Upper)
	if len(r.Regions) != 2 || r.Runs != 6000 || r.Probability.Upper > 1.5*r.Probability.Lower {
		t.Fatalf("got %+v", r)
	}
	for _, region := range r.Regions {
		if in := region.Parameters; len(in) != 2 || in[0].Name != "a" || !slices.Equal(in[1].Choices, []string{"v"}) {
			t.Fatalf("a region is described by %+v", in)
		}
		testkit.Near(t, "the median of a tail", math.Abs(region.Parameters[0].Median-10)/2, 4.1611, 0.05)
	}
	a := b.Column(out.Files[probability.DrawsFile], "a")
	if slices.ContainsFunc(a, func(x float64) bool { return math.Abs(x-10) <= 8 }) || math.Abs(stat.Mean(a, nil)-10) > 1 {
		t.Errorf("the draws of a, with mean %v, are not those of two equal tails", stat.Mean(a, nil))
	}
}

func TestFewRunsFindTheRareChoiceThatMatters(t *testing.T) {
	b := kindtest.New(t)
	r := b.Run("", `
kind: probability
budget: {runs: 120}
where: y > 7
parameters:
  - {name: n, min: 1, max: 6, type: integer}
  - {name: x, prior: {normal: {mean: 0, sd: 1}}}
  - {name: c, choices: [lo, hi], prior: {weights: [9, 1]}}
model: {outputs: [{name: y, value: "n/2 + x + (c == 'hi')"}]}`).Result.(*probability.Result)
	var truth float64
	for n := 1.0; n <= 6; n++ {
		truth += (0.9*math.Erfc((7-n/2)/math.Sqrt2) + 0.1*math.Erfc((6-n/2)/math.Sqrt2)) / 12
	}
	testkit.Near(t, "the estimate over the true chance", r.Probability.Value/truth, 1, 0.1)
	if !slices.ContainsFunc(r.Regions[0].Parameters, func(in probability.Range) bool { return slices.Index(in.Choices, "hi") == 0 }) {
		t.Errorf("hi, which has five sixths of the event, does not come first in %+v", r.Regions)
	}
}

func TestAConstraintIsPartOfThePrior(t *testing.T) {
	b := kindtest.New(t)
	p := b.Run("", "kind: probability\nbudget: {runs: 3000}\nwhere: y > 0.99\nconstraints: [x1 < x2]\n%s", kindtest.Formula(2, "x1")).Result.(*probability.Result).Probability
	b.Between("the true chance", 1e-4, p.Lower, p.Upper)
}

func TestWhatNeverHappensHasABound(t *testing.T) {
	b := kindtest.New(t)
	r := b.Run("", "kind: probability\nbudget: {runs: 1000}\nwhere: y < -1"+normals).Result.(*probability.Result)
	if p := r.Probability; p.Value != 0 || !(p.Upper > 0 && p.Upper < 0.1) || len(r.Regions) > 0 {
		t.Errorf("got %+v", r)
	}
	b.Refuses("kind: probability"+normals, "where: is required")
	b.Refuses("kind: probability\nwhere: 1 > 2"+normals, "reads no output")
	b.Refuses("kind: probability\nwhere: z > 2"+normals, "where:")
}

// The search leaves the prior for the corner in which the band is widest, and the band rejects most of the prior's draws.
func TestASearchThatMissesUnderAThinConstraintEndsOnThePrior(t *testing.T) {
	b := kindtest.New(t)
	const spec = "kind: probability\nbudget: {runs: 1500}\nconstraints: ['abs(x1 - x2) < 0.001']\nwhere: y > 2.5\n%s"
	p := b.Run("", spec, kindtest.Formula(2, "abs(x1 - 0.5) < 0.05 ? 3 : x1 + x2")).Result.(*probability.Result).Probability
	b.Between("the true chance", 0.1, p.Lower, p.Upper)
	b.Between("the upper end", p.Upper, 0.1, 0.2)
}
