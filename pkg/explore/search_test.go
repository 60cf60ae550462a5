package explore_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// countingModel is a function whose runs have a counted work. Derivatives multiply that.
type countingModel struct {
	function
	work            func(x []float64) float64
	derivatives     float64
	withDerivatives int // counts those runs
}

func (m *countingModel) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers, err := m.function.Run(ctx, batch)
	for i := range batch.Points.Rows {
		if answers.Work = append(answers.Work, m.work(batch.Points.Row(i))); batch.Derivatives != "" {
			answers.Work[i] *= m.derivatives
			m.withDerivatives++
		}
	}
	return answers, err
}

// span is the distance between the ends of a chain of length 1, whose joints are
// straight at scattered values. The prior gives about 1/√links.
func span(x []float64) float64 {
	var angle, across, along float64
	for i, joint := range x {
		angle += 2 * math.Pi * (joint - 0.5 - 0.35*math.Sin(float64(i*i)))
		across, along = across+math.Sin(angle), along+math.Cos(angle)
	}
	return math.Hypot(across, along) / float64(len(x))
}

func TestAnOutputThatNeedsEveryParameterRightIsFound(t *testing.T) {
	for _, traits := range []sim.Traits{{}, {Smooth: true}} {
		r := explored(t, 40, explore.Problem{Runs: 3000, Samples: 500, Seed: 1, Traits: traits}, function(span))
		if reach := math.Exp(r.Entropy.Learned); reach < 0.8 || r.Runs.Len() != 3000 {
			t.Errorf("with %+v, %d runs reach %.2f of the outputs", traits, r.Runs.Len(), reach)
		}
	}
}

func TestTheSearchIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var samples [2][]float64
	for i, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		samples[i] = explored(t, 20, explore.Problem{Runs: 1500, Samples: 50, Seed: 1}, function(span)).Samples.Points.Data
	}
	if !slices.Equal(samples[0], samples[1]) {
		t.Error("the samples differ")
	}
}

func TestAThousandParametersWork(t *testing.T) {
	r := explored(t, 1000, explore.Problem{Runs: 600, Samples: 100, Seed: 1}, function(func(x []float64) float64 { return math.Pow(x[500], 20) }))
	if r.Entropy.Gain < 1.5 {
		t.Errorf("the gain is %.2f nats", r.Entropy.Gain)
	}
}

// One parameter's share strays by 0.02 or so with the seed, so this takes the root mean square of many.
func TestUnusedParametersKeepTheirPrior(t *testing.T) {
	const seeds, unused = 4, 6
	squares := 0.0
	for seed := range int64(seeds) {
		r := explored(t, 2+unused, explore.Problem{Runs: 1500, Samples: 2000, Seed: 1 + seed}, function(func(x []float64) float64 { return math.Exp(-30 * (x[0] + x[1])) }))
		for j := range unused {
			inner := slices.DeleteFunc(r.Samples.Points.Column(2+j), func(x float64) bool { return math.Abs(x-0.5) > 0.475 })
			squares += math.Pow(0.95-float64(len(inner))/2000, 2) / (seeds * unused)
		}
	}
	testkit.Near(t, "the departure from 5% of the share in the outer 5%", math.Sqrt(squares), 0, 0.03)
}

func TestSlowRunsThatAddNothingAreDrawnLess(t *testing.T) {
	slow := func(x []float64) bool { return x[1] > 0.5 }
	model := &countingModel{function: func(x []float64) float64 { return math.Pow(x[0], 8) }, work: func(x []float64) float64 {
		return map[bool]float64{false: 1, true: 100}[slow(x)]
	}}
	samples := explored(t, 2, explore.Problem{Runs: 1500, Samples: 1000, Seed: 1}, model).Samples
	drawn := samples.Filter(func(row int) bool { return slow(samples.Points.Row(row)) })
	// The measuring mixture keeps to the prior there, so that probabilities hold.
	testkit.Near(t, "their share, which is half under the prior", float64(drawn.Len())/1000, 0.22, 0.1)
}

func TestAutoGivesTheRunsOfExpensiveDerivativesToReweighting(t *testing.T) {
	model := &countingModel{function: func(x []float64) float64 { return math.Pow(x[0], 8) }, work: func([]float64) float64 { return 1 }, derivatives: 50}
	r := explored(t, 1, explore.Problem{Runs: 25_000, Samples: 1000, Seed: 1, Traits: sim.Traits{Smooth: true}}, model)
	if model.withDerivatives == 0 || model.withDerivatives > 100 || r.Method != explore.Reweight || r.Runs.Len() < 24_900 {
		t.Errorf("%d of %d runs had derivatives, and the method is %s", model.withDerivatives, r.Runs.Len(), r.Method)
	}
	testkit.Near(t, "the entropy", r.Entropy.Learned, 0, 0.06)
}
