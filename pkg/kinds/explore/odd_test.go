package explore_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	learning "github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

// Outputs that are linear in uniform parameters are as even as they can be.
func TestCrowdingTheEdgesIsNoGain(t *testing.T) {
	b := kindtest.New(t)
	square := explored(b, "", kindtest.UnitCube(5, "x1", "x2", "x3", "x4", "x5"))
	b.Between("the uniform entropy of a unit cube", square.Entropy.Uniform, -0.2, 0.1)
	slanted := explored(b, "", kindtest.UnitCube(4, "x1 + x2/2", "x2 + x3/2", "x3 + x4/2", "x4 + x1/2"))
	for _, e := range []exploration{square, slanted} {
		if e.Entropy.Improved {
			t.Errorf("a gain is claimed: %+v", e.Entropy)
		}
	}
}

func TestAProposalThatLosesToUniformSamplingIsGivenUp(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, "x1", "x2")+"seed: 21\nbudget: {runs: 100}")
	e.notes("so the proposal is uniform")
	if e.Method != learning.Uniform || e.Entropy.Gain != 0 || !strings.Contains(string(e.out.Files[explore.ProposalFile]), `"flow":null`) {
		t.Errorf("the method is %s, with %+v", e.Method, e.Entropy)
	}
}

func TestAModelThatNearlyAlwaysFailsIsSearchedUntilItRuns(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, "sqrt(0.001 - (x1 - 0.5)^2 - (x2 - 0.3)^2)", "x1")+"seed: 6")
	e.Between("the learned share that fails", e.Failures.Share.Learned, 0, 0.5)
	var learned, uniform float64
	for _, b := range e.Behaviours {
		learned, uniform = learned+b.Share.Learned, uniform+b.Share.Uniform
	}
	e.Between("the learned shares, with the failures'", learned+e.Failures.Share.Learned, 1-1e-9, 1+1e-9)
	e.Between("the uniform shares", uniform, 0, 0.01)
}

func TestANarrowRangeOfInterestIsFilled(t *testing.T) {
	const spec = "parameters: [{name: x, min: 0, max: 1}]\nmodel: {outputs: [{name: y, value: 100*x - 1, %s}]}"
	b := kindtest.New(t)
	e := explored(b, "", fmt.Sprintf(spec, "min: 40, max: 40.5"))
	b.Between("the share in the range", e.share(explore.SamplesFile, "y", func(y float64) bool { return y >= 40 && y <= 40.5 }), 0.8, 1)
	explored(b, "", fmt.Sprintf(spec, "min: 200, scale: log")+"\nbudget: {runs: 100}").notes("No run brought y", "values of 0 or less")
}

func TestARuleNamesWhatAllTheLearnedRunsShare(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, "if(x2 > 0.9, x1, 0)"))
	if rule := e.Behaviours[0].Rule; rule == nil || !strings.Contains(rule.Text, "x2 > 0.9") {
		t.Errorf("the rule is %+v, want x2 > 0.9 in it", rule)
	}
}

func TestBehavioursHaveDifferentNames(t *testing.T) {
	var names []string
	for _, b := range explored(kindtest.New(t), "", kindtest.UnitCube(1, "floor(4*x1) + 100*(x1 > 0.9)")+"clusters: 5\nbudget: {runs: 300}").Behaviours {
		names = append(names, b.Name)
	}
	if slices.Sort(names); len(slices.Compact(names)) != 5 {
		t.Errorf("the names are %q, want five different ones", names)
	}
}

func TestWhereReadsASeriesAndHoldsToItsParameters(t *testing.T) {
	e := explored(kindtest.New(t), "", `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
model:
  steps: 5
  states: [{name: x, initial: 0, next: a + 0*b}]
  outputs: [{name: path, value: "series(x, 5)"}]`)
	sample, err := explore.Sample(t.Context(), e.out.File, job.SampleRequest{N: 2000, Where: "path[4] > 0.8 && abs(b - 0.5) < 0.05"})
	if err != nil {
		t.Fatal(err)
	}
	e.out.Files["aimed"] = sample.Points.CSV()
	e.Between("the share of b as asked", e.share("aimed", "b", func(b float64) bool { return math.Abs(b-0.5) < 0.05 }), 1, 1)
	e.Between("the share that hits", e.share("aimed", "a", above(0.8)), 0.9, 1)
}
