package flow_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// A flow learns points scattered about the parabola b = a².
func Example() {
	source := rand.New(rand.NewPCG(1, 2))
	var points rows.Matrix
	for range 5000 {
		a := source.NormFloat64()
		points.Append([]float64{a, a*a + 0.2*source.NormFloat64()})
	}

	f, err := flow.New(flow.Architecture{Dim: 2, Masks: flow.Coupling, Layers: 4, Hidden: 16, Blocks: 1, Bins: 8}, 1)
	if err != nil {
		log.Fatal(err)
	}
	trainer := flow.NewTrainer(f, flow.Optimiser{Rate: 0.01, MaxNorm: 5})
	if _, err := trainer.Fit(context.Background(), points, nil, flow.FitOptions{Steps: 600, Batch: 256, Anneal: true}); err != nil {
		log.Fatal(err)
	}

	draws := f.Push(f.Draw(2000, source))
	misses := make([]float64, draws.Rows)
	for i := range misses {
		a, b := draws.At(i, 0), draws.At(i, 1)
		misses[i] = math.Abs(b - a*a)
	}
	slices.Sort(misses)
	fmt.Printf("two thirds of the draws lie within %.1f of the parabola\n", misses[len(misses)*2/3])
	// Output: two thirds of the draws lie within 0.2 of the parabola
}
