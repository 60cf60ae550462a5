package explore_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/engine"
	learning "github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

func TestConstantOutputsAreSetAsideAndNamed(t *testing.T) {
	b := kindtest.New(t)
	one := explored(b, "", kindtest.UnitCube(1, "7", "x1^4"))
	if !slices.Equal(one.Measured.Constant, []string{"y1"}) || !one.Entropy.Improved {
		t.Errorf("measured %+v with %+v, want y1 set aside and a gain on y2", one.Measured, one.Entropy)
	}
	all := explored(b, "", kindtest.UnitCube(2, "7", "0*x1"))
	all.notes("Nothing varies")
	if all.Entropy != nil || all.Method != learning.Uniform {
		t.Errorf("with nothing varying, the method is %s and the entropy %+v", all.Method, all.Entropy)
	}
}

func TestAnOutputsUnitsChangeNothingButItsEntropy(t *testing.T) {
	b := kindtest.New(t)
	plain, scaled := explored(b, "", kindtest.UnitCube(2, "x1^3", "x1*x2")), explored(b, "", kindtest.UnitCube(2, "x1^3", "1024*(x1*x2)"))
	if !bytes.Equal(plain.out.Files[explore.ProposalFile], scaled.out.Files[explore.ProposalFile]) {
		t.Error("the proposals differ")
	}
	b.Between("the change in gain", scaled.Entropy.Gain-plain.Entropy.Gain, -1e-9, 1e-9)
	b.Between("the change in entropy, less ln 1024", scaled.Entropy.Learned-plain.Entropy.Learned-math.Log(1024), -1e-9, 1e-9)
}

func TestAPointMassGivesWayToTheContinuumBesideIt(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(1, "max(0, x1 - 0.9)"))
	e.Between("the share above 0.9", e.share(explore.SamplesFile, "x1", above(0.9)), 0.9, 1)
}

func TestNoGainIsClaimedOnPureNoise(t *testing.T) {
	b := kindtest.New(t)
	var scores []float64
	for seed := range 20 {
		e := explored(b, "", fmt.Sprintf("seed: %d\nbudget: {runs: 300}\nsamples: 1000\n", seed)+kindtest.UnitCube(2, "normal()"))
		if e.Entropy.Improved {
			t.Errorf("seed %d claims a gain: %+v", seed, e.Entropy)
		}
		scores = append(scores, e.Entropy.Gain/e.Entropy.GainSE)
	}
	// The true gain is zero, so a right standard error makes these standard normal,
	// but for the half that lose, and give way to the uniform proposal.
	b.Between("the deviation of gain over its error", math.Sqrt(2*stat.MomentAbout(2, scores, 0, nil)), 0.55, 1.45)
}

func TestASpreadThatIsOnlyNoiseIsCalledSo(t *testing.T) {
	b := kindtest.New(t)
	model := kindtest.UnitCube(1, "(0.1 + x1)*normal()")
	single := explored(b, "", model+"samples: 10000")
	single.notes("is noise", "mean does not move")

	spread := explored(b, "", model+"replicates: 50\naggregate: sd\nbudget: {runs: 20000}\nsamples: 300")
	b.Between("the share of noise in the deviations", spread.Noise.Share, 0, 0.15)
	x, sd := b.Column(spread.out.Files[explore.SamplesFile], "x1"), b.Column(spread.out.Files[explore.SamplesFile], "y1_sd")
	intercept, slope := stat.LinearRegression(x, sd, nil, false)
	b.Between("the deviation at 0", intercept, 0.08, 0.12)
	b.Between("its slope", slope, 0.95, 1.05)
}

func TestTheShareOfNoiseIsItsShareOfTheVariance(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(1, "x1 + 0.2*normal()")+"samples: 10000")
	want := 0.04 / stat.Variance(e.Column(e.out.Files[explore.SamplesFile], "y1"), nil)
	e.Between("the share of noise", e.Noise.Share, 0.85*want, 1.15*want)
}

func TestFailuresAreKeptCountedAvoidedAndExplained(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(3, "x2 + 0*sqrt(0.9 - x1)", "x3"))
	kept := e.share(job.RunsFile, "y1", math.IsNaN) * float64(e.Runs)
	if e.FailedRuns == 0 || math.Round(kept) != float64(e.FailedRuns) {
		t.Errorf("%d runs are counted as failed, and runs.csv holds %g", e.FailedRuns, kept)
	}
	e.Between("the uniform share that fails", e.Failures.Share.Uniform, 0.08, 0.12)
	e.Between("the learned share that fails", e.Failures.Share.Learned, 0, 0.05)
	if rule := e.Failures.Rule; rule == nil || rule.Text != "x1 > 0.9" {
		t.Errorf("the rule is %+v, want x1 > 0.9", rule)
	}
}

