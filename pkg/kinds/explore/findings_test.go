package explore_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/runs"
)

// The Brusselator's steady state is stable where b < 1 + a², which is 77.1% of this box.
func TestTheBrusselatorIsSteadyOrCycles(t *testing.T) {
	const spec = `
budget: {runs: 600}
samples: 1500
parameters: [{name: a, min: 0.5, max: 3}, {name: b, min: 0.5, max: 4}, {name: idle, min: 0, max: 1}]
model:
  duration: 120
  tolerance: 1e-5
  states: [{name: u, initial: 1, rate: "a + u*u*v - u - b*u"}, {name: v, initial: 1, rate: "u*(b - u*v)"}]
  outputs: `
	for _, outputs := range []string{
		`[{name: path, value: "series(u, 160)"}]`,
		`[{name: swing, value: "peak(t > 100 ? u : 0) - trough(t > 100 ? u : 99)"}, {name: usual, value: "mean(v)"}]`,
	} {
		e := explored(kindtest.New(t), "", spec+outputs)
		steady := e.behaviour("steady")
		e.Between("the probability of a steady state", steady.Probability.Value, 0.73, 0.80)
		var cycling float64 // the slowest cycles may be a cluster of their own
		for _, b := range e.Behaviours {
			if strings.Contains(b.Name, "cycl") {
				cycling += b.Probability.Value
			}
		}
		e.Between("that of a cycle", cycling, 0.20, 0.27)
		uniform, agree := e.out.Files[explore.UniformFile], 0.0
		a, b := e.Column(uniform, "a"), e.Column(uniform, "b")
		for i, id := range e.Column(uniform, explore.BehaviourColumn) {
			if (id == float64(steady.ID)) == (b[i] < 1+a[i]*a[i]) {
				agree++
			}
		}
		e.Between("the share on the right side of the border", agree/float64(len(a)), 0.975, 1)
		if last := e.Importance[2]; last.Parameter != "idle" || last.Lower > 0 || e.Importance[1].Lower < 0.05 {
			t.Errorf("the importances are %+v", e.Importance)
		}
	}
}

func TestRunsThatHaveNotSettledAreCounted(t *testing.T) {
	e := explored(kindtest.New(t), "", `
budget: {runs: 300}
parameters: [{name: k, min: 0.01, max: 100, scale: log}]
model: {duration: 10, states: [{name: x, initial: 1, rate: "-k*x"}], outputs: [{name: left, value: x}]}`)
	// A run twice as long changes x by over 1% of its usual range while k is below 0.47.
	e.Between("the uniform share", e.Unsettled.Share.Uniform, 0.37, 0.46)
	e.says("the model was not seen to settle")
	if u := e.Unsettled; u.CheckedLearned == 0 || u.CheckedUniform == 0 || u.CheckedLearned+u.CheckedUniform != u.Checked {
		t.Errorf("the counts are %+v", u)
	}
}

func TestARunHasSettledOnceItsOutputsHave(t *testing.T) {
	// x reaches its level by time 5, and total grows for ever.
	for output, unsettled := range map[string]float64{`value: x`: 0, `value: "mean(x)", window: [8, 10]`: 0, `value: total`: 1} {
		e := explored(kindtest.New(t), "", `
budget: {runs: 300}
samples: 200
parameters: [{name: level, min: 1, max: 2}]
model:
  duration: 10
  states: [{name: x, initial: 0, rate: "3*(level - x)"}, {name: total, initial: 0, rate: x}]
  outputs: [{name: y, `+output+`}]`)
		e.Between("the unsettled share with "+output, e.Unsettled.Share.Uniform, unsettled-1e-9, unsettled+1e-9)
	}
}

// By its Lyapunov exponent, the logistic map is chaotic for 38.5% of rates from 3 to 4.
func TestChaosThatNearlyRepeatsIsNoCycle(t *testing.T) {
	e := explored(kindtest.New(t), "", `
budget: {runs: 300}
samples: 1500
parameters: [{name: r, min: 3, max: 4}]
model: {steps: 200, states: [{name: x, initial: 0.3, next: "r*x*(1 - x)"}], outputs: [{name: x, value: "series(x, 200)"}]}`)
	var chaos float64
	for _, b := range e.Behaviours {
		if strings.Contains(b.Name, "wanders") {
			chaos += b.Probability.Value
		}
	}
	e.Between("the probability of chaos", chaos, 0.36, 0.41)
	// The period doubles at 1 + √6 and at 3.54409.
	for name, truth := range map[string]float64{"period at 2": math.Sqrt(6) - 2, "period at 4": 2.54409 - math.Sqrt(6)} {
		testkit.Near(t, name, e.behaviour(name).Probability.Value, truth, 0.025)
	}
}

