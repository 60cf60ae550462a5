package entropy_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func ExampleEstimate() {
	points := rows.Matrix{Rows: 4, Cols: 1, Data: []float64{0, 1, 3, 7}}
	h, err := entropy.Estimate(context.Background(), points, 1)
	fmt.Printf("%.6f nats, %v\n", h.Nats, err)
	// Output: 3.046341 nats, <nil>
}
