package design_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

func Example() {
	line, _ := space.New([]space.Parameter{{Name: "x", Min: new(0.0), Max: new(10.0)}}, nil)
	scaling, _ := gp.NewScaling(gp.SpaceAxes(line), gp.Bounds)
	kernel, _ := gp.NewKernel(gp.KernelSpec{Type: gp.Exponential}, scaling.Widths())
	problem, sites := design.Placement{
		Kernel: kernel, Scaling: scaling,
		Candidates: design.Grid(line, 11),
		Kept:       rows.Of([]float64{1}),
	}.Problem(3)

	d, _ := design.Choose(context.Background(), problem)
	fmt.Println(sites.Points.Pick(d.Sites).Data, design.Proved(d.Value, d.UpperBound))
	// Output: [4 7 10] true
}
