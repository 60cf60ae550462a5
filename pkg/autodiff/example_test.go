package autodiff_test

import (
	"fmt"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func Example() {
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	β, n := scope.Declare("β"), scope.Declare("n")
	risk, _ := scope.Parse("1 - (1 - β)^n")

	program := g.Compile([]autodiff.Node{β, n}, []autodiff.Node{risk, g.Derive(β, risk)[0]})
	fmt.Println(program.Eval(rows.Of([]float64{0.5, 2}, []float64{1, 1})).Data)

	_, err := scope.Parse("2 * (β + ")
	fmt.Println(err)
	// Output:
	// [0.75 1 1 1]
	// at character 10: expected a number, a name or "(", found the end
}

func ExampleGraph_Margin() {
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	inputs := []autodiff.Node{scope.Declare("a"), scope.Declare("policy", "none", "masks")}
	feasible, _ := scope.Condition(`policy == "none" || a <= 0.25`)

	program := g.Compile(inputs, []autodiff.Node{feasible, g.Margin(feasible)})
	fmt.Println(program.Eval(rows.Of([]float64{0.75, 1})).Data)
	// Output: [0 -0.5]
}
