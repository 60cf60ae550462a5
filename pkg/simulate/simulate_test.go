package simulate

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// coin puts out 100 + bernoulli(p), and fails for a negative p.
type coin struct{}

func (coin) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	n := batch.Points.Rows
	a := &sim.Answers{Outputs: rows.New(n, 1), Jacobians: rows.New(n, 1), Scores: rows.New(n, 1), Failures: map[int]string{}}
	for i, p := range batch.Points.Data {
		y, score := 100.0, -1/(1-p)
		if stream := random.New(int64(batch.Seeds[i]), "coin"); stream.Float64() < p {
			y, score = 101, 1/p
		}
		if p < 0 {
			a.Failures[i] = "negative"
		}
		a.Outputs.Data[i], a.Jacobians.Data[i], a.Scores.Data[i] = y, y*score, score
	}
	return a, nil
}

func run(t *testing.T, probabilities []float64, replicates int) *Estimates {
	t.Helper()
	n := len(probabilities)
	problem := Problem{Points: rows.Matrix{Rows: n, Cols: 1, Data: probabilities}, Replicates: replicates, Outputs: 1, By: []int{0}}
	for i := range n {
		problem.Seeds = append(problem.Seeds, random.RunSeed(1, i))
	}
	s := New(problem)
	if _, err := new(driver.Driver).Experiment(t.Context(), s, coin{}); err != nil || !s.Complete() {
		t.Fatal("the simulation did not finish:", err)
	}
	return s.Finish()
}

func TestFewReplicatesGiveUnbiasedSlopes(t *testing.T) {
	probabilities := make([]float64, 20_000)
	for i := range probabilities {
		probabilities[i] = 0.3
	}
	mean, sd := stat.MeanStdDev(run(t, probabilities, 3).Slopes[0].Values, nil)
	if math.Abs(mean-1) > 4*sd/math.Sqrt(20_000) || sd > 1 {
		t.Errorf("slopes have mean %g and deviation %g; the true slope is 1", mean, sd)
	}
}

func TestStandardErrorsMatchTheClosedForm(t *testing.T) {
	const p, n = 0.3, 40_000
	e := run(t, []float64{-1, p}, n)
	if !math.IsNaN(e.Means[0].Values[0]) || e.Reasons[0] != "negative" || e.Failures.Total != n {
		t.Errorf("the failing point gave %g, %q and %d failures", e.Means[0].Values[0], e.Reasons[0], e.Failures.Total)
	}
	meanError, slopeError := math.Sqrt(p*(1-p)/n), (1-2*p)/math.Sqrt(p*(1-p)*n)
	for name, c := range map[string][3]float64{
		"mean":        {e.Means[0].Values[1], 100 + p, 4 * meanError},
		"mean error":  {e.Means[0].Errors[1], meanError, 0.03 * meanError},
		"slope":       {e.Slopes[0].Values[1], 1, 4 * slopeError},
		"slope error": {e.Slopes[0].Errors[1], slopeError, 0.05 * slopeError},
	} {
		if !(math.Abs(c[0]-c[1]) <= c[2]) {
			t.Errorf("%s is %g, want %g", name, c[0], c[1])
		}
	}
}

func ExampleMean() {
	var m Mean
	for _, x := range []float64{1, 2, 6} {
		m.Add(x)
	}
	value, standardError := m.Estimate()
	fmt.Printf("%.1f ± %.2f\n", value, standardError)
	// Output: 3.0 ± 1.53
}

func TestEstimatesDoNotDependOnBatches(t *testing.T) {
	const n, replicates = 700, 7
	problem := Problem{Points: rows.New(n, 1), Seeds: random.RunSeeds(1, 0, n), Replicates: replicates, Outputs: 1, By: []int{0}}
	for i := range n {
		problem.Points.Data[i] = 0.1 + 0.8*float64(i)/n
	}
	inBatchesOf := func(size int) *Estimates {
		s := New(problem)
		for !s.Complete() {
			request, _ := s.Ask(t.Context(), driver.Left{Runs: size})
			batch := &sim.Batch{Points: request.Points, Seeds: request.Seeds}
			answers, _ := coin{}.Run(t.Context(), batch)
			if err := s.Tell(t.Context(), batch, answers); err != nil {
				t.Fatal(err)
			}
		}
		return s.Finish()
	}
	whole := inBatchesOf(n * replicates)
	for _, size := range []int{3, replicates, 2500} {
		if !reflect.DeepEqual(inBatchesOf(size), whole) {
			t.Errorf("batches of %d give other estimates than one batch", size)
		}
	}
}
