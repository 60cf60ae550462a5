package exact_test

import (
	"context"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// Greedy choice would start from the first variable, which has the greatest
// variance. The other two are better together.
func Example() {
	ctx := context.Background()
	covariance := exact.Matrix{Rows: 3, Cols: 3, Stride: 3, Data: []float64{
		1.2, 0.7, 0.7,
		0.7, 1, 0,
		0.7, 0, 1,
	}}
	tree, _, _ := exact.New(ctx, exact.Problem{Covariance: covariance, Width: 1, Size: 2}, 0)
	state := tree.Start([]int{0, 1}, math.Log(1.2-0.7*0.7))
	for !state.Proved() {
		_ = tree.Step(ctx, &state)
	}
	fmt.Printf("%v has determinant %.2f\n", state.Best, math.Exp(state.LogDet))
	// Output: [1 2] has determinant 1.00
}
