package sequential_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/sequential"
)

// An optimum is a function on the unit cube, and its least value.
type optimum struct {
	name      string
	dim, runs int
	value     string
	least     float64
}

var branin = optimum{"Branin", 2, 30, "(15*x2 - 5.1/(4*pi^2)*(15*x1-5)^2 + 5/pi*(15*x1-5) - 6)^2 + 10*(1 - 1/(8*pi))*cos(15*x1-5) + 10", 0.39788735773}

func hartmann(a, p [4][]float64) string {
	var terms []string
	for i, depth := range []float64{1, 1.2, 3, 3.2} {
		var squares []string
		for j := range a[i] {
			squares = append(squares, fmt.Sprintf("%v*(x%d - %v)^2", a[i][j], j+1, p[i][j]/1e4))
		}
		terms = append(terms, fmt.Sprintf("-%v*exp(-(%s))", depth, strings.Join(squares, " + ")))
	}
	return strings.Join(terms, " ")
}

var optima = []optimum{
	branin,
	{"Hartmann6", 6, 60, hartmann(
		[4][]float64{{10, 3, 17, 3.5, 1.7, 8}, {0.05, 10, 17, 0.1, 8, 14}, {3, 3.5, 1.7, 10, 17, 8}, {17, 8, 0.05, 10, 0.1, 14}},
		[4][]float64{{1312, 1696, 5569, 124, 8283, 5886}, {2329, 4135, 8307, 3736, 1004, 9991}, {2348, 1451, 3522, 2883, 3047, 6650}, {4047, 8828, 8732, 5743, 1091, 381}},
	), -3.32236801},
	{"Hartmann3", 3, 30, hartmann(
		[4][]float64{{3, 10, 30}, {0.1, 10, 35}, {3, 10, 30}, {0.1, 10, 35}},
		[4][]float64{{3689, 1170, 2673}, {4699, 4387, 7470}, {1091, 8732, 5547}, {381, 5743, 8828}},
	), -3.86277979},
	{"camel", 2, 40, "(4 - 2.1*(6*x1-3)^2 + (6*x1-3)^4/3)*(6*x1-3)^2 + (6*x1-3)*(4*x2-2) + (4*(4*x2-2)^2 - 4)*(4*x2-2)^2", -1.03162845},
}

func (o optimum) regret(b *kindtest.Bench, seed int, rest string) float64 {
	out := b.Run("", "kind: design\ngoal: {minimise: y}\nsize: %d\nseed: %d\n%s%s", o.runs, seed, kindtest.Formula(o.dim, o.value), rest)
	return out.Result.(*sequential.Result).Best.Outputs["y"] - o.least
}

// BenchmarkRegret has a seed for each iteration.
func BenchmarkRegret(b *testing.B) {
	for _, o := range optima {
		b.Run(o.name, func(b *testing.B) {
			var regrets []float64
			for seed := 1; b.Loop(); seed++ {
				regrets = append(regrets, o.regret(kindtest.New(b), seed, ""))
			}
			b.ReportMetric(report.Median(regrets), "median-regret")
			b.Logf("%.2g", slices.Sorted(slices.Values(regrets)))
		})
	}
}

// BenchmarkGoalCoverage gives the share of points all over the box that the 95%
// intervals of a search's emulator hold. It has a seed for each iteration.
func BenchmarkGoalCoverage(b *testing.B) {
	const fresh = 1000
	for _, o := range optima {
		b.Run(o.name, func(b *testing.B) {
			bench, model := kindtest.New(b), kindtest.Formula(o.dim, o.value)
			runs := bench.Run("", "kind: simulate\npoints: {sobol: %d}\n%s", fresh, model).Files[job.RunsFile]
			var shares []float64
			for seed := 1; b.Loop(); seed++ {
				predicted := bench.Predict(bench.Run("", "kind: design\ngoal: {minimise: y}\nsize: %d\nseed: %d\n%s", o.runs, seed, model), runs)
				lower, upper, held := bench.Column(predicted, "y_lower"), bench.Column(predicted, "y_upper"), 0.0
				for i, y := range bench.Column(runs, "y") {
					if lower[i] <= y && y <= upper[i] {
						held++
					}
				}
				shares = append(shares, held/fresh)
			}
			b.ReportMetric(stat.Mean(shares, nil), "mean")
			b.ReportMetric(slices.Min(shares), "least")
		})
	}
}

// The best of 30 random runs is off by about 1.
func TestAGoalFindsTheMinimum(t *testing.T) {
	b := kindtest.New(t)
	b.Between("the regret, one run at a time", branin.regret(b, 1, ""), 0, 0.01)
	b.Between("the regret, in batches", branin.regret(b, 1, "batch: 4"), 0, 0.1)
}

func TestAGoalKeepsToConstraintsChoicesAndFailures(t *testing.T) {
	b := kindtest.New(t)
	r := b.Run("", `kind: design
size: 40
goal: {maximise: y}
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: n, min: 1, max: 9, type: integer}, {name: c, choices: [u, v]}]
constraints: ["a + b <= 1"]
model: {outputs: [{name: y, value: "a*b - (n - 6)^2/50 + (c == 'v')/10 + 0*sqrt(0.8 - a)"}]}`).Result.(*sequential.Result)
	b.Between("the greatest value", r.Best.Outputs["y"], 0.345, 0.35)
	if r.Best.Parameters["c"] != "v" || r.Best.Parameters["n"] != 6.0 || r.FailedRuns > 8 {
		t.Errorf("the best is %v, and %d runs failed", r.Best, r.FailedRuns)
	}
}

