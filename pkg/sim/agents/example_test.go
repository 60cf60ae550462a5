package agents_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/agents"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A rumour starts at the corners of a grid, whose agents alone have two
// neighbours. At a chance of 1 it spreads by one edge a step.
func Example() {
	ctx := context.Background()
	parameters, _ := space.New([]space.Parameter{{Name: "chance", Min: new(0.0), Max: new(1.0)}}, nil)
	simulator, _, _ := agents.Compile(ctx, &sim.Model{
		Steps: new(4),
		Agents: &sim.Agents{
			Network: &sim.Network{Lattice: &sim.Lattice{Rows: 10, Columns: 10}},
			States:  []string{"unaware", "aware"},
			Transitions: []sim.Transition{
				{From: "unaware", To: "aware", Probability: "degree == 2 || neighbours(aware) > 0 ? chance : 0"},
			},
		},
		Outputs: []sim.Output{{Name: "reached", Value: "series(aware, 4)"}},
	}, parameters, nil)
	answers, _ := simulator.Run(ctx, &sim.Batch{Points: rows.Of([]float64{1}), Seeds: []int32{7}})
	fmt.Println(answers.Outputs.Row(0))
	// Output: [0.04 0.12 0.24 0.4]
}
