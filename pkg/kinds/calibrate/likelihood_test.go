package calibrate_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
)

// calibration is a finished job.
type calibration struct {
	*kindtest.Bench
	*calibrate.Result
	out *engine.Output
}

func run(t *testing.T, format string, args ...any) calibration {
	t.Helper()
	b := kindtest.New(t)
	out := b.Run("fit", "kind: calibrate\n"+format, args...)
	return calibration{b, out.Result.(*calibrate.Result), out}
}

func (c calibration) draws(name string) []float64 {
	return c.Column(c.out.Files[calibrate.PosteriorFile], name)
}

func (c calibration) share(name string, holds func(float64) bool) float64 {
	all := c.draws(name)
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(all), holds)))/float64(len(all))
}

// matches checks a parameter's mean and deviation, to a share of the latter.
func (c calibration) matches(parameter int, mean, sd, tolerance float64) {
	c.Helper()
	m := c.Parameters[parameter]
	if !c.Converged {
		c.Errorf("not converged: %v", c.Doubts)
	}
	if m.Multimodal {
		c.Errorf("%s is said to have several peaks", m.Name)
	}
	testkit.Near(c, "the mean of "+m.Name, m.Mean, mean, tolerance*sd)
	testkit.Near(c, "the deviation of "+m.Name, m.SD, sd, tolerance*sd)
}

func (c calibration) says(words string) {
	c.Helper()
	if summary := strings.Join(testkit.Must(engine.Report(c.out.File)).Summary(), " "); !strings.Contains(summary, words) {
		c.Errorf("the summary lacks %q: %s", words, summary)
	}
}

// integrate returns the log evidence, mean and deviation under a prior that is even on a range.
func integrate(low, high float64, logLikelihood func(float64) float64) (logEvidence, mean, sd float64) {
	const n = 20_000
	var sums [3]float64
	for i := range n {
		x := low + (high-low)*(float64(i)+0.5)/n
		w := math.Exp(logLikelihood(x)) / n
		sums = [3]float64{sums[0] + w, sums[1] + w*x, sums[2] + w*x*x}
	}
	mean = sums[1] / sums[0]
	return math.Log(sums[0]), mean, math.Sqrt(sums[2]/sums[0] - mean*mean)
}

func TestEveryNoiseGivesThePosteriorAndEvidenceOfQuadrature(t *testing.T) {
	for noise, density := range map[string]func(y, m float64) float64{
		`normal: {sd: "0.5*y"}`:   func(y, m float64) float64 { return distuv.Normal{Mu: m, Sigma: m / 2}.LogProb(y) },
		`lognormal: {sigma: 0.4}`: func(y, m float64) float64 { return distuv.LogNormal{Mu: math.Log(m), Sigma: 0.4}.LogProb(y) },
		`student: {scale: 2}`:     func(y, m float64) float64 { return distuv.StudentsT{Mu: m, Sigma: 2, Nu: 4}.LogProb(y) },
		`poisson: {mean: "2*y"}`:  func(y, m float64) float64 { return distuv.Poisson{Lambda: 2 * m}.LogProb(y) },
		`binomial: {n: 20, p: "y/20"}`: func(y, m float64) float64 {
			return distuv.Binomial{N: 20, P: m / 20}.LogProb(y)
		},
		`negative_binomial: {dispersion: 2}`: func(y, m float64) float64 {
			return math.Log((y + 1) * 4 / ((2 + m) * (2 + m)) * math.Pow(m/(2+m), y))
		},
	} {
		t.Run(noise, func(t *testing.T) {
			logLikelihood := func(m float64) float64 { return density(4, m) + density(9, m) + density(6, m) }
			c := run(t, "parameters: [{name: m, min: 1, max: 19}]\nmodel: {outputs: [{name: y, value: m}]}\nobserved: %s\nnoise: {y: {%s}}", kindtest.Inline("y;4;9;6"), noise)
			evidence, mean, sd := integrate(1, 19, logLikelihood)
			c.matches(0, mean, sd, 0.06)
			testkit.Near(t, "the log evidence", *c.LogEvidence, evidence, 4**c.LogEvidenceError+0.001)
			best := c.Best.Parameters["m"].(float64)
			testkit.Near(t, "the best fit's likelihood", *c.Best.LogLikelihood, logLikelihood(best), 1e-9)
			c.Between("its gain on its neighbours", logLikelihood(best)-max(logLikelihood(best-0.02), logLikelihood(best+0.02)), 0, 1)
		})
	}
}

