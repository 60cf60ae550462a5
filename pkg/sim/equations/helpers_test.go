package equations_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/space"
)

type model struct {
	sim.Simulator
	sim.Traits
	names []string
}

// tryCompile compiles YAML whose parameters all range over [0, 1]. A model in
// braces may have its outputs after it.
func tryCompile(t testing.TB, text string, names ...string) (m model, err error) {
	t.Helper()
	var spec sim.Model
	if head, tail, _ := strings.Cut(text, "\noutputs:"); strings.HasPrefix(head, "{") {
		text = head[:len(head)-1] + ", outputs: [" + strings.Join(strings.Split(tail, "\n  - ")[1:], ", ") + "]}"
	}
	if err := strict.Decode([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	var parameters []space.Parameter
	for _, name := range names {
		parameters = append(parameters, space.Parameter{Name: name, Min: new(0.0), Max: new(1.0)})
	}
	m.names = names
	m.Simulator, m.Traits, err = equations.Compile(&spec, testkit.Must(space.New(parameters, nil)))
	return m, err
}

func compile(t testing.TB, text string, names ...string) model {
	t.Helper()
	m, err := tryCompile(t, text, names...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// outputs returns the YAML of outputs with the given values.
func outputs(values ...string) string {
	lines := []string{"", "outputs:"}
	for i, value := range values {
		lines = append(lines, fmt.Sprintf("  - {name: y%d, value: %q}", i, value))
	}
	return strings.Join(lines, "\n")
}

func (m model) batch(t testing.TB, b *sim.Batch) *sim.Answers {
	t.Helper()
	answers, err := m.Run(t.Context(), b)
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

func numbered(n int) []int32 {
	seeds := make([]int32, n)
	for i := range seeds {
		seeds[i] = int32(i)
	}
	return seeds
}

// repeat makes n runs at one point, with derivatives.
func (m model) repeat(t testing.TB, n int, point ...float64) *sim.Answers {
	t.Helper()
	points := rows.Matrix{Rows: n, Cols: len(point), Data: slices.Repeat(point, n)}
	return m.batch(t, &sim.Batch{Points: points, Seeds: numbered(n), Derivatives: sim.Exact})
}

// values makes one run without derivatives, which must succeed.
func (m model) values(t testing.TB, point ...float64) []float64 {
	t.Helper()
	a := m.batch(t, &sim.Batch{Points: rows.Of(point), Seeds: []int32{0}})
	if len(a.Failures) > 0 {
		t.Fatalf("at %v: %s", point, a.Failures[0])
	}
	return a.Outputs.Row(0)
}

// near compares within tolerance·max(1, |want|).
func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	testkit.Near(t, what, got, want, tolerance*max(1, math.Abs(want)))
}

// agrees checks the outputs at a point against a function, and the Jacobian
// against central differences of that function.
func (m model) agrees(t *testing.T, want func(p []float64) []float64, point []float64, step, tolerance, slopeTolerance float64) {
	t.Helper()
	a := m.repeat(t, 1, point...)
	if len(a.Failures)+len(a.Notes) > 0 {
		t.Fatalf("failures %v, notes %v", a.Failures, a.Notes)
	}
	plain := m.values(t, point...)
	for o, y := range want(point) {
		near(t, m.Outputs[o].Name, plain[o], y, tolerance)
		near(t, m.Outputs[o].Name+" beside its derivatives", a.Outputs.At(0, o), y, tolerance)
	}
	for j, name := range m.names {
		up, down := slices.Clone(point), slices.Clone(point)
		up[j] += step
		down[j] -= step
		above, below := want(up), want(down)
		for o := range above {
			near(t, "d"+m.Outputs[o].Name+"/d"+name, a.Jacobians.At(0, o*len(point)+j), (above[o]-below[o])/(2*step), slopeTolerance)
		}
	}
}

// itself is the function that a model computes, for finite differences.
func (m model) itself(t testing.TB) func([]float64) []float64 {
	return func(p []float64) []float64 { return m.values(t, p...) }
}
