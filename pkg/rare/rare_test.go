package rare

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A known event is that a formula of standard normal x0, x1, … is below 0. One that is
// named external is not told whether its formula is random.
type known struct {
	name      string
	dim, runs int
	formula   string
	truth     float64
}

const fourBranch = "min(3 + 0.1*(x0 - x1)^2 - abs(x0 + x1)/sqrt(2), 6/sqrt(2) - abs(x0 - x1))"

func sum(n int) string {
	terms := make([]string, n)
	for j := range terms {
		terms[j] = fmt.Sprint("x", j)
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

const oscillator = "3*(0.5 + 0.05*x3) - abs(2*(0.6 + 0.1*x4)/(1.1 + 0.1*x1 + 0.01*x2)*sin(sqrt((1.1 + 0.1*x1 + 0.01*x2)/(1 + 0.05*x0))*(1 + 0.2*x5)/2))"

// malaria is Ross and Macdonald's reproduction number. Its chance of passing 5,000 is from quadrature.
var malaria = fmt.Sprintf("10^%s*%s^2/4*exp(-10*%[3]s)/%[3]s/%[4]s", even(0, -1, 2), even(1, 0.05, 0.5), even(2, 0.05, 0.5), even(3, 0.005, 0.05))

// even is a formula that one of the inputs makes uniform over a range.
func even(input int, low, high float64) string {
	return fmt.Sprintf("(%v + %v*erf(x%d/sqrt(2)))", (low+high)/2, (high-low)/2, input)
}

var tail = distuv.UnitNormal.Survival

var knowns = []known{
	{"four-branch", 2, 4000, fourBranch, 4.4573e-3},
	{"four-branch-rare", 2, 8900, fourBranch + " + 4", 5.5965e-9},
	{"oscillator", 6, 8000, oscillator, 9.131e-6},
	{"linear", 100, 13_000, "4.75 - " + sum(100) + "/10", tail(4.75)},
	{"four-branch-few", 2, 200, fourBranch, 4.4573e-3},
	{"oscillator-few", 6, 200, oscillator, 9.131e-6},
	{"shell", 10, 10_000, "50 - (x0^2 + x1^2 + x2^2 + x3^2 + x4^2 + x5^2)", distuv.ChiSquared{K: 6}.Survival(50)},
	{"corner", 20, 10_000, "max(2 - x0, 2.5 - x7, 1.5 - x11)", tail(2) * tail(2.5) * tail(1.5)},
	{"two-tails", 30, 10_000, "min(4.5 - " + sum(16) + "/4, 4.7 + x29)", tail(4.5) + tail(4.7)},
	{"corner-few", 5, 200, "max(2 - x0, 2.5 - x3)", tail(2) * tail(2.5)},
	{"skewed-few", 4, 200, "exp(8) - exp(" + sum(4) + ")", tail(4)},
	{"skewed-low-few", 3, 200, "exp(" + sum(3) + ") - exp(-7)", tail(7 / math.Sqrt(3))},
	{"external-malaria-few", 4, 200, "5000 - " + malaria, 5.247e-5},
	{"external-noisy-few", 2, 200, "4*sqrt(1.04) - x0 - 0.2*normal()", tail(4)},
	{"random", 2, 5000, "4*sqrt(1.25) - x0 - 0.5*normal()", tail(4)},
}

func (k known) study(t testing.TB, seed int64) *Findings {
	return k.studyWithin(t, "prior: {normal: {mean: 0, sd: 1}}", nil, seed)
}

func (k known) studyWithin(t testing.TB, prior string, constraints []string, seed int64) *Findings {
	parameters := make([]space.Parameter, k.dim)
	g := autodiff.NewGraph()
	scope, inputs := autodiff.NewScope(g), []autodiff.Node(nil)
	for j := range parameters {
		testkit.Check(t, strict.Decode(fmt.Appendf(nil, "{name: x%d, %s}", j, prior), &parameters[j]))
		inputs = append(inputs, scope.Declare(parameters[j].Name))
	}
	s, inputs := testkit.Must(space.New(parameters, constraints)), append(inputs, scope.Declare("y"))
	model, traits, err := equations.Compile(&sim.Model{Outputs: []sim.Output{{Name: "y", Value: k.formula}}}, s)
	testkit.Check(t, err)
	external := strings.HasPrefix(k.name, "external")
	study := New(Problem{Space: s, Event: NewEvent(g, inputs, testkit.Must(scope.Condition("y < 0"))), Runs: k.runs, Seed: seed, Stochastic: traits.Stochastic && !external, MayBeStochastic: external})
	testkit.Must((&driver.Driver{Seed: seed, Budget: driver.Budget{Runs: k.runs}}).Experiment(t.Context(), study, model))
	return testkit.Must(study.Finish(t.Context()))
}

func (k known) measure(b *testing.B, study func(seed int64) *Findings) {
	var squares, held float64
	var regions []int
	for seed := int64(1); b.Loop(); seed++ {
		f := study(seed)
		miss := f.Probability.Value/k.truth - 1
		squares, regions = squares+miss*miss, append(regions, len(f.Regions))
		if f.Probability.Lower <= k.truth && k.truth <= f.Probability.Upper {
			held++
		}
	}
	b.ReportMetric(math.Sqrt(squares/float64(b.N)), "relative-error")
	b.ReportMetric(held/float64(b.N), "held")
	b.Log("regions", regions)
}

// BenchmarkProbability has a seed for each iteration.
func BenchmarkProbability(b *testing.B) {
	for _, k := range knowns {
		b.Run(k.name, func(b *testing.B) {
			k.measure(b, func(seed int64) *Findings { return k.study(b, seed) })
		})
	}
}

func TestProbabilitiesMatchTheirKnownValues(t *testing.T) {
	for _, name := range []string{"four-branch", "four-branch-few", "external-malaria-few", "corner", "random"} {
		k := knowns[slices.IndexFunc(knowns, func(k known) bool { return k.name == name })]
		f := k.study(t, 1)
		p := f.Probability
		// One 95% interval in twenty misses, so allow half as much again. The benchmark counts them.
		if beyond := (p.Upper - p.Lower) / 4; p.Lower-beyond > k.truth || p.Upper+beyond < k.truth || p.Upper > 3*p.Lower || math.Abs(p.Value/k.truth-1) > 0.2 {
			t.Errorf("%s gave %+v, want %g", name, p, k.truth)
		}
		if want := 1 + 3*strings.Count(name, "four"); len(f.Regions) != want {
			t.Errorf("%s has %d regions, want %d", name, len(f.Regions), want)
		}
	}
}

func TestAnEmulatorThatIsSoonSureKeepsTheLead(t *testing.T) {
	k := known{dim: 2, runs: 120, formula: "min(4 - x0, 4.3 + x0)", truth: tail(4) + tail(4.3)}
	if f := k.study(t, 1); !f.Emulated || len(f.Regions) != 2 || math.Abs(f.Probability.Value/k.truth-1) > 0.1 {
		t.Errorf("got %+v in %d regions, want %g in 2 from an emulator", f.Probability, len(f.Regions), k.truth)
	}
}

func TestWhereAnEmulatorOnlyDoubtsIsNoRegion(t *testing.T) {
	got := withoutGuesses([][]int{{0}, {1, 2, 3}, {4, 5}}, func(draw int) bool { return draw < 2 })
	if want := [][]int{{1, 2, 3, 4, 5}, {0}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRepeatsShowWhetherAModelIsRandom(t *testing.T) {
	study := &Study{problem: Problem{Runs: 18, MayBeStochastic: true}}
	if !study.deterministic([]float64{1, 2, 3, 1, 2}) || study.deterministic([]float64{1, 2, 3, 1, 2.1}) || study.deterministic([]float64{1, 2, 3}) {
		t.Error("only repeats that agree show a model to be deterministic")
	}
}

func TestFailuresFarFromTheEventAreNotRuledOut(t *testing.T) {
	// Few runs of the last batch lie beyond 1.5, and hardly any beyond 3.5, where the search looks too.
	for _, edge := range []float64{1.5, 3.5} {
		for seed := range int64(3) {
			k := known{dim: 2, runs: 700, formula: fmt.Sprintf("4 - x0 + 0*sqrt(%v - x1)", edge)}
			if p := k.study(t, seed).Failing; p == nil || p.Upper < tail(edge) || p.Lower > tail(edge) {
				t.Errorf("seed %d gave %+v, want %g", seed, p, tail(edge))
			}
		}
	}
}

func TestAStudyThatStopsWhileItEmulatesClaimsNothing(t *testing.T) {
	study := &Study{state: state{Emulated: true, Hits: []bool{true, false}}}
	if p := testkit.Must(study.Finish(t.Context())).Probability; p.Value != 0 || p.Upper != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestAnErrorThatDwarfsTheEstimateWidensItsInterval(t *testing.T) {
	m := &emulation{Weights: []float64{1e-5, 1e-2}, Chances: []float64{1, 0}, Picked: []int{1}, Odds: []float64{1e-9, 1}}
	e := evidence{weights: m.Weights, hits: m.Chances, emulation: m, outcomes: []bool{false}}
	if p := e.estimate(func(int) bool { return true }); p.Upper < 1e-2 {
		t.Errorf("got %+v, though one run could add 0.01", p)
	}
}

func TestACorrectionThatOutweighsTheEstimateLeavesABound(t *testing.T) {
	m := &emulation{Weights: []float64{1e-3}, Chances: []float64{0.1}, Picked: []int{0}, Odds: []float64{0.5}}
	e := evidence{weights: m.Weights, hits: m.Chances, emulation: m, outcomes: []bool{false}}
	if p := e.estimate(func(int) bool { return true }); p.Value != 0 || p.Upper < 1e-3 || p.Upper > 1e-2 {
		t.Errorf("got %+v, where one run could add 0.002", p)
	}
}

func TestNoHitGivesABoundAndCertaintyALimit(t *testing.T) {
	for _, runs := range []int{40, 1000} {
		if p := (known{dim: 2, runs: runs, formula: "1 + x0^2"}).study(t, 1).Probability; p.Value != 0 || !(p.Upper > 0 && p.Upper < 1) {
			t.Errorf("what cannot happen has %+v in %d runs", p, runs)
		}
		if p := (known{dim: 2, runs: runs, formula: "-1 - x0^2"}).study(t, 1).Probability; p.Upper != 1 || !(p.Lower > 0.5 && p.Lower < 1) {
			t.Errorf("what must happen has %+v in %d runs", p, runs)
		}
	}
}

func TestARoughIntervalStillHolds(t *testing.T) {
	k, missed := known{dim: 2, runs: 200, formula: "5 - x0 - normal()", truth: tail(5 / math.Sqrt2)}, 0
	for seed := range int64(40) {
		if p := k.study(t, seed).Probability; p.Lower > k.truth || p.Upper < k.truth {
			missed++
		}
	}
	if missed > 4 {
		t.Errorf("%d intervals of 40 missed", missed)
	}
}

func TestMarginsThatAreLognormalEitherWayBecomeNearlyStraight(t *testing.T) {
	for _, side := range []float64{1, -1} {
		var margins []float64
		for z := -10.0; z <= 10; z++ {
			margins = append(margins, side*(math.Exp(z)-math.Exp(-6.5)))
		}
		logs := unskewed(margins, len(margins))
		for _, z := range []int{-7, -6, 0, 10} {
			testkit.Near(t, fmt.Sprint("the logarithm at ", z), logs[z+10], side*(float64(z)+6.5), 0.02)
		}
	}
}