// The data fix a + b to a ten-thousandth, and say nothing of a − b or of c.
const ridge = `
parameters: [{name: a, prior: {normal: {mean: 0, sd: 1}}}, {name: b, prior: {normal: {mean: 0, sd: 1}}}, {name: c, min: 0, max: 1}]
observed: {csv: "y\n1"}
noise: {y: {normal: {sd: 1e-4}}}
`

func TestANarrowRidgeAndAnIdleParameterAreFoundAndNamed(t *testing.T) {
	c := run(t, ridge+`model: {outputs: [{name: y, value: "a + b + 0*c"}]}`)
	c.matches(0, 0.5, math.Sqrt(0.5), 0.06)
	c.matches(2, 0.5, math.Sqrt(1.0/12), 0.06)
	testkit.Near(t, "the log evidence", *c.LogEvidence, distuv.Normal{Sigma: math.Sqrt2}.LogProb(1), 0.03)
	c.says("do not pin down a, b and c")
	c.says("a with b")
}

func TestModesFarApartGetTheirMasses(t *testing.T) {
	c := run(t, `
parameters: [{name: a, min: -5, max: 5}, {name: b, min: -5, max: 5}]
model: {outputs: [{name: l, value: "a < 0 ? -((a + 3)^2 + b^2)/2e-4 : log(0.75) - ((a - 2)^2 + (b - 1)^2)/8e-4"}]}
log_likelihood: l`)
	testkit.Near(t, "the wider mode's share", c.share("a", func(a float64) bool { return a > 0 }), 0.75, 0.02)
	testkit.Near(t, "the log evidence", *c.LogEvidence, math.Log(2*math.Pi*4e-4/100), 0.03)
	c.says("separate peaks in a and b")
}

func TestChainsTakeOverWhereThePosteriorIsThinAndBent(t *testing.T) {
	var parameters, terms []string
	for i := range 6 {
		parameters = append(parameters, fmt.Sprintf("{name: a%d, prior: {normal: {mean: 0, sd: 1}}}, {name: b%[1]d, prior: {normal: {mean: 0, sd: 1}}}", i))
		terms = append(terms, fmt.Sprintf("-(b%d - a%[1]d^2/4)^2/0.005", i))
	}
	c := run(t, "parameters: [%s]\nmodel: {outputs: [{name: l, value: %q}]}\nlog_likelihood: l\nbudget: {runs: 150000}", strings.Join(parameters, ", "), strings.Join(terms, ""))
	evidence, _, sd := integrate(-6, 6, func(a float64) float64 { return -a*a/2 - math.Pow(a, 4)/32.08 })
	c.Between("the effective draws", c.EffectiveSamples, 80, 2000) // importance sampling alone gives a few
	testkit.Near(t, "the deviation of a0", c.Parameters[0].SD, sd, 0.15*sd)
	testkit.Near(t, "the log evidence", *c.LogEvidence, 6*(evidence+math.Log(12*0.05/math.Sqrt(2*math.Pi))), 4**c.LogEvidenceError)
}

func TestConstraintsAndChoicesArePartOfThePrior(t *testing.T) {
	c := run(t, `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: k, choices: [low, high]}]
constraints: ["a < b"]
model: {outputs: [{name: l, value: "log(b) + (k == 'high' ? log(3) : 0)"}]}
log_likelihood: l`)
	c.matches(1, 0.75, math.Sqrt(3.0/80), 0.06)
	testkit.Near(t, "the chance of high", c.Parameters[2].Choices["high"], 0.75, 0.03)
	testkit.Near(t, "the log evidence", *c.LogEvidence, math.Log(2*2.0/3), 0.05)
}

