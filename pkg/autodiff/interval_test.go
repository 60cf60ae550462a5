package autodiff_test

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Each enclosure must hold the values at points within its box, and shrink with the box.
func TestEnclosuresHoldEveryValue(t *testing.T) {
	for _, text := range []string{
		"x + y", "x - y", "x*y", "x*x", "x/y", "-x", "abs(x)", "min(x, y)", "max(x, y)", "floor(x)", "x % y", "sqrt(x)", "x^y", "x^33", "x^34", "x^-35", "x^2.5",
		"exp(x)", "expm1(x)", "log(x)", "log1p(x)", "sin(3*x)", "cos(3*x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "atan2(x, y)", "sinh(x)", "cosh(x)", "tanh(x)", "erf(x)",
		"x < y", "x <= y", "floor(x) == floor(y)", "floor(x) != floor(y)", "x > 0 && y > 0", "x > 0 || !(y > 0)", "x > y ? x : -y", "floor(x) ? y : 2",
	} {
		g := autodiff.NewGraph()
		scope := autodiff.NewScope(g)
		x, y := scope.Declare("x"), scope.Declare("y")
		f := testkit.Must(scope.Parse(text))
		box := map[autodiff.Node]autodiff.Interval{x: {g.Input("lo"), g.Input("hi")}, y: {g.Input("lo"), g.Input("hi")}}
		bounds := g.Enclose(func(n autodiff.Node) (autodiff.Interval, bool) { given, ok := box[n]; return given, ok }, f)[0]
		program := g.Compile([]autodiff.Node{box[x].Lo, x, box[x].Hi, box[y].Lo, y, box[y].Hi}, []autodiff.Node{bounds.Lo, f, bounds.Hi})

		r, points := random.Rand(1, text), rows.New(2000, 6)
		for i := 0; i < len(points.Data); i += 3 {
			centre, reach := 6*r.Float64()-3, []float64{2, 1e-9}[i/6%2]
			copy(points.Data[i:], []float64{centre - reach*r.Float64(), centre, centre + reach*r.Float64()})
		}
		for i, results := 0, program.Eval(points); i < points.Rows; i++ {
			lo, value, hi := results.At(i, 0), results.At(i, 1), results.At(i, 2)
			scale := 1 + math.Abs(value)
			if !math.IsNaN(value) && !(lo <= value+1e-12*scale && value-1e-12*scale <= hi && (i%2 == 0 || hi-lo < 1e-3*scale)) {
				t.Errorf("%s at %v is %v, and is enclosed by [%v, %v]", text, points.Row(i), value, lo, hi)
				break
			}
		}
	}
}

func TestDependence(t *testing.T) {
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	scope.Declare("p")
	of := g.Dependence(scope.Declare("x"), scope.Declare("y"))
	for text, want := range map[string]autodiff.Dependence{
		"exp(p)": autodiff.Independent, "p*x - y/exp(p) + 1": autodiff.Affine, "p > 0 ? x : -y": autodiff.Affine,
		"x*y": autodiff.Nonlinear, "p/x": autodiff.Nonlinear, "x > 0 ? p : 1": autodiff.Nonlinear,
	} {
		if got := of(testkit.Must(scope.Parse(text))); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