func TestProbabilitiesMindPriorsConstraintsAndDiscreteParameters(t *testing.T) {
	e := explored(kindtest.New(t), "", `
samples: 1000
parameters:
  - {name: a, prior: {exponential: {rate: 1}}}
  - {name: b, prior: {exponential: {rate: 1}}}
  - {name: mode, choices: [off, on], prior: {weights: [9, 1]}}
constraints: ["a < b"]
model: {outputs: [{name: y, value: 'mode == "on" ? a : 0', max: 8}]}`)
	// The lesser of two such times has twice the rate.
	truths := map[string]float64{"y == 0": 0.9, "y > 1": 0.1 * math.Exp(-2), "y > 5": 0.1 * math.Exp(-10)}
	check := func() {
		for where, truth := range truths {
			p := e.probability(where)
			e.holds(p, truth)
			e.Between(where+": the width", (p.Upper-p.Lower)/truth, 0, 1.5)
		}
	}
	check()
	e.Between("the weights' sum", floats.Sum(e.Column(e.out.Files[explore.SamplesFile], runs.WeightColumn))+floats.Sum(e.Column(e.out.Files[explore.UniformFile], runs.WeightColumn)), 1-1e-9, 1+1e-9)
	// The first release stored no weights.
	for _, name := range []string{explore.SamplesFile, explore.UniformFile} {
		e.out.Files[name] = bytes.Replace(e.out.Files[name], []byte(runs.WeightColumn), []byte("other"), 1)
	}
	check()
}

func TestNamedBehavioursComeFirstAndOneThatNoRunShowsHasABound(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, "x1^3")+`
behaviours: [{name: high, where: "y1 > 0.5"}, {name: some, where: "y1 > 0.01 && x2 < 0.5"}, {name: "beyond it", where: "y1 > 2"}]`)
	high, beyond := e.Behaviours[0], e.Behaviours[2]
	e.holds(*high.Probability, 1-math.Pow(0.5, 1.0/3))
	e.holds(*e.Behaviours[1].Probability, (1-math.Pow(0.01, 1.0/3))/2)
	for _, where := range []string{"high", "behaviour == 1", "y1 > 0.5"} {
		e.Between("the difference by "+where, e.probability(where).Value-high.Probability.Value, -1e-12, 1e-12)
	}
	if p := beyond.Probability; !p.Rough || p.Upper < 1e-3 || p.Upper > 2e-3 {
		t.Errorf("with no hit in 2,000 uniform runs, got %+v", p)
	}
	e.says("beyond it. No run showed it, so the runs cannot tell its probability, only that it is below 0.1")
	e.says("a continuum of outputs")
}

func TestALabelIsABehaviourAndStaysText(t *testing.T) {
	b := kindtest.New(t)
	const model = `
parameters: [{name: x, min: 0, max: 1}]
model: {outputs: [{name: state, value: 'x < 0.2 ? "none" : if(x < 0.99, "liquid", "gas")', choices: [gas, liquid, none]}]}`
	e := explored(b, "first", "budget: {runs: 500}"+model)
	for label, truth := range map[string]float64{"none": 0.2, "liquid": 0.79, "gas": 0.01} {
		found := e.behaviour("state is " + label)
		e.holds(*found.Probability, truth)
		e.holds(e.probability(found.Where), truth)
		if found.Typical.Outputs["state"] != label {
			t.Errorf("the typical run of %s is %v", label, found.Typical)
		}
	}
	if more := explored(b, "", "from: {job: first}\nbudget: {runs: 600}"); more.FailedRuns > 0 || len(more.Behaviours) != 3 {
		t.Errorf("going on gives %+v", more.Behaviours)
	}
	drawn := testkit.Must(explore.Sample(t.Context(), e.out.File, job.SampleRequest{N: 20, Where: `state == "gas"`}))
	b.Tables["drawn"] = drawn.Points.CSV()
	made := b.Run("", "kind: simulate\npoints: {dataset: drawn}%s", model).Files[job.RunsFile]
	b.Between("the runs that give gas", float64(strings.Count(string(made), ",gas,")), 16, 20)
}

func TestRangesHoldForBothBatches(t *testing.T) {
	e := explored(kindtest.New(t), "", strings.Replace(kindtest.UnitCube(2, "exp(-12*x1^6)", "x2"), "y1,", "y1, scale: log,", 1))
	for _, name := range []string{explore.SamplesFile, explore.UniformFile} {
		ids := e.Column(e.out.Files[name], explore.BehaviourColumn)
		for _, b := range e.Behaviours {
			for _, r := range b.Ranges {
				var inside []bool
				for i, y := range e.Column(e.out.Files[name], r.Output) {
					if ids[i] == float64(b.ID) {
						inside = append(inside, r.Low <= y && y <= r.High)
					}
				}
				all := len(inside)
				outside := len(slices.DeleteFunc(inside, func(is bool) bool { return is }))
				e.Between(fmt.Sprint("the runs of ", name, " outside ", r), float64(outside), 0, 0.1*float64(all))
			}
		}
	}
}
