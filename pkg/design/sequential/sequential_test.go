package sequential

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// withData returns a design over a grid, given runs of two outputs. The first
// has a derivative, and the second lacks a value.
func withData(stages ...int) *Design {
	s := testkit.Must(space.New([]space.Parameter{{Name: "a", Min: new(0.0), Max: new(1.0)}, {Name: "b", Min: new(0.0), Max: new(1.0)}}, nil))
	points := s.Points(testkit.Must(s.LatinHypercube(context.Background(), 7, 1)))
	y, z := emulator.Output{Name: "y"}, emulator.Output{Name: "z"}
	for i := range points.Rows {
		a, b := points.At(i, 0), points.At(i, 1)
		y.Values, z.Values = append(y.Values, math.Sin(5*a)+b*b), append(z.Values, a*math.Cos(4*b))
		y.Gradients.Append([]float64{5 * math.Cos(5*a), math.NaN()})
	}
	z.Values[2] = math.NaN()
	return New(Problem{
		Inputs: testkit.Must(emulator.NewInputs(s, gp.Bounds)), Options: emulator.Options{Kernel: gp.KernelSpec{Type: gp.Matern52}, Warp: false},
		Opening:    testkit.Must(gp.NewKernel(gp.KernelSpec{Type: gp.Matern52}, []int{1, 1})),
		Candidates: design.Grid(s, 4), Stages: stages, Method: design.Exact, By: []int{1}, Slopes: []int{1},
		Earlier: Runs{Data: emulator.Data{Points: points, Outputs: []emulator.Output{y, z}}, Failures: make([]string, points.Rows)},
	})
}

func TestAStageHasTheGreatestEntropyOfAll(t *testing.T) {
	d := withData(2)
	testkit.Must(d.Propose(t.Context(), new(driver.Driver)))
	best := math.Inf(-1)
	for i := range d.Candidates.Rows {
		for j := range i {
			entropies, _, err := d.Fit().Entropies(t.Context(), d.Candidates.Pick([]int{i, j}), []int{2}, d.Slopes, false)
			best = max(best, testkit.Must(entropies, err)[0])
		}
	}
	if got := d.Chosen()[0]; math.Abs(got.Entropy-best) > 1e-6 || !got.Proved {
		t.Errorf("the stage is %+v, and enumeration finds %g", got, best)
	}
}

func TestLaterStagesKnowOfEarlierOnes(t *testing.T) {
	d := withData(1, 1, 1)
	testkit.Must(d.Propose(t.Context(), new(driver.Driver)))
	var points rows.Matrix
	sum := 0.0
	for _, stage := range d.Chosen() {
		points.Extend(d.Candidates.Pick(stage.Candidates))
		sum += stage.LogDet
	}
	_, whole, err := d.Fit().Entropies(t.Context(), points, []int{3}, d.Slopes, false)
	if err != nil || math.Abs(sum-whole[0]) > 1e-6 {
		t.Errorf("the stages add up to %g, and the whole is %v (%v)", sum, whole, err)
	}
}

func TestDefaultStagesAddUp(t *testing.T) {
	for size := 1; size < 200; size++ {
		stages, sum := DefaultStages(size, 1+size%9, 1+size%3, size%20), 0
		for _, stage := range stages {
			sum += stage
		}
		if sum != size || slices.Min(stages) < 1 {
			t.Errorf("%d runs are split into %v", size, stages)
		}
	}
}

func ExampleDefaultStages() {
	fmt.Println(DefaultStages(40, 4, 1, 0))
	// Output: [15 2 2 3 3 4 4 5 2]
}