// noisyOptimum returns the true regret of the run picked, and whether the interval holds its mean.
func noisyOptimum(b *kindtest.Bench, seed int) (regret float64, held bool) {
	spec := kindtest.Formula(2, "4*(x1 - 0.3)^2 + 2*(x2 - 0.6)^2 + 0.1*normal()")
	best := b.Run("", "kind: design\ngoal: {minimise: y}\nsize: 40\nbatch: 4\nseed: %d\n%s", seed, spec).Result.(*sequential.Result).Best
	off1, off2 := best.Parameters["x1"].(float64)-0.3, best.Parameters["x2"].(float64)-0.6
	regret = 4*off1*off1 + 2*off2*off2
	return regret, best.Mean != nil && best.Mean.Lower < regret && regret < best.Mean.Upper
}

func TestANoisyOptimumIsPickedByItsMean(t *testing.T) {
	b, regrets, missed := kindtest.New(t), []float64(nil), 0.0
	for seed := range testkit.Size(4, 8) {
		regret, held := noisyOptimum(b, seed)
		if regrets = append(regrets, regret); !held {
			missed++
		}
	}
	b.Between("the median regret, beside noise of 0.1", report.Median(regrets), 0, 0.02)
	b.Between("the intervals that missed", missed, 0, testkit.Size(1.0, 2))
}

// disc returns the share outside a circle of radius 0.3, which is 1 − 0.09π.
func disc(b *kindtest.Bench, seed int) (share *job.Estimate, truth float64) {
	spec := kindtest.Formula(2, "exp(-8*((x1 - 0.45)^2 + (x2 - 0.6)^2))")
	out := b.Run("", "kind: design\ngoal: {boundary: 'y < %v'}\nsize: 24\nseed: %d\n%s", math.Exp(-8*0.09), seed, spec)
	return out.Result.(*sequential.Result).Share, 1 - 0.09*math.Pi
}

func TestABoundaryGivesItsShare(t *testing.T) {
	b := kindtest.New(t)
	share, truth := disc(b, 1)
	b.Between("the true share", truth, share.Lower, share.Upper)
	b.Between("the width of its interval", share.Upper-share.Lower, 0, 0.02)
}

func BenchmarkGoalIntervals(b *testing.B) {
	var means, shares float64
	for seed := 1; b.Loop(); seed++ {
		if _, held := noisyOptimum(kindtest.New(b), seed); held {
			means++
		}
		if share, truth := disc(kindtest.New(b), seed); share.Lower < truth && truth < share.Upper {
			shares++
		}
	}
	b.ReportMetric(means/float64(b.N), "means-held")
	b.ReportMetric(shares/float64(b.N), "shares-held")
}

func TestAGoalProposesFromDataAndAmongCandidates(t *testing.T) {
	b := kindtest.New(t)
	data := kindtest.Inline("x1,y;0,0.49;0.2,0.25;0.4,0.09;0.55,0.0225;0.9,0.04;1,0.09") // (x − 0.7)²
	for _, candidates := range []string{"", "candidates: {grid: 11}"} {
		out := b.Run("", "kind: design\nsize: 2\ngoal: {minimise: y}\ndata: %s\n%s%s", data, kindtest.UnitParameters(1), candidates)
		next := b.Column(out.Files[job.DesignFile], "x1")
		if b.Between("the next run", next[0], 0.68, 0.72); next[1] == next[0] {
			t.Errorf("both runs are at %v", next[0])
		}
	}
	spec := "kind: design\nsize: 9\n" + kindtest.Formula(1, "x1")
	b.Refuses(spec+"goal: {minimise: z}", `"z" is not one of the outputs`)
	b.Refuses(spec+"goal: {boundary: 'y > x1'}", "goal.boundary: must compare one output with a number")
	b.Refuses(spec+"goal: {minimise: y, maximise: y}", "exactly one")
}

func TestAGoalClaimsNothingOfTheWholeSpace(t *testing.T) {
	for goal, purpose := range map[string]string{"minimise: y": "the least y", "maximise: y": "the greatest y", "boundary: y < 1": "where y < 1"} {
		out := kindtest.New(t).Run("", "kind: design\nsize: 12\nbatch: 6\ngoal: {%s}\n%s", goal, kindtest.Formula(2, "x1^2 + sin(3*x2)"))
		o := sequential.Kind.Outline(out.Result)
		var titles []string
		for _, s := range o.Sections {
			titles = append(titles, s.Title)
		}
		said := fmt.Sprint(o.Summary, o.Headlines, titles)
		for _, want := range []string{"to find " + purpose + ".", "tested only where the runs are"} {
			if !strings.Contains(said, want) {
				t.Errorf("%q is missing from: %s", want, said)
			}
		}
		for _, claim := range []string{"as much as possible", "left out", "depends on", "unseen runs", "How well it predicts", "What each input does"} {
			if strings.Contains(said, claim) {
				t.Errorf("%q is claimed in: %s", claim, said)
			}
		}
	}
}
