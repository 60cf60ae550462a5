package emulator_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Five values of a sine and their slopes are enough to predict it.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	s, err := space.New([]space.Parameter{{Name: "x", Min: new(0.0), Max: new(4.0)}}, nil)
	check(err)
	inputs, err := emulator.NewInputs(s, gp.Bounds)
	check(err)

	var points rows.Matrix
	sine := emulator.Output{Name: "y"}
	for _, x := range []float64{0, 1, 2, 3, 4} {
		points.Append([]float64{x})
		sine.Values = append(sine.Values, math.Sin(x))
		sine.Gradients.Append([]float64{math.Cos(x)})
	}
	search := emulator.NewSearch(inputs, emulator.Data{Points: points, Outputs: []emulator.Output{sine}}, emulator.Options{})
	check(search.Finish(ctx))
	e, _, err := search.Result()
	check(err)

	predictions, err := e.Predict(ctx, rows.Of([]float64{math.Pi / 6}), true)
	check(err)
	fmt.Printf("y = %.3f, dy/dx = %.3f\n", predictions[0].Mean[0], predictions[0].Gradient.At(0, 0))
	// Output: y = 0.500, dy/dx = 0.866
}
