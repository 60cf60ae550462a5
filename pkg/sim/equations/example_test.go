package equations_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Growth that turns to decay at a chosen time: x ends at exp(2·turn − 2).
func Example() {
	parameters, _ := space.New([]space.Parameter{{Name: "turn", Min: new(0.0), Max: new(2.0)}}, nil)
	simulator, _, _ := equations.Compile(&sim.Model{
		Duration: new(2.0),
		States:   []sim.State{{Name: "x", Initial: "1", Rate: "t < turn ? x : -x"}},
		Outputs:  []sim.Output{{Name: "last", Value: "x"}, {Name: "top", Value: "peak(x)"}},
	}, parameters)

	answers, _ := simulator.Run(context.Background(), &sim.Batch{Points: rows.Of([]float64{1}), Derivatives: sim.Exact})
	fmt.Printf("%.5f %.5f\n", answers.Outputs.Data, answers.Jacobians.Data)
	// Output: [1.00000 2.71828] [2.00000 2.71828]
}
