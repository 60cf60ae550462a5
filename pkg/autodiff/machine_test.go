package autodiff

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/random"
)

// tangle returns inputs and as many results of random arithmetic on them.
func tangle(g *Graph, r *rand.Rand) (inputs, results []Node) {
	for range 6 {
		inputs = append(inputs, g.Input(""))
	}
	pool := append([]Node{g.Const(1.5)}, inputs...)
	// Constants and the latest result give the interpreter its special forms.
	pick := func() Node { return pool[[]int{0, len(pool) - 1, r.IntN(len(pool)), r.IntN(len(pool))}[r.IntN(4)]] }
	for range 30 {
		if r.IntN(8) == 0 {
			// A long branch, which may be skipped.
			branch := pick()
			for range guardWorth {
				branch = g.Apply([]Op{Sub, Max}[r.IntN(2)], g.If(pick(), branch, pick()), pick())
			}
			pool = append(pool, g.If(pick(), branch, pick()), g.If(pick(), pick(), g.Opaque(func(a, _, _ float64) float64 { return -a }, pick(), Zero, Zero)))
		} else if op := Add + Op(r.IntN(int(Pow-Add)+1)); op == Pow {
			pool = append(pool, g.Opaque(func(a, b, c float64) float64 { return a - 2*b + c }, pick(), pick(), pick()))
		} else {
			pool = append(pool, g.Apply(op, []Node{pick(), pick(), pick()}[:op.Arity()]...))
		}
	}
	for range inputs {
		results = append(results, pool[r.IntN(len(pool))])
	}
	return inputs, results
}

// walk evaluates a node straight from the graph.
func walk(g *Graph, n Node, known map[Node]float64) float64 {
	if _, ok := known[n]; !ok {
		var x [3]float64
		for i, arg := range g.Args(n) {
			x[i] = walk(g, arg, known)
		}
		if value, constant := g.Value(n); constant {
			known[n] = value
		} else if g.Op(n) == Opaque {
			known[n] = g.functions[g.nodes[n].detail].call(x[0], x[1], x[2])
		} else {
			known[n] = g.Op(n).apply(x[0], x[1], x[2])
		}
	}
	return known[n]
}

func TestProgramsMatchAWalkOfTheGraph(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -1, 0.3, -2.5, 7, 1e300, math.Inf(1), math.NaN()}
	zeros := map[[3]int]float64{} // with the signs that plain Go gave them
	isatest.Each(t, func(t *testing.T) {
		for trial := range 1200 {
			r, g := random.Rand(1, "tangle", trial), NewGraph()
			inputs, results := tangle(g, r)
			once, loop := g.Compile(inputs, results).NewMachine(), g.CompileLoop(inputs, results).NewMachine()
			if code := once.program.code; trial%20 == 0 { // with the instruction that stops the interpreter
				once.program.code, once.registers = isatest.Fenced(t, code[:len(code)+1])[:len(code)], isatest.Fenced(t, once.registers)
			}
			known := make([]map[Node]float64, 1+r.IntN(Lanes))
			for lane := range known {
				known[lane] = map[Node]float64{}
				for i, input := range inputs {
					x := values[r.IntN(len(values))]
					known[lane][input], once.Input(i)[lane], loop.Input(i)[lane] = x, x, x
				}
			}
			once.Run(len(known))
			loop.Run(len(known))
			for lane := range known {
				for i, n := range results {
					if want := walk(g, n, known[lane]); !same(once.Output(i)[lane], want) || !same(loop.Input(i)[lane], want) {
						t.Fatalf("trial %d, result %d: %v, and %v in a loop; want %v", trial, i, once.Output(i)[lane], loop.Input(i)[lane], want)
					}
					if got, at := once.Output(i)[lane], [3]int{trial, i, lane}; got == 0 && isa.Best == isa.Go {
						zeros[at] = got
					} else if got == 0 && math.Signbit(got) != math.Signbit(zeros[at]) {
						t.Fatalf("trial %d, result %d: %v, but %v in plain Go", trial, i, got, zeros[at])
					}
				}
			}
		}
	})
}

func TestABranchThatNoLaneTakesIsSkipped(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		g, calls := NewGraph(), 0
		x := g.Input("x")
		counted := g.Opaque(func(a, _, _ float64) float64 { calls++; return a }, x, Zero, Zero)
		m := g.Compile([]Node{x}, []Node{g.If(g.Less(One, x), counted, One)}).NewMachine()
		for _, c := range []struct{ x, want float64 }{{0, 1}, {3, 3}} {
			m.Input(0)[Lanes-1] = c.x
			if m.Run(Lanes); m.Output(0)[Lanes-1] != c.want || m.Output(0)[0] != 1 || (calls > 0) != (c.x > 1) {
				t.Errorf("at %v: %v after %d calls", c.x, m.Output(0), calls)
			}
		}
	})
}

func BenchmarkMachine(b *testing.B) {
	f := newFixture()
	n, _ := f.Parse("x*(1 - β*y)/(1 + x^2) + exp(-y)")
	m := f.graph.Compile(f.inputs, append(f.graph.Derive(f.inputs[0], n), n)).NewMachine()
	for name, lanes := range map[string]int{"one lane": 1, "all lanes": Lanes} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m.Run(lanes)
			}
		})
	}
}
