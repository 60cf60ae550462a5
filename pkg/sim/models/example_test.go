package models_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
)

// The flow through the bundled borehole, at the centre of its ranges.
func Example() {
	ctx := context.Background()
	model, parameters, constraints, _ := models.Expand(&sim.Model{Builtin: "borehole"}, nil, nil)
	s, _ := space.New(parameters, constraints)
	simulator, traits, _ := models.Compile(ctx, model, s, nil)

	centre := []float64{0.1, 25050, 89335, 1050, 89.55, 760, 1400, 10950}
	answers, _ := simulator.Run(ctx, &sim.Batch{Points: rows.Of(centre)})
	fmt.Printf("%s = %.4f\n", traits.Outputs[0].Name, answers.Outputs.At(0, 0))
	// Output: y = 70.8729
}
