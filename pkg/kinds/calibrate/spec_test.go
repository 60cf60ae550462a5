package calibrate_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
)

const line = `
parameters: [{name: k, min: 0, max: 2}]
model: {duration: 3, states: [{name: x, initial: 0, rate: k}], define: {twice: "2*x"}, outputs: [{name: y, value: "series(x, 3)"}, {name: last, value: x}]}
`

func TestEveryShapeOfTableSaysTheSame(t *testing.T) {
	// The least-squares slope through (1, 1.2) and (3, 2.9) is 0.99.
	for _, c := range []struct{ table, noise string }{
		{"t,x;1,1.2;3,2.9", "x: {normal: {sd: 0.1}}"},
		{"Time (s),X,who;3,2.9,ann;2,,bo;1,1.2,cy", "x: {normal: {sd: 0.1}}"},
		{"t,x,error;1,1.2,0.1;3,2.9,0.1", "x: {normal: {sd: error}}"},
		{"t,twice;1,2.4;3,5.8", "twice: {normal: {sd: 0.2}}"},
		{"t,last;1,1.2;3,2.9", "last: {normal: {sd: 0.1}}"},
		{"t,y;1,1.2;3,2.9", "y: {normal: {sd: 0.1}}"},
		{"y;1.2;NA;2.9", "y: {normal: {sd: 0.1}}"},
		{"y[0],Y[2];1.2,;,2.9", "y: {normal: {sd: 0.1}}"},
		{"y[0],last;1.2,2.9", "y: {normal: {sd: 0.1}}, last: {normal: {sd: 0.1}}"},
	} {
		t.Run(c.table, func(t *testing.T) {
			run(t, line+"observed: %s\nnoise: {%s}\nbudget: {runs: 2000}", kindtest.Inline(c.table), c.noise).matches(0, 0.99, 0.0316, 0.1)
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	b := kindtest.New(t)
	for _, c := range []struct{ table, rest, want string }{
		{"t,twise;1,2", "", `did you mean "twice"?`},
		{"t,x,subject;1,2,7", "", "of the model; rename or delete it"},
		{"day,x;5,2", "", "call it t if it holds the times"},
		{"x;1", "", "needs a column t"},
		{"t,x;1,1;4,2", "", "outside the run"},
		{"t,x;1,1;,2", "", "row 3"},
		{"t,x;1,1;2,Inf", "", "is infinite"},
		{"t,x;1,;2,", "", "has no observations"},
		{"t,y;1.5,1", "", "where the series has no point"},
		{"y;1;2", "", "has 3 points"},
		{"y[3];1", "", "counted from 0"},
		{"last;1.5", "noise: {last: {poisson: {}}}", "only whole numbers"},
		{"last;0", "noise: {last: {lognormal: {}}}", "above 0"},
		{"last;1", "noise: {lost: {poisson: {}}}", `noise.lost: "lost" is not observed`},
		{"last;1", "noise: {last: {}}", "give exactly one"},
		{"last;1", "noise: {last: {binomial: {}}}", "noise.last.binomial.n: is required"},
		{"last;1", "noise: {last: {normal: {sd: 0}}}", "must be above 0"},
		{"last;1", "noise: {last: {normal: {sd: kk}}}", "noise.last.normal.sd"},
		{"last,e;1,1;2,", "noise: {last: {normal: {sd: e}}}", "the noise of last needs it"},
		{"last;1", "log_likelihood: last", "give one or the other"},
		{"last;1", "budget: {runs: 5}", "budget.runs: is 5"},
	} {
		b.Refuses(fmt.Sprintf("kind: calibrate%sobserved: %s\n%s", line, kindtest.Inline(c.table), c.rest), c.want)
	}
	b.Refuses("kind: calibrate"+line, "observed: is required")
	b.Refuses("kind: calibrate"+line+"log_likelihood: y", "no output that is a single number")
}

func TestAStoredSpecGivesTheSameJob(t *testing.T) {
	c := run(t, decay+"observed: %s\nbudget: {runs: 1000}", kindtest.Inline("t,x;1,5;2,2.4;3,1.3"))
	plan := testkit.Must(engine.Restore(t.Context(), c.out.Files[job.SpecFile], engine.Inputs{}))
	for name, data := range testkit.Must(plan.Run(t.Context(), engine.Env{})).Files {
		if !bytes.Equal(data, c.out.Files[name]) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestOtherJobsAndSamplesDrawFromThePosterior(t *testing.T) {
	c := run(t, decay+"observed: %s\nsamples: 100", kindtest.Inline("t,x;1,5;2,2.4;3,1.3"))
	posterior := c.draws("k")
	simulated := c.Run("more", "kind: simulate\npoints: {job: fit}"+line)
	if !slices.Equal(c.Column(simulated.Files[job.RunsFile], "k"), posterior) {
		t.Error("the simulation's points are not the posterior's")
	}
	request := job.SampleRequest{N: 150, Where: fmt.Sprint("k > ", c.Parameters[0].Median)}
	picked := c.Column(testkit.Must(kinds.All.Sample(t.Context(), c.out.File, request)).Points.CSV(), "k")
	if len(picked) != 150 || slices.ContainsFunc(picked, func(k float64) bool { return k <= c.Parameters[0].Median || !slices.Contains(posterior, k) }) {
		t.Errorf("the sample is %v", picked)
	}
	lower, upper := c.Column(c.out.Files[calibrate.PredictiveFile], "lower"), c.Column(c.out.Files[calibrate.PredictiveFile], "upper")
	c.Between("the second datum", 2.4, lower[1], upper[1])
}