func TestATailWithNoEndIsNamedAndLeavesRoomForTheOrdinaryRange(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(1, "1/x1")+"budget: {runs: 10000}")
	e.notes("y1 has a heavy tail above")
	e.Between("the share below 20", e.share(explore.SamplesFile, "y1", below(20)), 0.25, 0.75)
	e.Between("the finite share", e.share(explore.SamplesFile, "y1", below(math.Inf(1))), 1, 1)
}

func TestTwoNarrowDistantRegionsAreBothKept(t *testing.T) {
	bump := func(a, b float64) string { return fmt.Sprintf("exp(-((x1 - %v)^2 + (x2 - %v)^2)/0.002)", a, b) }
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, bump(0.2, 0.3)+" - "+bump(0.8, 0.7))+"budget: {runs: 5000}")
	e.Between("the share above 0.1", e.share(explore.SamplesFile, "y1", above(0.1)), 0.35, 0.55)
	e.Between("the share below -0.1", e.share(explore.SamplesFile, "y1", below(-0.1)), 0.35, 0.55)
}

func TestFiftyParametersStayInsideAndLearn(t *testing.T) {
	terms := make([]string, 50)
	for i := range terms {
		terms[i] = fmt.Sprint("x", i+1)
	}
	e := explored(kindtest.New(t), "", kindtest.UnitCube(50, strings.Join(terms, " + "))+"budget: {runs: 4000}\nsamples: 500")
	for _, name := range terms {
		e.Between("the share of "+name+" inside", e.share(explore.SamplesFile, name, func(x float64) bool { return x >= 0 && x <= 1 }), 1, 1)
	}
	e.Between("the gain", e.Entropy.Gain, 0.7, math.Log(50)-e.Entropy.Uniform+0.15)
}

func TestIntegersAndChoicesAreEvenAndWrittenAsSuch(t *testing.T) {
	e := explored(kindtest.New(t), "", `
parameters: [{name: n, min: 1, max: 3, type: integer}, {name: policy, choices: [none, masks]}, {name: x, min: 0, max: 1}]
model: {outputs: [{name: y, value: 'if(policy == "masks" && n == 3, x, 0)'}]}`)
	for n := 1.0; n <= 3; n++ {
		e.Between("a uniform share", e.share(explore.UniformFile, "n", func(v float64) bool { return v == n }), 0.3, 0.37)
	}
	learned := e.out.Files[explore.SamplesFile]
	e.Between("the share of the one pair that varies", float64(bytes.Count(learned, []byte("\n3,masks,")))/2000, 0.85, 1)
}

func TestATinyFeasibleShareIsDrawnFromUniformly(t *testing.T) {
	spec := kindtest.UnitCube(10, "x1", "x2 + x3") + `constraints: ["x1+x2+x3+x4+x5+x6+x7+x8+x9+x10 <= 1"]`
	e := explored(kindtest.New(t), "", spec)
	for _, file := range []string{explore.UniformFile, explore.SamplesFile, job.RunsFile} {
		sums := make([]float64, 2000)
		for i := range 10 {
			weights := e.Column(e.out.Files[file], fmt.Sprint("x", i+1))
			for row, w := range weights {
				sums[row] += w
			}
			if file == explore.UniformFile {
				e.Between("a uniform mean", stat.Mean(weights, nil), 1.0/11-0.01, 1.0/11+0.01)
			}
		}
		e.Between("the greatest sum in "+file, slices.Max(sums), 0.9, 1+1e-12)
	}
	if !e.Entropy.Improved {
		t.Errorf("no gain: %+v", e.Entropy)
	}
}

func TestNamesAndNumbersAreReadAsWritten(t *testing.T) {
	e := explored(kindtest.New(t), "", `
budget: {runs: 100}
samples: 50
parameters: [{name: β, min: 1e-3, max: 1}]
model:
  steps: 2
  states: [{name: y, initial: 1, next: β*y}, {name: N, initial: 0, next: N + y}, {name: on, initial: 1e-3, next: on}]
  outputs: [{name: total, value: N + on}]`)
	samples := e.out.Files[explore.SamplesFile]
	totals := e.Column(samples, "total")
	for i, beta := range e.Column(samples, "β") {
		e.Between("the total, less 1.001 + β", totals[i]-1.001-beta, -1e-12, 1e-12)
	}
}

func TestOutputsOnACurveAreMeasuredAlongIt(t *testing.T) {
	e := explored(kindtest.New(t), "", kindtest.UnitCube(2, "cos(3*(x1*x2)^2)", "sin(3*(x1*x2)^2)", "(x1*x2)^2"))
	if e.Measured.Dimensions != 1 {
		t.Errorf("measured %+v, want one dimension", e.Measured)
	}
	e.Between("the share in the helix's far half", e.share(explore.SamplesFile, "y3", above(0.5)), 0.4, 0.6)
}

