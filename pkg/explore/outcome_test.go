package explore_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// function is a model with one output, whose derivatives are finite differences.
type function func(x []float64) float64

func (f function) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 1)}
	if batch.Derivatives != "" {
		answers.Jacobians = rows.New(batch.Points.Rows, batch.Points.Cols)
	}
	for i := range batch.Points.Rows {
		x := append([]float64(nil), batch.Points.Row(i)...)
		answers.Outputs.Data[i] = f(x)
		for j := range answers.Jacobians.Cols {
			at := x[j]
			x[j] *= 1 + 1e-7
			answers.Jacobians.Row(i)[j] = (f(x) - answers.Outputs.Data[i]) / (x[j] - at)
			x[j] = at
		}
	}
	return answers, nil
}

// explored explores a model on the unit cube.
func explored(t *testing.T, dim int, p explore.Problem, f sim.Simulator) *explore.Report {
	parameters := make([]space.Parameter, dim)
	for i := range parameters {
		parameters[i] = space.Parameter{Name: fmt.Sprint("x", i), Min: new(0.0), Max: new(1.0)}
	}
	p.Space, p.Outputs, p.Clusters = testkit.Must(space.New(parameters, nil)), []entropy.Output{{Name: "y", Width: 1}}, 1
	e := testkit.Must(explore.New(p))
	testkit.Must(new(driver.Driver).Experiment(t.Context(), e, f))
	return testkit.Must(e.Report(t.Context()))
}

// The greatest entropy is ln 2 = 0.69.
func TestALargeBudgetEvensOutWhatAFitSmoothsOver(t *testing.T) {
	testkit.Study(t)
	r := explored(t, 3, explore.Problem{Runs: 50_000, Samples: 20_000, Seed: 1}, function(func(x []float64) float64 {
		return math.Pow(math.Sin(9*x[0])*math.Sin(9*x[1])*math.Sin(9*x[2]), 3)
	}))
	if r.Entropy.Learned < 0.585 {
		t.Errorf("the entropy is %.3f", r.Entropy.Learned)
	}
}

func TestOutputsThatAreAlreadyEvenMostlyKeepTheUniformProposal(t *testing.T) {
	uniform := 0
	for seed := range int64(6) {
		r := explored(t, 2, explore.Problem{Runs: 4000, Samples: 100, Seed: seed, Flow: explore.FlowSpec{Layers: new(0)}}, function(func(x []float64) float64 { return x[0] }))
		if r.Method == explore.Uniform {
			uniform++
		}
	}
	if uniform < 5 {
		t.Errorf("%d seeds of 6 do", uniform)
	}
}

// The first wide batch alone finds this corner about one time in three.
func TestTheEndsOfRangesAreSearchedUntilSomethingVaries(t *testing.T) {
	found := 0
	for seed := range int64(20) {
		r := explored(t, 2, explore.Problem{Runs: 2000, Samples: 100, Seed: seed, Flow: explore.FlowSpec{Layers: new(0)}}, function(func(x []float64) float64 {
			return max(1e-5-x[0]-x[1], 0)
		}))
		found += r.Measured.Dimensions
	}
	if found < 13 {
		t.Errorf("%d seeds of 20 found the corner", found)
	}
}

// From a standard normal flow, and not a wide one, it reaches −4.2 nats.
func TestThePathwiseMethodReachesTinyRates(t *testing.T) {
	r := explored(t, 2, explore.Problem{Method: explore.Pathwise, Runs: 5000, Samples: 2000, Seed: 1}, function(func(x []float64) float64 {
		return math.Exp(-100 * (x[0] + x[1]))
	}))
	testkit.Near(t, "the entropy", r.Entropy.Learned, 0, 1.5)
}

// With the gradient from near neighbours alone, it reaches about −0.9 nats.
func TestThePathwiseMethodMovesFar(t *testing.T) {
	r := explored(t, 8, explore.Problem{Method: explore.Pathwise, Runs: 10_000, Samples: 2000, Seed: 1}, function(floats.Prod))
	testkit.Near(t, "the entropy", r.Entropy.Learned, 0, 0.4)
}
