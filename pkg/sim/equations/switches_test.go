package equations_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// integral returns a model whose state u integrates a rate, beside a clock c.
func integral(duration float64, rate string, values ...string) string {
	return fmt.Sprintf(`{duration: %v, states: [{name: u, initial: 0, rate: %q}, {name: c, initial: 0, rate: 1}]}`, duration, rate) + outputs(values...)
}

func TestNothingIsSteppedOver(t *testing.T) {
	checkClosedForms(t, []closedForm{
		{"day and night", integral(100, "sin(2*pi*t) > 0 ? a : 0", "u", "mean(cos(2*pi*c) > b)"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{50 * a, math.Acos(b) / math.Pi} }},
		{"a ramp from rest", integral(10, "a*max(0, t - 3) + max(0, c - 6*b)^7/1e6", "u"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{24.5*a + math.Pow(10-6*b, 8)/8e6} }},
		{"a spike", integral(1000, "a*max(0, 1 - abs(t - 333))", "u", "1e3*mean(clamp(2 - abs(c - 700)/b, 0, 1))"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{a, 3 * b} }},
		{"a brief dip of a polynomial", integral(1000, "(c - 333)^2 < a/100", "u", "peak(b*((t - 700)^2 < 0.01))"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{math.Sqrt(a) / 5, b} }},
		{"a bump in time", integral(1000, "100*b*exp(-((t - 333)/(a/100))^2)", "u", "peak(b*exp(-((t - 700)*100)^2))"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{a * b * math.SqrtPi, b} }},
		{"a bump in a state", integral(1000, "0.001 + 100*b*exp(-((c - 333)/(a/100))^2)", "u"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{1 + a*b*math.SqrtPi} }},
		{"a bump between two sigmoids", integral(1000, "0.001 + tanh(1e3*(c - 333)) - tanh(1e3*(c - 333 - a/10))", "u",
			"1e3*mean(logistic(1e3*(t - 700))*logistic(1e3*(700 + b - t)))"), 0.9, 0.5,
			func(a, b float64) []float64 { return []float64{1 + a/5, b} }},
		{"bumps of other shapes", integral(1000, "0.001 + 100/(1 + (100*(c - 333)/a)^4)", "u", "1e5*mean(1/cosh(100*(t - 700)/b)^2)", "1e5*mean(2^(-(100*(t - 55))^2))"), 0.9, 0.5,
			func(a, b float64) []float64 {
				return []float64{1 + a*math.Pi/math.Sqrt2, 2 * b, math.Sqrt(math.Pi / math.Ln2)}
			}},
		{"a bump where a state passes zero", `{duration: 1000, states: [{name: c, initial: -333, rate: 1}, {name: u, initial: 0, rate: "0.001 + 100/(1 + (100*c/a)^8)"}]}` + outputs("u"), 0.9, 0.5,
			func(a, _ float64) []float64 { return []float64{1 + a*math.Pi/4/math.Sin(math.Pi/8)} }},
		{"a train of bumps", integral(20, "a*sin(pi*t)^2000", "u"), 0.9, 0.5, func(a, _ float64) []float64 {
			top, _ := math.Lgamma(1000.5)
			bottom, _ := math.Lgamma(1001)
			return []float64{20 * a * math.Exp(top-bottom) / math.SqrtPi}
		}},
		{"a peak and a trough within one exact step", `{duration: 2.3, states: [{name: x, initial: 0, rate: v}, {name: v, initial: "2*a", rate: w}, {name: w, initial: "-3*a", rate: "2*a"}]}` + outputs("peak(x)", "peak_time(x)"), 0.9, 0.5,
			func(a, _ float64) []float64 { return []float64{5 * a / 6, 1} }},
		{"states that stay equal", `{duration: 300, states: [{name: x, initial: 0, rate: "a*cos(t)"}, {name: y, initial: 0, rate: "a*cos(t)"}, {name: z, initial: 0, rate: "abs(x - y) + (x^2 > y*x + b)"}]}` + outputs("z"), 0.9, 0.5,
			func(_, _ float64) []float64 { return []float64{0} }},
	})
}

// positivePart integrates max(0, f) by bisecting each change of sign on a fine grid.
func positivePart(f func(float64) float64, duration float64, cells int) (sum float64) {
	for i := range cells {
		lo, hi := duration*float64(i)/float64(cells), duration*float64(i+1)/float64(cells)
		inside, outside := lo, hi
		if f(lo) <= 0 {
			inside, outside = hi, lo
		}
		if f(inside) <= 0 {
			continue
		}
		edge := inside
		for range 50 {
			if middle := (edge + outside) / 2; f(middle) > 0 {
				edge = middle
			} else {
				outside = middle
			}
		}
		sum += quad.Fixed(f, min(inside, edge), max(inside, edge), 3, nil, 0)
	}
	return sum
}

