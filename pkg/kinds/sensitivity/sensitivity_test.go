package sensitivity_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/sensitivity"
)

func holds(t *testing.T, what string, e job.Estimate, truth, widest float64) {
	t.Helper()
	if truth < e.Lower-1e-6 || truth > e.Upper+1e-6 || e.Upper-e.Lower > widest {
		t.Errorf("%s is %+v, want %v in an interval of at most %v", what, e, truth, widest)
	}
}

// x(t) = a + b·t, with a ~ N(0, 1) and b ~ N(0, 0.5²), so b's index is t²/(4 + t²).
func TestPriorsSeriesLabelsAndBehaviours(t *testing.T) {
	b := kindtest.New(t)
	out := b.Run("", `kind: sensitivity
budget: {runs: 400}
parameters: [{name: a, prior: {normal: {mean: 0, sd: 1}}}, {name: b, prior: {normal: {mean: 0, sd: 0.5}}}, {name: c, choices: [u, v]}, {name: k, value: 1}]
model:
  duration: 4
  states: [{name: x, initial: a, rate: "k*b"}]
  outputs: [{name: path, value: "series(x, 4)"}, {name: side, value: "c == 'u' ? 'u' : 'v'", choices: [v, u]}, {name: fixed, value: k}]
behaviours: [{name: rising, where: "b > 0.3372"}]`)
	r := out.Result.(*sensitivity.Result)
	path, fixed, label, rising := r.Outputs[0], r.Outputs[1], r.Outputs[3], r.Outputs[4]
	holds(t, "b over the series", path.Inputs[1].Total, 7.5/11.5, 0.03)
	testkit.Near(t, "the last sd", path.SD, math.Sqrt(5), 0.02)
	b.Between("the true 95% quantile", 1.6449*math.Sqrt(5), *path.Quantiles[4].Lower, *path.Quantiles[4].Upper)
	for point, got := range b.Column(out.Files[sensitivity.IndicesFile], "first")[:12] {
		share := math.Pow(float64(1+point/3), 2) / (4 + math.Pow(float64(1+point/3), 2))
		testkit.Near(t, fmt.Sprint("row ", point), got, []float64{1 - share, share, 0}[point%3], 0.01)
	}
	if fixed.SD != 0 || fixed.Mean != 1 || len(fixed.Inputs) != 0 || r.Runs > 400 {
		t.Errorf("after %d runs, the constant is %+v", r.Runs, fixed)
	}
	holds(t, "c in the label", label.Inputs[2].First, 1, 0.03)
	holds(t, "b in the behaviour", rising.Inputs[1].Total, 1, 0.15)
	holds(t, "a in the behaviour", rising.Inputs[0].Total, 0, 0.15)
	b.Between("its true chance", 0.25, rising.MeanInterval[0], rising.MeanInterval[1])
}

func TestManyFailuresLeaveNoIndices(t *testing.T) {
	b := kindtest.New(t)
	o := b.Run("", "kind: sensitivity\nbudget: {runs: 200}\n%s", kindtest.Formula(2, "x2 + x1 + 0*sqrt(x1 - 0.5)")).Result.(*sensitivity.Result).Outputs[0]
	if b.Between("the true mean of the others", 1.25, o.MeanInterval[0], o.MeanInterval[1]); len(o.Inputs) > 0 {
		t.Errorf("got %+v", o.Inputs)
	}
	b.Refuses("kind: sensitivity\nconstraints: [x1 < x2]\n"+kindtest.Formula(2, "x1"), "need independent ones")
	b.Refuses("kind: sensitivity\nbudget: {runs: 10}\n"+kindtest.Formula(2, "x1"), "budget.runs: must be from 40")
}

func TestAFewFailuresAreLeftOutOfTheWholeDistribution(t *testing.T) {
	b := kindtest.New(t)
	o := b.Run("", "kind: sensitivity\nbudget: {runs: 2000}\n%s", kindtest.Formula(1, "x1 + 0*sqrt(0.92 - x1)")).Result.(*sensitivity.Result).Outputs[0]
	testkit.Near(t, "the mean", o.Mean, 0.46, 0.02)
	testkit.Near(t, "the median", o.Quantiles[2].Value, 0.46, 0.03)
}

// With mean 1 and variance v for each factor, that of the choice being 1/6 and
// the others' 1/3, a factor's total index is v/(1 + v) · Π(1 + v)/(Π(1 + v) − 1).
func TestChoicesAmongNumbersAreToldApart(t *testing.T) {
	out := kindtest.New(t).Run("", `kind: sensitivity
budget: {runs: 300}
parameters: [{name: c, choices: [0.3, 0.1, 0.2]}, {name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
model: {outputs: [{name: y, value: "5*c*abs(4*a - 2)*abs(4*b - 2)"}]}`)
	const whole = 7.0 / 6 * 16 / 9
	holds(t, "the choice's index", out.Result.(*sensitivity.Result).Outputs[0].Inputs[0].Total, whole/7/(whole-1), 0.002)
}

func TestALogScaleIsSaidToLeaveTheIndicesAlone(t *testing.T) {
	r := kindtest.New(t).Run("", `{kind: sensitivity, budget: {runs: 100}, parameters: [{name: a, min: 1, max: 2}, {name: b, min: 1, max: 2}],
  model: {outputs: [{name: y, value: "a + 2*b", scale: log}]}}`).Result.(*sensitivity.Result)
	if holds(t, "a", r.Outputs[0].Inputs[0].Total, 0.2, 0.01); len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "scale: log") {
		t.Errorf("the notes are %q", r.Notes)
	}
}

func TestIntervalsHoldInAnyUnits(t *testing.T) {
	b := kindtest.New(t)
	for _, unit := range []string{"1e-100", "1e100"} {
		o := b.Run("", "kind: sensitivity\nbudget: {runs: 64}\n%s", kindtest.Formula(2, unit+"*(x1 + (x2 > 0.5)/2)")).Result.(*sensitivity.Result).Outputs[0]
		holds(t, "x1 in units of "+unit, o.Inputs[0].Total, 4.0/7, 0.5)
	}
	huge := "kind: sensitivity\nbudget: {runs: 64}\n" + kindtest.Formula(2, "exp(600*x1)")
	if _, err := engine.Run(t.Context(), []byte(huge), b.Inputs(), engine.Env{}); !strings.Contains(fmt.Sprint(err), "study its logarithm") {
		t.Errorf("a variance beyond float64 gave %v", err)
	}
}