const decay = `
parameters: [{name: k, min: 0.1, max: 2}]
model: {duration: 6, states: [{name: x, initial: 10, rate: "-k*x"}]}
`

// curve returns a table of a function over time, with some ripple for noise.
func curve(f func(t float64) float64) (rows string, ripple []float64) {
	rows = "t,x"
	for i := range 40 {
		ripple = append(ripple, 0.1*math.Sin(float64(i*i)))
		rows += fmt.Sprintf(";%v,%v", float64(i)/8, f(float64(i)/8)+ripple[i])
	}
	return kindtest.Inline(rows), ripple
}

func TestNoiseOfUnknownSizeGivesStudentsPosterior(t *testing.T) {
	data, ripple := curve(func(t float64) float64 { return 10 * math.Exp(-0.7*t) })
	_, mean, sd := integrate(0.1, 2, func(k float64) (squares float64) {
		for i, e := range ripple {
			squares += math.Pow(10*math.Exp(-0.7*float64(i)/8)+e-10*math.Exp(-k*float64(i)/8), 2)
		}
		return -20 * math.Log(squares)
	})
	c := run(t, decay+"observed: %s", data)
	c.matches(0, mean, sd, 0.06)
	c.Between("the noise", c.Parameters[1].Median, 0.06, 0.08)
	if c.says("fitted as sd_x"); c.Runs > 25_000 {
		t.Errorf("it took %d runs", c.Runs)
	}
	few := run(t, decay+"observed: %s\nbudget: {runs: 30}", data)
	if few.matches(0, mean, sd, 0.1); few.Method != infer.Emulated || few.Runs != 30 {
		t.Errorf("with few runs it made %d, by %s", few.Runs, few.Method)
	}
	testkit.Near(t, "the emulator's log evidence", *few.LogEvidence, *c.LogEvidence, 0.1)
}

func TestAModelThatCannotProduceTheDataIsNotTrusted(t *testing.T) {
	data, _ := curve(func(t float64) float64 { return 10 - 2*t })
	for _, noise := range []string{"", "noise: {x: {normal: {sd: 0.1}}}", "budget: {runs: 30}"} {
		c := run(t, decay+"observed: %s\n%s", data, noise)
		if c.says("cannot produce these data"); c.Converged || !c.Misfit {
			t.Errorf("with %q, converged is %v and misfit %v", noise, c.Converged, c.Misfit)
		}
	}
}

func TestAPoorEmulatorWidensThePosteriorAndIsNotTrusted(t *testing.T) {
	c := run(t, "%sobserved: {csv: \"y\\n0.3\"}\nnoise: {y: {normal: {sd: 0.001}}}\nbudget: {runs: 24}", kindtest.Formula(3, "sin(40*x1*x2)*cos(30*x3)"))
	if c.says("emulator's error"); c.Converged || c.Parameters[0].SD < 0.1 {
		t.Errorf("converged is %v, and x1 has the deviation %v", c.Converged, c.Parameters[0].SD)
	}
}

func TestABatchThatIsRunInPiecesGivesTheSamePosterior(t *testing.T) {
	const spec = `parameters: [{name: k, min: 0.1, max: 2}]
model: {duration: 1, states: [{name: x, initial: 1, rate: -k*x}], outputs: [{name: last, value: x}%s]}
observed: {csv: "last\n0.5\n0.6"}
noise: {last: {normal: {sd: 0.05}}}`
	whole, pieces := run(t, spec, ""), run(t, spec, `, {name: path, value: "series(x, 1200)"}`)
	if testkit.Near(t, "the log evidence", *pieces.LogEvidence, *whole.LogEvidence, 1e-4); pieces.Runs != whole.Runs {
		t.Errorf("it took %d runs, and %d in whole batches", pieces.Runs, whole.Runs)
	}
	pieces.matches(0, whole.Parameters[0].Mean, whole.Parameters[0].SD, 1e-3)
}
