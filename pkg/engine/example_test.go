package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Any spec runs from Go, with no service. This one spreads three points along a line.
func Example() {
	spec := `
kind: design
size: 3
parameters: [{name: x, min: 0, max: 10}]
candidates: {grid: 11}
`
	out, err := engine.Run(context.Background(), []byte(spec), engine.Inputs{}, engine.Env{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("proved: %v\n%s", out.Result.(*job.DesignResult).Proved, out.Files[job.DesignFile])
	// Output:
	// proved: true
	// x
	// 0
	// 5
	// 10
}

// One refusal lists every fault, each under its field.
func ExampleRead() {
	_, err := engine.Read(context.Background(), []byte("{kind: simulate, replicates: -1}"), engine.Inputs{})
	fmt.Println(err)
	// Output:
	// replicates: must be positive
	// points: is required: a table, {sobol: N}, {lhs: N} or {job: ID}
	// model: is required, such as {builtin: sir}
}
