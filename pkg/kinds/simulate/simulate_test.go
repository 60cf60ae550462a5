package simulate_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/simulate"
)

// simulation is the runs.csv of a simulate job.
type simulation struct {
	*kindtest.Bench
	csv    []byte
	result *simulate.Result
}

// simulate runs a job named runs at points, which are rows joined by semicolons.
func simulated(b *kindtest.Bench, points, rest string) simulation {
	b.Helper()
	out := b.Run("runs", "kind: simulate\nseed: 1\npoints: %s\n%s", kindtest.Inline(points), rest)
	return simulation{b, out.Files[job.RunsFile], out.Result.(*simulate.Result)}
}

func (s simulation) cell(row int, name string) float64 { return s.Column(s.csv, name)[row] }

// equals checks a cell of the first row.
func (s simulation) equals(name string, want, relative float64) {
	s.Helper()
	if got := s.cell(0, name); !(math.Abs(got-want) <= relative*math.Abs(want)) {
		s.Errorf("%s = %.9g, want %.9g", name, got, want)
	}
}

// estimates allows four standard errors, which must be too small to excuse just any value.
func (s simulation) estimates(row int, name string, want float64) {
	s.Helper()
	got, standardError := s.cell(row, name), s.cell(row, name+"_se")
	if !(math.Abs(got-want) <= 4*standardError+1e-6) || standardError > 0.15*max(math.Abs(want), 0.5) {
		s.Errorf("row %d: %s = %.5g ± %.2g, want %.5g", row, name, got, standardError, want)
	}
}

func TestSimulateBoreholeAtItsCentre(t *testing.T) {
	s := simulated(kindtest.New(t), "rw,r,Tu,Hu,Tl,Hl,L,Kw;0.1,25050,89335,1050,89.55,760,1400,10950", "model: {builtin: borehole}\nderivatives: true")
	s.equals("y", 70.872913, 1e-7)
	s.equals("dy/drw", 1410.105, 1e-6)
	s.equals("dy/dHu", 0.244389, 1e-5)
	if bytes.Contains(s.csv, []byte("_se")) {
		t.Errorf("single runs have standard errors:\n%s", s.csv)
	}
}

// Each run of y = a + b·z has dy/da = 1 and dy/db = z, and y² has 2y and 2yz.
func TestSimulateGivesTheStandardErrorsOfMeansAndDerivatives(t *testing.T) {
	const n, a, b = 10_000, 3.0, 2.0
	s := simulated(kindtest.New(t), fmt.Sprintf("a,b;%v,%v", a, b), fmt.Sprint(`parameters: [{name: a, min: 0, max: 5}, {name: b, min: 0, max: 5}]
model: {define: {x: "a + b*normal()"}, outputs: [{name: y, value: x}, {name: q, value: "x^2"}]}
derivatives: true
replicates: `, n))
	for name, want := range map[string]struct{ mean, variance float64 }{
		"y": {a, b * b}, "dy/da": {1, 0}, "dy/db": {0, 1},
		"q": {a*a + b*b, 4*a*a*b*b + 2*b*b*b*b}, "dq/da": {2 * a, 4 * b * b}, "dq/db": {2 * b, 4*a*a + 8*b*b},
	} {
		s.estimates(0, name, want.mean)
		s.equals(name+"_se", math.Sqrt(want.variance/n), 0.06)
	}
}

func TestSimulateOrnsteinUhlenbeck(t *testing.T) {
	s := simulated(kindtest.New(t), "a,s;1,0.5", `parameters: [{name: a, min: 0, max: 5}, {name: s, min: 0, max: 2}]
model: {duration: 1, steps: 50, states: [{name: x, initial: 1, rate: "-a*x", noise: s}], outputs: [{name: m, value: x}, {name: q, value: "x^2"}]}
derivatives: true
replicates: 4000`)
	decay := math.Exp(-1)
	s.estimates(0, "m", decay)
	s.estimates(0, "dm/da", -decay)
	s.estimates(0, "q", decay*decay+0.25*(1-decay*decay)/2)
	s.estimates(0, "dq/ds", 0.5*(1-decay*decay))
}

