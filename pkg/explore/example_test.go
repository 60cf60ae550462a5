package explore_test

import (
	"context"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// power is a simulator whose output is small for all but the largest inputs.
type power struct{}

func (power) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	outputs := rows.New(batch.Points.Rows, 1)
	for i, x := range batch.Points.Data {
		outputs.Data[i] = math.Pow(x, 20)
	}
	return &sim.Answers{Outputs: outputs}, nil
}

func Example() {
	ctx := context.Background()
	s, _ := space.New([]space.Parameter{{Name: "x", Min: new(0.0), Max: new(1.0)}}, nil)
	exploration, err := explore.New(explore.Problem{Space: s, Outputs: []entropy.Output{{Name: "y", Width: 1}}, Runs: 1000})
	if err != nil {
		panic(err)
	}
	if _, err := new(driver.Driver).Experiment(ctx, exploration, power{}); err != nil {
		panic(err)
	}
	report, _ := exploration.Report(ctx)
	// Outputs that are even over 0 to 1 have an entropy of 0, the most there can be.
	fmt.Println(report.Entropy.Improved, report.Entropy.Learned > -0.1)
	// Output: true true
}