func TestDegreeDaysOverTenYears(t *testing.T) {
	excess := func(t float64) float64 { return -15 - 10*math.Cos(2*math.Pi*t/365) - 8*math.Cos(2*math.Pi*t) }
	got := compile(t, integral(3650, "max(0, -15*a - 10*cos(2*pi*t/365) - 8*cos(2*pi*t))", "u"), "a").values(t, 1)[0]
	near(t, "degree days", got, 10*positivePart(excess, 365, 365*100), 1e-6)
	testkit.Near(t, "degree days", got, 300.96, 0.005)
}

func TestGrowthByDayAndLossAtAllHours(t *testing.T) {
	m := compile(t, `{duration: 200, states: [{name: n, initial: 0.1, rate: "a*(sin(2*pi*t) > 0)*n*(1 - n) - n/50"}]}`+outputs("n"), "a")
	for _, a := range []float64{0.03, 0.05, 0.2} {
		// 1/n follows a linear equation, by day and by night.
		inverse, settled := 10.0, a/(a-0.02)
		for range 200 {
			inverse = (settled + (inverse-settled)*math.Exp((0.02-a)/2)) * math.Exp(0.01)
		}
		near(t, fmt.Sprint("n at ", a), m.values(t, a)[0], 1/inverse, 1e-7)
	}
}

func TestValidModelsRun(t *testing.T) {
	checkClosedForms(t, []closedForm{
		{"a tank that empties", `{duration: 20, states: [{name: h, initial: 1, rate: "-a*sqrt(h)"}]}` + outputs("mean(h)", "20*mean(h > b/50)", "sqrt(h)", "mean(h^1.5)"), 0.125, 0.5,
			func(a, b float64) []float64 {
				return []float64{1 / (30 * a), 2 * (1 - math.Sqrt(b/50)) / a, 0, 1 / (40 * a)}
			}},
		{"two tanks that level out", `{duration: 20, states: [{name: x, initial: 2, rate: "-a*sqrt(x - y)"}, {name: y, initial: b, rate: "a*sqrt(x - y)"}]}` + outputs("x"), 0.3, 0.5,
			func(_, b float64) []float64 { return []float64{1 + b/2} }},
		{"a flow either way", `{duration: 20, states: [{name: x, initial: 2, rate: "-a*sign(x - b)*sqrt(abs(x - b))"}]}` + outputs("x"), 0.3, 0.5,
			func(_, b float64) []float64 { return []float64{b} }},
		{"a root that is cut off", `{duration: 3, states: [{name: x, initial: b, rate: "-a"}, {name: y, initial: 0, rate: "sqrt(max(x, 0))"}]}` + outputs("y"), 0.6, 0.5,
			func(a, b float64) []float64 { return []float64{2 * math.Pow(b, 1.5) / (3 * a)} }},
		{"a level that is never reached", `{duration: 500, states: [{name: x, initial: 0, rate: "10*a*(b - x)"}]}` + outputs("mean(x > b)"), 0.6, 0.5,
			func(_, _ float64) []float64 { return []float64{0} }},
		{"sliding along two thresholds that act on each other", `{duration: 9, states: [{name: x, initial: 1, rate: "-sign(x) - sign(y)/2 + a"}, {name: y, initial: 2, rate: "-sign(y) + b*sign(x)"}]}` +
			outputs("x", "y", "mean(sign(x))"), 0.2, 0.5,
			func(a, b float64) []float64 { return []float64{0, 0, 9 * a / (1 + b/2) / 9} }},
		{"sliding that is briefly left", `{duration: 50, states: [{name: x, initial: 0.01, rate: "(1 + a/100)*sin(t) - sign(x) + 0*b"}]}` + outputs("1e3*peak(x*(t > 10))"), 0.9, 0.5,
			func(a, _ float64) []float64 {
				half := math.Acos(1 / (1 + a/100))
				return []float64{2e3 * (math.Tan(half) - half)}
			}},
	})
}

// A block under dry friction starts at rest, and sticks and slips as a force swings.
func TestStickAndSlip(t *testing.T) {
	const block = `states: [{name: x, initial: 0, rate: v}, {name: v, initial: 0, rate: "sin(t/2) - x - a*sign(v)"}]}`
	// The first slip starts when the force beats the friction, and then x'' = sin(t/2) − x − a.
	checkClosedForms(t, []closedForm{{"the first slip", `{duration: 3, ` + block + outputs("x"), 0.6, 0.5, func(a, _ float64) []float64 {
		start := 2 * math.Asin(a)
		return []float64{4*math.Sin(1.5)/3 - a - a/3*math.Cos(3-start) - 2*math.Cos(start/2)/3*math.Sin(3-start)}
	}}})
	near(t, "before it", compile(t, `{duration: 1, `+block+outputs("x"), "a").values(t, 0.9)[0], 0, 1e-12)
	m := compile(t, `{duration: 100, `+block+outputs("x", "peak(abs(x))"), "a")
	for _, a := range []float64{0.25, 0.6, 0.9} {
		m.agrees(t, m.itself(t), []float64{a}, 1e-4, 1e-6, 1e-3)
	}
}

