package equations_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

func TestEachStateHasItsOwnScale(t *testing.T) {
	const large = `{name: T, initial: 300, rate: 0}, `
	checkClosedForms(t, []closedForm{
		{"a small state", `{duration: 10, states: [` + large + `{name: q, initial: 1e-15, rate: "-a*q*T/30"}]}` + outputs("1e15*at(q, 0.1)", "log(q)"), 0.1, 0.5,
			func(a, _ float64) []float64 { return []float64{math.Exp(-a), math.Log(1e-15) - 100*a} }},
		{"a small state that starts at zero", `{duration: 10, states: [` + large + `{name: q, initial: 0, rate: "1e-18*cos(T*t/30) - a*q"}]}` + outputs("1e19*q", "1e19*at(q, 0.1)"), 0.5, 0.5,
			func(a, _ float64) []float64 {
				q := func(t float64) float64 {
					return 10 * (a*math.Cos(10*t) + 10*math.Sin(10*t) - a*math.Exp(-a*t)) / (a*a + 100)
				}
				return []float64{q(10), q(0.1)}
			}},
		{"a state that is rounding noise", `{duration: 10, states: [{name: x, initial: 1, rate: "a*cos(t)"}, {name: q, initial: 0, rate: "(x + b)*0.1 - 0.1*x - 0.1*b"}]}` + outputs("q"), 0.5, 0.3,
			func(_, _ float64) []float64 { return []float64{0} }},
	})
	// Far below its start a state keeps its relative error, and can come back.
	m := compile(t, `{duration: 2, states: [`+large+`{name: q, initial: 1e-15, rate: "200*a*(t - 1)*q"}]}`+outputs("log(1e15*at(q, 1))", "1e15*q"), "a")
	got := m.values(t, 1)
	testkit.Near(t, "the logarithm at the lowest", got[0], -100, 1e-3)
	testkit.Near(t, "the recovery", got[1], 1, 1e-3)
	unread := compile(t, `{duration: 2, states: [{name: q, initial: 1, rate: "200*a*(t - 1)*q"}]}`+outputs("mean(q*(t > 1))/mean(q)"), "a")
	testkit.Near(t, "the share after the recovery", unread.values(t, 1)[0], 0.5, 1e-3)
}

func TestDerivativesAtABoundAreFromInside(t *testing.T) {
	// A pulse of half a day from a, and a second from 2, into a store that leaks.
	pulses := compile(t, `{duration: 30, states: [{name: x, initial: 0, rate: "3000*(a <= t <= a + 0.5 || 2 <= t <= 2.5) - x/10"}]}`+outputs("x"), "a")
	for _, a := range []float64{0, 0.5, 1} {
		near(t, fmt.Sprint("the derivative at ", a), pulses.repeat(t, 1, a).Jacobians.At(0, 0), 3000*math.Exp(a/10-3)*math.Expm1(0.05), 1e-5)
	}
	formulas := compile(t, outputs("max(a, 0)", "abs(a)", "min(b, 1)", "max(a, 0)^2", "max(a, 0)^1.5"), "a", "b")
	for i, got := range formulas.repeat(t, 1, 0, 1).Jacobians.Data {
		near(t, fmt.Sprint("derivative ", i), got, []float64{1, 0, 1, 0, 0, 1, 0, 0, 0, 0}[i], 1e-9)
	}
}

func TestDerivativesThatDoNotExistAreBlank(t *testing.T) {
	for _, c := range []struct {
		model, note string
		a           float64
	}{
		{outputs("a > 0 ? 1 + a : 0"), "kink or a jump", 0},
		{integral(3, "a <= t <= a + 1 || 0.5 <= t <= 1.5", "u"), "kink or a jump", 0.5},
		{integral(3, "t > a - 0.5", "u"), "kink or a jump", 0.5},
		{`{duration: 2, states: [{name: x, initial: 1, rate: "-x"}], events: [{at: a, set: {x: 5}}]}` + outputs("at(x, 0.5)"), "kink or a jump", 0.5},
		{outputs("(-2)^(4*a)"), "exponent of a negative number", 0.5},
		{`{duration: 20, states: [{name: h, initial: 1, rate: "-a*sqrt(h)"}]}` + outputs("mean(h > 0)"), "only touched", 0.5},
	} {
		got := compile(t, c.model, "a").repeat(t, 1, c.a)
		if len(got.Failures) > 0 || !math.IsNaN(got.Jacobians.At(0, 0)) || !strings.Contains(strings.Join(got.Notes, "\n"), c.note) {
			t.Errorf("%s\ngot %+v", c.model, got)
		}
	}
}

func TestDerivativeByAWholeExponent(t *testing.T) {
	m := compile(t, `{duration: 20, states: [{name: x, initial: 0.2, rate: "x^(4*a)/(9^(4*a) + x^(4*a)) - 10*b*x"}]}`+outputs("1e6*mean(x)"), "a", "b")
	for _, point := range [][]float64{{0.25, 0.46}, {0.5, 0.46}, {0.75, 0.46}, {1, 0.8}} {
		m.agrees(t, m.itself(t), point, 1e-3, 1e-6, 1e-3)
	}
	testkit.Near(t, "the derivative by the exponent at 2", m.repeat(t, 1, 0.5, 0.46).Jacobians.At(0, 0)/4, -2.513, 0.001)
}

