package simulate_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/simulate"
	"github.com/gamut-sim/gamut/pkg/space"
)

// The square of a normal draw about m has the mean m² + 1, whose slope is 2m.
func Example() {
	parameters, _ := space.New([]space.Parameter{{Name: "m", Min: new(0.0), Max: new(2.0)}}, nil)
	model, _, _ := equations.Compile(&sim.Model{Outputs: []sim.Output{{Name: "y", Value: "(m + normal())^2"}}}, parameters)
	simulation := simulate.New(simulate.Problem{
		Points: rows.Of([]float64{2}), Seeds: []int32{1}, Replicates: 10000, Outputs: 1, By: []int{0},
	})

	_, _ = new(driver.Driver).Experiment(context.Background(), simulation, model)
	e := simulation.Finish()
	fmt.Printf("y = %.0f ± %.2f, dy/dm = %.0f ± %.2f\n", e.Means[0].Values[0], e.Means[0].Errors[0], e.Slopes[0].Values[0], e.Slopes[0].Errors[0])
	// Output: y = 5 ± 0.04, dy/dm = 4 ± 0.02
}