func TestSimulateSIRAtTheEndsOfItsParameters(t *testing.T) {
	const steps, degree, i0, gamma = 5, 10, 0.2, 0.1
	s := simulated(kindtest.New(t), "I0,beta,gamma;0.2,0,0.1;1,0.3,0.1;0,0,0.1;0.2,0,1;0.2,0,0;0.2,1,0;0,1,1", `model: {builtin: sir, steps: 5}
derivatives: true
replicates: 2000`)
	stillIll := math.Pow(1-gamma, steps)
	for row, wants := range []map[string]float64{
		{"I": i0 * stillIll, "dS/dI0": -1, "dS/dbeta": -degree * i0 * (1 - i0) * (1 - stillIll) / gamma, "dI/dgamma": -i0 * steps * stillIll / (1 - gamma)},
		{"S": 0, "I": stillIll, "dI/dbeta": 0, "dI/dgamma": -steps * stillIll / (1 - gamma), "dS/dI0": -math.Pow(0.7, steps*degree)},
		{"S": 1, "dS/dI0": -1, "dI/dI0": stillIll, "dS/dbeta": 0},
		{"I": 0, "R": i0, "dS/dbeta": -degree * i0 * (1 - i0), "dR/dgamma": 0},
		{"I": i0, "R": 0, "dS/dbeta": -degree * i0 * (1 - i0) * steps, "dR/dgamma": i0 * steps},
		{"I": 1, "dS/dbeta": 0},
		{"S": 1, "dS/dgamma": 0},
	} {
		for name, want := range wants {
			s.estimates(row, name, want)
		}
	}
}

func TestSimulateBlanksWhatItCannotKnowAndSaysWhy(t *testing.T) {
	s := simulated(kindtest.New(t), "p;0.5;-1", `parameters: [{name: p, min: -1, max: 1}]
model: {outputs: [{name: y, value: "uniform() < p"}, {name: z, value: "log(p)"}]}
derivatives: true
replicates: 500`)
	s.estimates(0, "y", 0.5)
	if !math.IsNaN(s.cell(0, "dy/dp")) || !strings.Contains(strings.Join(s.result.Notes, ""), "threshold") {
		t.Errorf("a derivative through a threshold is not blank and explained: %q\n%s", s.result.Notes, s.csv)
	}
	if !math.IsNaN(s.cell(1, "z")) || s.result.FailedRuns != 500 || !bytes.Contains(s.csv, []byte("z is not a finite number")) {
		t.Errorf("%d runs failed, and the file is\n%s", s.result.FailedRuns, s.csv)
	}
}

func TestSimulateReplaysARowFromItsSeed(t *testing.T) {
	const model = "model: {builtin: sir, steps: 20}"
	b := kindtest.New(t)
	all := b.Run("all", "kind: simulate\nseed: 7\npoints: {lhs: 5}\n%s", model).Files[job.RunsFile]
	lines := strings.Split(string(all), "\n")
	if again := simulated(b, lines[0]+";"+lines[4], model).csv; string(again) != lines[0]+"\n"+lines[4]+"\n" {
		t.Errorf("the last but one row of\n%s\nreplays as\n%s", all, again)
	}
}

func TestEmulateReadsASimulationAsItIs(t *testing.T) {
	b := kindtest.New(t)
	b.Run("runs", "kind: simulate\nseed: 1\npoints: {sobol: 12}\nreplicates: 400\nderivatives: true\n%s",
		kindtest.Formula(1, "sin(4*x1) + (0.1 + 0.2*x1)*normal() + 0*log(abs(x1 - 0.5))")) // the point 0.5 fails
	emulator := b.Run("emulator", "kind: emulate\ndata: {dataset: runs}\ninputs: [x1]\noutputs: [y]")
	predicted := b.Predict(emulator, []byte("x1\n0.1\n0.5\n0.8\n"))
	for i, x := range b.Column(predicted, "x1") {
		y, slope := b.Column(predicted, "y")[i], b.Column(predicted, "dy/dx1")[i]
		if !(math.Abs(y-math.Sin(4*x)) < 0.02 && math.Abs(slope-4*math.Cos(4*x)) < 0.1) {
			t.Errorf("at %v the emulator gives %v with the slope %v", x, y, slope)
		}
	}
	if !slices.ContainsFunc(b.Column(b.Tables["runs"], "y"), math.IsNaN) {
		t.Error("the table has no failed run")
	}
}

func TestTheSpreadOverThePointsLeavesOutThoseThatFail(t *testing.T) {
	b := kindtest.New(t)
	spread := b.Run("", "kind: simulate\npoints: {sobol: 1024}\n%s", kindtest.Formula(1, "x1 + 0*sqrt(x1 - 0.5)")).Result.(*simulate.Result).Spreads[0]
	b.Between("the 5% quantile", spread.Lower, 0.523, 0.527)
	b.Between("the median", spread.Median, 0.748, 0.752)
	b.Between("the 95% quantile", spread.Upper, 0.973, 0.977)
}