// The price of a bond under the interest rate of Cox, Ingersoll and Ross.
func TestDerivativesThroughARootInTheNoise(t *testing.T) {
	m := compile(t, `{duration: 5, steps: 250, states: [{name: r, initial: 0.05, rate: "(0.1 - max(r, 0))/10", noise: "a*sqrt(max(r, 0))"}]}`+outputs("exp(-5*mean(max(r, 0)))"), "a")
	price := func(sigma float64) float64 {
		gamma := math.Sqrt(0.01 + 2*sigma*sigma)
		denominator := (gamma+0.1)*math.Expm1(5*gamma) + 2*gamma
		return math.Pow(2*gamma*math.Exp(2.5*(gamma+0.1))/denominator, 0.02/(sigma*sigma)) * math.Exp(-0.1*math.Expm1(5*gamma)/denominator)
	}
	const runs = 4000
	mean, sd := stat.MeanStdDev(m.repeat(t, runs, 0.05).Jacobians.Data, nil)
	testkit.Near(t, "the derivative where the rate stays clear of zero", mean, (price(0.0501)-price(0.0499))/2e-4, 4*sd/math.Sqrt(runs))
	wild := m.repeat(t, 100, 0.5)
	if !math.IsNaN(stat.Mean(wild.Jacobians.Data, nil)) || !strings.Contains(strings.Join(wild.Notes, "\n"), "a root in a noise") {
		t.Errorf("where it reaches zero: %v, %v", wild.Jacobians.Data, wild.Notes)
	}
}

func TestSDEsRefineTheirSteps(t *testing.T) {
	for _, c := range []struct {
		name, model string
		runs        int
		want, bias  float64
	}{
		{"a fast relaxation", `{duration: 20, states: [{name: x, initial: 0, rate: "-100*a*x", noise: 10}]}` + outputs("mean(x^2)"), 32, 0.5, 0.01},
		{"a fast oscillation", `{duration: 200, states: [{name: x, initial: 1, rate: v}, {name: v, initial: 0, rate: "-a*x", noise: 0.001}]}` + outputs("x"), 32, math.Cos(200), 0.003},
		{"strong noise", `{duration: 20, states: [{name: x, initial: 1, rate: 0, noise: "2*a*x"}]}` + outputs("log(abs(x))"), 1000, -40, 0.3},
		{"a pulse between steps", `{duration: 100, states: [{name: x, initial: 0, rate: "20*a*(33.32 < t < 33.37)", noise: 0.0001}]}` + outputs("x"), 2, 1, 0.01},
		{"a bump between steps", `{duration: 100, states: [{name: c, initial: 0, rate: 1}, {name: x, initial: 0, rate: "100*a*exp(-((c - 33.34)*100)^2)", noise: 0.0001}]}` + outputs("x"), 2, math.SqrtPi, 0.01},
		{"a pulse in a summary", `{duration: 100, states: [{name: x, initial: 1, rate: 0, noise: 0.0001}]}` + outputs("2000*mean(x*(33.32 < t < 33.37))"), 2, 1, 0.01},
	} {
		t.Run(c.name, func(t *testing.T) {
			// With a range, the pilot refines at ten points and not at one.
			names := testkit.Size(nil, []string{"a"})
			if names == nil {
				c.model = strings.Replace(c.model, "{", `{define: {a: "1"}, `, 1)
			}
			points := rows.New(c.runs, len(names))
			for i := range points.Data {
				points.Data[i] = 1
			}
			batch := &sim.Batch{Points: points, Seeds: numbered(c.runs)}
			got := compile(t, c.model, names...).batch(t, batch)
			mean, sd := stat.MeanStdDev(got.Outputs.Data, nil)
			testkit.Near(t, fmt.Sprint("the mean, with failures ", got.Failures), mean, c.want, c.bias+3*sd/math.Sqrt(float64(c.runs)))
			if c.runs > 32 {
				// Another job that makes one of these runs gets the same answer.
				near(t, "a run alone", compile(t, c.model, names...).batch(t, batch.Slice(3, 4)).Outputs.At(0, 0), got.Outputs.At(3, 0), 0)
			}
		})
	}
}

func TestHalvedStepsKeepTheBrownianPath(t *testing.T) {
	m := compile(t, `{duration: 2, states: [{name: w, initial: 0, rate: 0, noise: 1}, {name: x, initial: 1, rate: "-5000*a^9*x", noise: 1}]}`+outputs("series(w, 4)"), "a")
	slow, fast := m.values(t, 0.1), m.values(t, 1.2)
	for i := range slow {
		near(t, "the motion", fast[i], slow[i], 1e-10)
	}
}