func TestALogScaleAndARangeOfInterestSteerTheDraws(t *testing.T) {
	b := kindtest.New(t)
	const spec = "parameters: [{name: x, min: 0, max: 1}]\nmodel: {outputs: [{name: y, value: %q, %s}]}"
	logged := explored(b, "", fmt.Sprintf(spec, "1e-4 + x", "scale: log"))
	b.Between("the share in the lower two decades of four", logged.share(explore.SamplesFile, "y", below(1e-2)), 0.4, 0.6)
	ranged := explored(b, "", fmt.Sprintf(spec, "100*x", "min: 40, max: 42"))
	b.Between("the share in the range", ranged.share(explore.SamplesFile, "y", func(y float64) bool { return y >= 40 && y <= 42 }), 0.8, 1)
}

func TestASeriesIsReducedToTheComponentsThatItHas(t *testing.T) {
	e := explored(kindtest.New(t), "", `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
model:
  steps: 40
  states: [{name: x, initial: 0, next: "a^5*sin(t/3) + b^5*cos(t/3)"}]
  outputs: [{name: wave, value: "series(x, 40)"}]`)
	if r := e.Measured.Reductions; len(r) != 1 || r[0].Columns != 40 || r[0].Components != 2 || r[0].Variance < 0.9999 {
		t.Errorf("the reductions are %+v, want 40 columns in 2 components that keep everything", r)
	}
	e.Between("the share with a⁵ above a half", e.share(explore.SamplesFile, "a", above(math.Pow(0.5, 0.2))), 0.4, 0.6)
}

func TestExploreFaultsAreNamedAtSubmission(t *testing.T) {
	b := kindtest.New(t)
	const x = "parameters: [{name: x, min: 0, max: 1}]\n"
	const y = "model: {outputs: [{name: y, value: x}]}\n"
	for spec, want := range map[string]string{
		y + "parameters: [{name: x, min: -3, max: 1, scale: log}]":                             "parameters[0]",
		y + "parameters: [{name: x, min: 0, max: 1}, {name: x, min: 0, max: 2}]":               "parameters[0]",
		y + "parameters: [{name: x, min: 0, max: 1}, {name: y, min: 0, max: 2}]":               "parameters[1]",
		y + "parameters: [{name: x, min: 0, max: 1}, {name: seed, value: 2}]":                  "seed",
		x + "model: {outputs: [{name: c, value: series(I, 40)}]}":                              "quote",
		x + "model: {outputs: [{name: behaviour, value: x}]}":                                  "two columns",
		x + y + `constraints: ["x > 0.6", "x < 0.4"]`:                                          "constraints",
		x + y + "budget: {runs: 5}":                                                            "budget.runs: must be at least",
		x + y + `behaviours: [{name: a, where: "z > 1"}]`:                                      "behaviours[0].where",
		x + `model: {outputs: [{name: y, value: "x > 0 ? 'a' : 'c'", choices: [a, b]}]}`:       "not among the choices",
		x + `model: {outputs: [{name: y, value: x, choices: [a, b]}]}`:                         "in quotes",
		x + `model: {outputs: [{name: y, value: "'a'", choices: [a, b]}]}` + "\nreplicates: 2": "needs numbers",
		x + y + "aggregate: sd":                                                  "needs replicates",
		x + y + "replicates: 5\naggregate: meen":                                 `"mean"`,
		x + y + "method: pathwise\npathwise: {surrogate: gumbel}":                "is for agent models",
		x + "method: pathwise\nmodel: {outputs: [{name: y, value: poisson(x)}]}": "jumps",
		"parameters: [{name: x, value: 1}]\n" + y:                                "nothing to explore",
		"model: {builtin: sir}\nmethod: reweight\npathwise: {surrogate: gumbel}": "would not be used",
	} {
		b.Refuses("kind: explore\n"+spec, want)
	}
}

func TestEveryFaultOfASpecIsListedAtOnce(t *testing.T) {
	_, err := engine.Read(t.Context(), []byte(`
kind: explore
methd: auto
clusters: 1000
budget: {runs: many}
parameters: [{name: x, min: 0, max: 1}]
model: {outputs: [{name: y, value: "x + z"}, {name: w, value: "sin(x"}]}`), engine.Inputs{})
	for _, want := range []string{"methd", "clusters", "budget.runs", "model.outputs[0].value", "model.outputs[1].value", "5"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is missing from: %v", want, err)
		}
	}
}

func TestDifferencesBelowAnOutputsResolutionGainNothing(t *testing.T) {
	gain := func(more string) float64 {
		return explored(kindtest.New(t), "", "parameters: [{name: x, min: 0, max: 1}]\nbudget: {runs: 500}\nmodel: {outputs: [{name: y, value: 'x^100'"+more+"}]}").Entropy.Gain
	}
	// Nearly all uniform runs lie in one cell, so the gain is near the logarithm of the cells.
	b := kindtest.New(t)
	b.Between("the gain by default", gain(""), math.Log(256)-0.7, math.Log(256))
	b.Between("the gain at a resolution of 0.1", gain(", resolution: 0.1"), math.Log(11)-0.4, math.Log(11))
}