func TestAConditionInRoundingNoiseDoesNotFailTheRun(t *testing.T) {
	m := compile(t, `
duration: 300
define:
  net: "200*a - 120*m^3*h*(v - 50) - 36*n^4*(v + 77) - 0.3*(v + 54.387)"
states:
  - {name: v, initial: -65, rate: net}
  - {name: m, initial: 0.053, rate: "(1 - m)*(v + 40)/10/(1 - exp(-(v + 40)/10)) - 4*m*exp(-(v + 65)/18)"}
  - {name: h, initial: 0.596, rate: "0.07*(1 - h)*exp(-(v + 65)/20) - h*logistic((v + 35)/10)"}
  - {name: n, initial: 0.318, rate: "(1 - n)*(v + 55)/100/(1 - exp(-(v + 55)/10)) - n/8*exp(-(v + 65)/80)"}`+outputs("mean(net > 0)", "v", "mean(max(net, 0) + min(net, 0))"), "a")
	for _, current := range []float64{0, 2, 5, 10, 170} {
		got := m.values(t, current/200)
		if !(0 <= got[0] && got[0] <= 1) {
			t.Errorf("the share of the time spent rising is %v", got[0])
		}
		near(t, "the sum of rises and falls", 300*got[2], got[1]+65, 1e-5)
	}
}

// piece is a term of a rate, with its integral over the run.
type piece struct {
	text string
	area float64
}

// randomPiece returns a switch, a corner or a bump in the clock c, of height a = 1.
func randomPiece(r *rand.Rand, c string, duration float64) piece {
	centre, width := duration*(0.1+0.8*r.Float64()), duration*math.Pow(10, -2-4*r.Float64())
	cycles, level := float64(1+r.IntN(60)), 1.998*r.Float64()-0.999
	u, wave := fmt.Sprintf("((%s - %v)/%v)", c, centre, width), fmt.Sprintf("sin(%v*%s + %v)", 2*math.Pi*cycles/duration, c, 6*r.Float64())
	angle, tall := math.Acos(level), fmt.Sprintf("%v*", duration/width)
	pieces := []piece{
		{fmt.Sprintf("(%s > %v)", wave, level), duration * angle / math.Pi},
		{fmt.Sprintf("max(%s - %v, 0)", wave, level), duration * (math.Sin(angle) - level*angle) / math.Pi},
		{"abs(" + wave + ")", duration * 2 / math.Pi},
		{fmt.Sprintf("(%s %% %v < %v)", c, duration/cycles, duration/cycles*angle/4), duration * angle / 4},
		{tall + "(-1 < " + u + " < 1)", 2 * duration},
		{tall + "(" + u + "^2 < 1)", 2 * duration},
		{tall + "max(0, 1 - " + u + "^2)", 4 * duration / 3},
		{tall + "clamp(2 - abs(" + u + "), 0, 1)", 3 * duration},
		{tall + "exp(-" + u + "^2)", math.SqrtPi * duration},
		{tall + "(erf(" + u + " + 1) - erf(" + u + " - 1))", 4 * duration},
	}
	return pieces[r.IntN(len(pieces))]
}

// Each model has x' = a·f·x/duration for a random sum f, so ln x gains a times the mean of f.
// Its clock is the time, or a state that moves linearly or exponentially. Half are stiff.
func TestRandomSwitchingModels(t *testing.T) {
	for seed := range int64(40) {
		r := random.Rand(seed, "switching")
		duration, clock := math.Pow(10, 6*r.Float64()-2), []string{"t", "c", "log(e)*T"}[r.IntN(3)]
		var terms []string
		mean := 0.0
		for range 1 + r.IntN(3) {
			p := randomPiece(r, "("+clock+")", duration)
			terms, mean = append(terms, p.text), mean+p.area/duration
		}
		text := fmt.Sprintf(`
duration: %v
define: {T: %[1]v, f: %q}
states:
  - {name: x, initial: 1, rate: "a*f*x/T"}
  - {name: c, initial: 0, rate: 1}
  - {name: e, initial: 1, rate: "e/T"}
  - {name: lag, initial: 0, rate: "%v*(e - lag)/T"}`, duration, strings.Join(terms, " + "), []float64{1, 1e6}[r.IntN(2)])
		got := compile(t, text+outputs("log(x)", "mean(f)"), "a").batch(t, &sim.Batch{Points: rows.Of([]float64{0.5}), Derivatives: sim.Exact})
		for i, value := range slices.Concat(got.Outputs.Data, got.Jacobians.Data) {
			if want := []float64{mean / 2, mean, mean, 0}[i]; !(math.Abs(value-want) <= 2e-5*max(1, mean)) {
				t.Errorf("seed %d: number %d is %v, want %v; failures %v%s", seed, i, value, want, got.Failures, text)
				break
			}
		}
	}
}
