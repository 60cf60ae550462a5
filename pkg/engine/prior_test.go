package engine_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

const withPriors = `
parameters:
  - {name: load, prior: {normal: {mean: 50, sd: 8}}, min: -100}
  - {name: k, prior: {lognormal: {mu: -1, sigma: 0.5}}}
  - {name: w, choices: [3, 1, 2], prior: {weights: [1, 18, 1]}}
`

const decay = `
model:
  duration: 1
  states: [{name: x, initial: load, rate: -k*x}]
  outputs: [{name: y, value: x + w}]
`

// runWithPriors runs a job on the parameters above. Any job that it names is earlier.
func runWithPriors(t *testing.T, spec string, earlier *engine.Output) *engine.Output {
	t.Helper()
	inputs := engine.Inputs{Job: func(context.Context, string) (job.Files, error) { return earlier.File, nil }}
	out, err := engine.Run(t.Context(), []byte(spec+withPriors), inputs, engine.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func numbersIn(csv []byte, column string) []float64 {
	t := testkit.Must(table.Read(csv, table.Options{}))
	return testkit.Must(t.Numbers(testkit.Must(t.Find(column))))
}

func TestSimulationsAndExplorationsDrawFromThePrior(t *testing.T) {
	simulated := runWithPriors(t, "kind: simulate\nderivatives: true\npoints: {sobol: 2048}"+decay, nil)
	explored := runWithPriors(t, "kind: explore\nbudget: {runs: 500}\nsamples: 4000"+decay, nil)
	for _, csv := range [][]byte{simulated.Files["runs.csv"], explored.Files["uniform.csv"]} {
		mean, sd := stat.MeanStdDev(numbersIn(csv, "load"), nil)
		testkit.Near(t, "the mean load", mean, 50, 0.4)
		testkit.Near(t, "its deviation", sd, 8, 0.3)
		testkit.Near(t, "the mean k", stat.Mean(numbersIn(csv, "k"), nil), math.Exp(-1+0.125), 0.01)
		testkit.Near(t, "the mean w", stat.Mean(numbersIn(csv, "w"), nil), 1.15, 0.025)
	}
	if !strings.HasPrefix(string(explored.Files["proposal.json"]), `{"version":2,`) {
		t.Errorf("the proposal begins %.20s", explored.Files["proposal.json"])
	}
}

func TestADesignCoversThePriorsRangeAndEveryChoice(t *testing.T) {
	grid := runWithPriors(t, "kind: design\nsize: 12\ncandidates: {grid: 2}", nil).Files["design.csv"]
	testkit.Near(t, "the least load", slices.Min(numbersIn(grid, "load")), 50-8*3.0902, 1e-3)
	testkit.Near(t, "the greatest k", slices.Max(numbersIn(grid, "k")), math.Exp(-1+0.5*3.0902), 1e-3)
	testkit.Near(t, "the mean w", stat.Mean(numbersIn(grid, "w"), nil), 2, 1e-12)
	for _, load := range numbersIn(runWithPriors(t, "kind: design\nsize: 15", nil).Files["design.csv"], "load") {
		testkit.Near(t, "a freely placed load", load, 50, 8*3.1)
	}
}

func TestAnEmulatorIsRightOverThePrior(t *testing.T) {
	explored := runWithPriors(t, "kind: explore\nbudget: {runs: 500}\nsamples: 100"+decay, nil)
	// An exploration's points reach far into the tails, and leave an error of 2% to 5% in the middle.
	for candidates, tolerance := range map[string]float64{"": 0.05, "\ncandidates: {job: explored}\nderivatives: true": 0.1} {
		out := runWithPriors(t, "kind: design\nstages: [30, 10]"+candidates+decay, explored)
		predicted := testkit.Must(emulate.Predict(t.Context(), out.File, []byte("load,k,w\n50,0.4,1\n66,0.2,1\n"), false)).CSV()
		for i, want := range []float64{50*math.Exp(-0.4) + 1, 66*math.Exp(-0.2) + 1} {
			testkit.Near(t, "a prediction"+candidates, numbersIn(predicted, "y")[i], want, tolerance*want)
		}
	}
}
