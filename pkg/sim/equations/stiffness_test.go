package equations_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// states returns the YAML of n states x0, x1, …, given the initial value and the rate of each.
func states(n int, of func(i int) (initial float64, rate string)) string {
	lines := []string{"", "states:"}
	for i := range n {
		initial, rate := of(i)
		lines = append(lines, fmt.Sprintf("  - {name: x%d, initial: %v, rate: %q}", i, initial, rate))
	}
	return strings.Join(lines, "\n")
}

// total returns the sum of n states.
func total(n int) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprint("x", i)
	}
	return strings.Join(terms, " + ")
}

// Heat on a ring, from a wave that keeps its shape.
func TestTheMostStatesAreSolvedImplicitly(t *testing.T) {
	n := testkit.Size(400, 2000)
	m := compile(t, "duration: 1\nmax_steps: 100"+states(n, func(i int) (float64, string) {
		return 2 + math.Cos(2*math.Pi*float64(i)/float64(n)), fmt.Sprintf("%d*a*(x%d + x%d - 2*x%d)", n*n/40, (i+1)%n, (i+n-1)%n, i)
	})+outputs("x0"), "a")
	got, decay := m.repeat(t, 1, 0.5), float64(n*n/20)*(1-math.Cos(2*math.Pi/float64(n)))
	near(t, fmt.Sprint("the crest, with failures ", got.Failures), got.Outputs.At(0, 0), 2+math.Exp(-decay/2), 1e-7)
	near(t, "its derivative", got.Jacobians.At(0, 0), -decay*math.Exp(-decay/2), 1e-6)
}

// Eliminating the hub first would fill the whole matrix.
func TestPivotsKeepAHubSparse(t *testing.T) {
	const n = 200
	m := compile(t, "duration: 1"+states(n, func(i int) (float64, string) {
		if i == 0 {
			return n, fmt.Sprintf("1e8*(%s - %d*x0)", total(n), n)
		}
		return 0, fmt.Sprintf("1e8*(x0 - x%d) - a*x%[1]d", i)
	})+outputs("x1"), "a")
	near(t, "a spoke", m.values(t, 0.5)[0], math.Exp(-0.5*(n-1)/n), 1e-6)
}

func TestOnlyStiffDenseModelsAreRefused(t *testing.T) {
	const n = 190
	dense := func(speed float64) string {
		return fmt.Sprintf("duration: 1\ndefine: {mean: (%s)/%d}", total(n), n) + states(n, func(i int) (float64, string) {
			return float64(i), fmt.Sprintf("%v*(1 + a)*(mean - x%d)", speed, i)
		}) + outputs("x0")
	}
	// This one is stiff too, but within reach of explicit steps.
	near(t, "x0", compile(t, dense(2000), "a").values(t, 0.5)[0], (n-1)/2., 1e-6)
	if _, err := tryCompile(t, dense(1e8), "a"); err == nil || !strings.Contains(err.Error(), "too densely coupled") {
		t.Errorf("error = %v", err)
	}
}

func TestStiffnessIsFoundInGoodTime(t *testing.T) {
	// At most parameters these are not stiff, so a run starts explicitly.
	const slow, speed = `{duration: 100, max_steps: 3000, states: [{name: x, initial: 1e6, rate: "-x/100"}, `, `(a > 0.99 ? 1e7 : 1)`
	checkClosedForms(t, []closedForm{
		{"in a small state", slow + `{name: y, initial: 0, rate: "` + speed + `*(1e-12*b*x - y)"}]}` + outputs("1e6*y"), 0.995, 0.5,
			func(_, b float64) []float64 { return []float64{b / math.E} }},
		{"in derivatives alone", slow + `{name: y, initial: 0, rate: "` + speed + `*(b - 0.5 - y)"}]}` + outputs("y"), 0.995, 0.5,
			func(_, b float64) []float64 { return []float64{b - 0.5} }},
	})
}

func TestAFastWaveThatIsOffTakesNoSteps(t *testing.T) {
	checkClosedForms(t, []closedForm{
		{"by a factor", `{duration: 1000, max_steps: 500, states: [{name: x, initial: 0, rate: "b*(t < a/100)*cos(100*t)"}]}` + outputs("100*x"), 0.7, 0.5,
			func(a, b float64) []float64 { return []float64{b * math.Sin(a)} }},
		{"by a branch", `{duration: 1000, max_steps: 500, states: [{name: x, initial: 0, rate: "t < a/100 ? b*cos(100*t) : 0"}]}` + outputs("100*x"), 0.7, 0.5,
			func(a, b float64) []float64 { return []float64{b * math.Sin(a)} }},
	})
}

// The references are central differences at a far finer tolerance.
func TestStiffDerivativesAtTheDefaultTolerance(t *testing.T) {
	for name, text := range map[string]string{
		"after leaps":    vanDerPol + outputs("x"),
		"of a flat peak": robertson + "duration: 4000" + outputs("1e3*peak_time(y)"),
	} {
		fine := compile(t, "tolerance: 1e-11"+text, "a", "b")
		want := (fine.values(t, 0.901, 0.8)[0] - fine.values(t, 0.899, 0.8)[0]) / 0.002
		testkit.Near(t, "the derivative "+name, compile(t, text, "a", "b").repeat(t, 1, 0.9, 0.8).Jacobians.At(0, 0), want, 5e-4)
	}
}
