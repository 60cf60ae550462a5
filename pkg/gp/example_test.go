package gp_test

import (
	"fmt"
	"log"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// A value covaries with the slope at a point to its left.
func ExampleKernel_Block() {
	kernel, err := gp.NewKernel(gp.KernelSpec{Type: gp.Gaussian, Theta: gp.Theta{0.5}}, []int{1})
	if err != nil {
		log.Fatal(err)
	}
	var block gp.Matrix
	block.Resize(2, 2)
	kernel.Block(block, []float64{1}, gp.ByColumn(rows.Of([]float64{0})), []int{0})
	fmt.Printf("y(1) with y(0) and y′(0): %.4f\n", block.Row(0))
	// Output: y(1) with y(0) and y′(0): [0.6065 0.6065]
}
