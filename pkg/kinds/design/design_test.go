package design_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/table"
)

const unitSquare = "parameters: [{name: x1, min: 0, max: 1}, {name: x2, min: 0, max: 1}]\n"

// designRun is a finished design job.
type designRun struct {
	*job.DesignResult
	t   *testing.T
	out *engine.Output
}

// runDesign runs a design job, and then the spec that it stored, which must
// give the same files.
func runDesign(t *testing.T, spec string) designRun {
	t.Helper()
	if !strings.Contains(spec, "kind:") {
		spec = "kind: design\n" + spec
	}
	out, err := engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{})
	if err != nil {
		t.Fatal(err)
	}
	again, err := engine.Run(t.Context(), out.Files[job.SpecFile], engine.Inputs{}, engine.Env{})
	if err != nil || !reflect.DeepEqual(again.Files, out.Files) {
		t.Errorf("the stored spec gives other files (%v):\n%s", err, out.Files[job.SpecFile])
	}
	return designRun{out.Result.(*job.DesignResult), t, out}
}

func (r designRun) column(file, name string) []string {
	r.t.Helper()
	sheet, err := table.Read(r.out.Files[file], table.Options{Want: []string{name}})
	if err != nil {
		r.t.Fatal(err)
	}
	column, err := sheet.Find(name)
	if err != nil {
		r.t.Fatal(err)
	}
	return sheet.Text(column)
}

func (r designRun) has(name string, want ...string) {
	r.t.Helper()
	if got := r.column(job.DesignFile, name); !slices.Equal(got, want) {
		r.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func inlineTable(text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf("{csv: %s}", quoted)
}

func TestDesignExamples(t *testing.T) {
	optima := map[string]float64{"grid": -1.6569545988, "values": -4.6921004970, "derivatives": -30.2910867543}
	paths, _ := filepath.Glob("../../../examples/design-*.yaml")
	for _, path := range paths {
		spec, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(spec), "\nmodel:") {
			continue
		}
		r, name := runDesign(t, string(spec)), strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "design-"), ".yaml")
		if want, ok := optima[name]; ok && r.Proved {
			testkit.Near(t, name, r.LogDet, want, 1e-6)
			delete(optima, name)
		}
		if r.Variance.Mean >= r.Variance.PriorMean || len(r.column(job.DesignFile, r.Inputs[0])) != r.Size {
			t.Errorf("%s gave %s", name, r.out.Files[job.ResultFile])
		}
	}
	if len(optima) > 0 {
		t.Errorf("no example proved %v", optima)
	}
}

// Under exp(−|d|) a point's variance, given neighbours at a and b, is
// (1 − e^(−2a))(1 − e^(−2b))/(1 − e^(−2(a+b))).
func TestDesignExtendsKeptPointsInTheUsersUnits(t *testing.T) {
	r := runDesign(t, `
size: 1
parameters: [{name: depth, min: 10, max: 30}, {name: g, value: 9.8}]
candidates: {grid: 5}
kernel: {type: exponential, theta: 1}
keep: `+inlineTable("depth,y\n10,3\n30,4\n10,3\n"))
	r.has("depth", "20")
	r.has("g", "9.8")
	testkit.Near(t, "logdet", r.LogDet, -0.917350, 1e-6)
	testkit.Near(t, "entropy", r.Entropy, 1.5*math.Log(2*math.Pi*math.E)-0.917350/2, 1e-6)
	testkit.Near(t, "the least distance", *r.LeastDistance, 0.5, 1e-6)
	testkit.Near(t, "the greatest variance", r.Variance.Max, math.Tanh(0.25), 1e-6)
	testkit.Near(t, "the mean variance", r.Variance.Mean, 2*math.Tanh(0.25)/5, 1e-6)
	if !slices.Equal(r.Indices, []int{2}) || !r.Proved || r.Kept != 2 || len(r.Notes) != 1 || len(r.column(design.KeptFile, "depth")) != 3 {
		t.Errorf("got %s", r.out.Files[job.ResultFile])
	}
}

func TestDesignEntropySplitsByTheChainRule(t *testing.T) {
	const one = unitSquare + "size: 1\ncandidates: {grid: 2}\nkernel: {type: gaussian, theta: [3, 5]}\n"
	r := runDesign(t, one+"derivatives: [x2]")
	testkit.Near(t, "the values' entropy", *r.ValuesEntropy, math.Log(2*math.Pi*math.E)/2, 1e-6)
	testkit.Near(t, "the derivative's entropy", *r.DerivativesEntropy, math.Log(2*math.Pi*math.E*2*5)/2, 1e-6)

	r = runDesign(t, unitSquare+"stages: [2, 1, 2]\nderivatives: true\nkeep: "+inlineTable("x1,x2\n0.5,0.5\n"))
	total := *r.KeptEntropy
	for _, stage := range r.Stages {
		total += stage.Entropy
	}
	testkit.Near(t, "the sum of the stages", total, r.Entropy, 1e-6)
	r.has("stage", "1", "1", "2", "3", "3")
}

// The Brownian sheet's variance at (1, 1) is 1, and f = (1, 1, 1) adds fᵀVf.
func TestDesignTrendAddsItsPriorCovariance(t *testing.T) {
	r := runDesign(t, unitSquare+`size: 1
candidates: {grid: 3}
kernel: {type: brownian, variance: 2, trend: linear, trend_covariance: [1, 2, 3], nugget: 0.5}`)
	testkit.Near(t, "logdet", r.LogDet, math.Log(2*(1+6)+0.5), 1e-6)
}

func TestTwoHundredFreePointsSpreadOut(t *testing.T) {
	out, err := engine.Run(t.Context(), []byte("kind: design\nsize: 200\ncriterion: entropy\n"+unitSquare), engine.Inputs{}, engine.Env{})
	if err != nil {
		t.Fatal(err)
	}
	// The best packings known keep 200 points about 0.079 apart.
	if r := out.Result.(*job.DesignResult); *r.LeastDistance < 0.05 || r.Proved || r.Indices != nil || r.UpperBound != nil {
		t.Errorf("got %s", out.Files[job.ResultFile])
	}
}

func TestTheDefaultCriterionFollowsWhatTheSpecKnows(t *testing.T) {
	for spec, want := range map[string]string{
		unitSquare + "size: 3":                                               "projection",
		kindtest.UnitParameters(4) + "\nsize: 3":                             "variance",
		kindtest.UnitParameters(4) + "\n" + "size: 3\ncandidates: {grid: 4}": "variance",
		kindtest.UnitParameters(4) + "\nsize: 301":                           "projection",
		unitSquare + "size: 3\nkernel: {type: matern52}":                     "entropy",
		unitSquare + "size: 3\ncandidates: {grid: 4}\nmethod: exact":         "entropy",
		"size: 3\nparameters: [{name: x, min: 0, max: 1}]":                   "entropy",
	} {
		if r := runDesign(t, spec); r.Criterion != want || r.KernelUnknown != (want != "entropy") || r.Proved && r.KernelUnknown {
			t.Errorf("%s\ngave %s", spec, r.out.Files[job.ResultFile])
		}
	}
}

func TestVarianceIsLeastOverTheRegion(t *testing.T) {
	corner := "region: " + kindtest.Inline("x1,x2;0.9,0.9;0.92,0.99;0.99,0.93;0.95,0.95;0.98,0.98")
	for _, more := range []string{"", "kernel: {theta: 30}\n", "candidates: {grid: 21}\n"} {
		r := runDesign(t, unitSquare+"size: 2\n"+more+corner)
		if values := kindtest.New(t).Column(r.out.Files[job.DesignFile], "x1"); slices.Min(values) < 0.85 || r.Variance.Points != 5 {
			t.Errorf("%q gave\n%s", more, r.out.Files[job.DesignFile])
		}
	}
	// Site a has most to tell about all three, but c about itself.
	matrix := "size: 1\ncriterion: variance\ncovariance: " + kindtest.Inline("a,b,c;1.2,0.7,0.6;0.7,1,0;0.6,0,1")
	r := runDesign(t, matrix)
	r.has("name", "a")
	testkit.Near(t, "the mean variance", r.Variance.Mean, (2-(0.49+0.36)/1.2)/3, 1e-9)
	runDesign(t, matrix+"\nregion: "+kindtest.Inline("name;c")).has("name", "c")
}

func TestDesignPointsAreFeasibleAndDistinct(t *testing.T) {
	const mixed = `size: 12
parameters:
  - {name: rate, min: 1e-4, max: 1, scale: log}
  - {name: n, min: 1, max: 4, type: integer}
  - {name: policy, choices: [none, masks, lockdown]}
constraints: ["rate*n <= 0.5"]
method: greedy
`
	for _, candidates := range []string{"", "candidates: {grid: 5}", "candidates: {sobol: 200}"} {
		r := runDesign(t, mixed+candidates)
		rates, counts, policies := r.column(job.DesignFile, "rate"), r.column(job.DesignFile, "n"), r.column(job.DesignFile, "policy")
		points := map[string]bool{}
		for i := range rates {
			rate, _ := table.ParseNumber(rates[i])
			n := slices.Index([]string{"1", "2", "3", "4"}, counts[i]) + 1
			if n == 0 || rate < 1e-4 || rate*float64(n) > 0.5 {
				t.Errorf("%q gave rate %v with n %s", candidates, rate, counts[i])
			}
			points[rates[i]+counts[i]+policies[i]] = true
		}
		if slices.Sort(policies); len(points) != 12 || len(slices.Compact(policies)) != 3 {
			t.Errorf("%q gave\n%s", candidates, r.out.Files[job.DesignFile])
		}
	}
	r := runDesign(t, "size: 3\nparameters: [{name: metal, choices: [tin, zinc, lead]}]\nkernel: {type: gaussian, theta: 1}")
	rho := math.Exp(-1)
	testkit.Near(t, "the logdet of three choices equally far apart", r.LogDet, math.Log((1-rho)*(1-rho)*(1+2*rho)), 1e-6)
}

func TestSitesAcrossLongitude180AreNeighbours(t *testing.T) {
	sites := inlineTable("site,lat,lon\neast,0,179.9\nwest,0,-179.9\nfar,0,178\n")
	r := runDesign(t, "size: 2\ncriterion: entropy\nscaling: earth\ncandidates: {columns: [lat, lon], table: "+sites+"}")
	r.has("site", "west", "far")
	testkit.Near(t, "the chord in km", *r.LeastDistance, 2*6371.0088*math.Sin(2.1/2*math.Pi/180), 1e-6)
}

func TestOnePlaceOnEarthIsOneCandidate(t *testing.T) {
	r := runDesign(t, `
size: 6
parameters: [{name: lat, min: -90, max: 90}, {name: lon, min: -180, max: 180}]
candidates: {grid: 5}
scaling: earth
criterion: mutual_information`)
	if want := 2 + 3*4; r.Candidates != want || *r.LeastDistance < 1000 {
		t.Errorf("%d candidates, want %d, and points %v km apart", r.Candidates, want, *r.LeastDistance)
	}
}

func TestTableCandidatesKeepTheirNumbersAndColumns(t *testing.T) {
	sites := inlineTable("name,x,stage\noutside,9,a\nleft,0,b\nagain,0,c\nbarred,1,d\nright,0.8,e\nmiddle,0.4,f\n")
	r := runDesign(t, "stages: [2]\nparameters: [{name: x, min: 0, max: 1}]\nconstraints: [x < 0.9]\ncandidates: {table: "+sites+"}")
	r.has("name", "left", "right")
	r.has("stage", "b", "e")
	if !slices.Equal(r.Indices, []int{1, 4}) || r.Candidates != 3 || len(r.Notes) != 1 {
		t.Errorf("got %s", r.out.Files[job.ResultFile])
	}
	for _, plain := range []string{"0,0\n0.1,0.1\n5,7\n", "a,b\n0,0\n0.1,0.1\n5,7\n"} {
		if r := runDesign(t, "size: 2\ncriterion: entropy\ncandidates: {table: "+inlineTable(plain)+"}"); !slices.Equal(r.Indices, []int{0, 2}) {
			t.Errorf("%q gave %v", plain, r.Indices)
		}
	}
}

func TestADesignFromPointsWithNoHeaderCanBeExtended(t *testing.T) {
	candidates := "size: 2\ncandidates: {table: " + kindtest.Inline("1,2;5,5;2,1;0,0;0,4") + "}\n"
	first := runDesign(t, candidates)
	if first.Candidates != 5 || !slices.Equal(first.Inputs, []string{"x1", "x2"}) {
		t.Errorf("read %d candidates with the inputs %v", first.Candidates, first.Inputs)
	}
	for _, kept := range []string{kindtest.Inline("1,2;0,0"), inlineTable(string(first.out.Files[job.DesignFile]))} {
		if r := runDesign(t, candidates+"keep: "+kept); r.Kept != 2 || r.Candidates != 3 {
			t.Errorf("%s kept %d points and left %d", kept, r.Kept, r.Candidates)
		}
	}
}

func TestACovarianceReadsAsProgramsWriteIt(t *testing.T) {
	for name, text := range map[string]string{
		"bare":      "1.2,0.7,0.7\n0.7,1,0\n0.7,0,1\n",
		"a header":  "a,b,c\n1.2,0.7,0.7\n0.7,1,0\n0.7,0,1\n",
		"R":         `"","a","b","c"` + "\n\"a\",1.2,0.7,0.7\n\"b\",0.7,1,0\n\"c\",0.7,0,1\n",
		"pandas":    ",0,1,2\n0,1.2,0.7,0.7\n1,0.7,1,0\n2,0.7,0,1\n",
		"no index":  "0,1,2\n1.2,0.7,0.7\n0.7,1,0\n0.7,0,1\n",
		"row names": "a,1.2,0.7,0.7\nb,0.7,1,0\nc,0.7,0,1\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := runDesign(t, "size: 2\ncovariance: "+inlineTable(text))
			r.has("index", "1", "2")
			testkit.Near(t, "logdet", r.LogDet, 0, 1e-6)
		})
	}
	for _, keep := range []string{"index\n0\n", "name\na\n"} {
		r := runDesign(t, "size: 1\ncovariance: "+inlineTable("a,b,c\n1.2,0.7,0.6\n0.7,1,0\n0.6,0,1\n")+"\nkeep: "+inlineTable(keep))
		r.has("name", "c")
		testkit.Near(t, "logdet", r.LogDet, math.Log(1.2-0.36), 1e-6)
	}
}

func TestAirportsAreChosenByName(t *testing.T) {
	text := testkit.Data(t, "airports_colorado.csv")
	spec := "size: 6\nscaling: earth\ncandidates: {columns: [latitude, longitude], table: " + inlineTable(string(text)) + "}\n"
	entropy, sensors := runDesign(t, spec+"criterion: entropy"), runDesign(t, spec+"criterion: mutual_information")
	lines := strings.Split(string(text), "\n")[1:]
	for i, name := range entropy.column(job.DesignFile, "name") {
		if !strings.Contains(lines[entropy.Indices[i]], name) {
			t.Errorf("%q is not in row %d", name, entropy.Indices[i])
		}
	}
	if least := runDesign(t, spec); least.Variance.Mean >= entropy.Variance.Mean {
		t.Errorf("entropy leaves %+v, and the default %+v", entropy.Variance, least.Variance)
	}
	if !entropy.Proved || !sensors.Proved || sensors.Variance.Mean >= entropy.Variance.Mean {
		t.Errorf("entropy leaves %+v, and mutual information %+v", entropy.Variance, sensors.Variance)
	}
}

func TestDesignFaultsAreNamed(t *testing.T) {
	grid := unitSquare + "candidates: {grid: 5}\n"
	for _, c := range []struct{ spec, want string }{
		{unitSquare, "size: is required"},
		{"size: 2", "parameters: are required"},
		{grid + "size: 26", "size: is 26, but there are only 25"},
		{grid + "size: 5\nstages: [2, 2]", "stages: add up to 4"},
		{grid + "stages: [2, 0]", "stages[1]: must be"},
		{grid + "size: 2\nmethod: exakt", `did you mean "exact"`},
		{grid + "size: 2\nkernel: {type: exponential}\nderivatives: true", "use gaussian, matern52 or matern32"},
		{grid + "size: 2\nderivatives: [x3]", "derivatives[0]"},
		{grid + "size: 17\nkernel: {type: brownian}", "after 16 points"},
		{grid + "size: 2\nkeep: " + inlineTable("x1\n0\n"), `keep: the table has no column "x2"`},
		{grid + "size: 2\nconstraints: [\"x1 > 0.3 && x1 < 0.4\"]", "candidates: none of them meets"},
		{unitSquare + "size: 200\nkernel: {type: gaussian, theta: 1}", "raise kernel.theta"},
		{unitSquare + "size: 200\nkernel: {type: gaussian, theta: 1}\ncriterion: variance\nmethod: greedy", "raise kernel.theta"},
		{unitSquare + "size: 301\ncriterion: variance", "use projection"},
		{grid + "size: 2\ncriterion: variance\nmethod: exact", "use exchange"},
		{grid + "size: 2\ncriterion: entropy\nregion: " + inlineTable("x1,x2\n0,0\n"), "region: needs criterion variance"},
		{grid + "size: 2\nregion: " + inlineTable("x1,x2\n"), "region: "},
		{"size: 1\ncriterion: projection\ncovariance: " + inlineTable("1,0\n0,1\n"), "projection needs points"},
		{unitSquare + "size: 2\nmethod: exact", "exact needs a list of candidates"},
		{unitSquare + "size: 2\ncriterion: mutual_information", "criterion: "},
		{unitSquare + "size: 9\nmethod: exact\ncandidates: {sobol: 100000}", "use exchange"},
		{unitSquare + "size: 2\ncandidates: {grid: 100000}", "candidates.grid: makes 1e+10"},
		{unitSquare + "size: 2\ncandidates: {sobol: 9000000000000000000}", "candidates: "},
		{unitSquare + "size: 2\ncandidates: {grid: 3, sobol: 9}", "exactly one"},
		{"size: 2\ncandidates: {table: " + inlineTable("id,x,y\n1,0,0\n2,1,5\n3,4,2\n") + "}", "such as [x, y]"},
		{"size: 2\ncandidates: {table: " + inlineTable("x,y\n0,0\n1,\n4,2\n") + "}", `row 3, column "y"`},
		{"size: 2\ncandidates: {table: " + inlineTable("x,y\n0,0\n0,0\n") + "}", "only 1 distinct"},
		{"size: 2\ncovariance: " + inlineTable("1,1,1\n1,1,1\n1,1,1\n"), "above the rank"},
		{"size: 1\ncovariance: " + inlineTable("1,0.5\n0.2,1\n"), "covariance: is not symmetric"},
		{"size: 1\ncovariance: " + inlineTable("1,2\n2,1\n"), "covariance: is not positive semidefinite"},
		{"size: 1\ncovariance: " + inlineTable("1,0,0\n0,1,0\n"), "covariance: is not square"},
		{grid + "size: 1\ncovariance: " + inlineTable("1,0\n0,1\n"), "candidates: cannot go with a covariance"},
	} {
		_, err := engine.Run(t.Context(), []byte("kind: design\n"+c.spec), engine.Inputs{}, engine.Env{})
		if _, isFault := errors.AsType[fault.List](err); !isFault || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v, want %q", c.spec, err, c.want)
		}
	}
}

func TestACancelledDesignKeepsWhatItHas(t *testing.T) {
	for _, phase := range []string{"greedy", "exchange", "polish", "variance"} {
		spec := "kind: design\nsize: 60\n" + unitSquare
		if phase == "variance" {
			spec += "criterion: variance"
		} else {
			spec += "criterion: entropy"
		}
		ctx, cancel := context.WithCancelCause(t.Context())
		out, err := engine.Run(ctx, []byte(spec), engine.Inputs{}, engine.Env{Report: func(p driver.Progress) {
			if p.Phase == phase && p.Fraction > 0 {
				cancel(driver.ErrCancelled)
			}
		}})
		cancel(nil)
		if err != nil {
			t.Fatal(phase, err)
		}
		r := designRun{out.Result.(*job.DesignResult), t, out}
		if r.Stopped != driver.Cancelled || len(r.column(job.DesignFile, "x1")) != r.Size || (r.Size < 60) != (phase == "greedy") {
			t.Errorf("%s gave %s", phase, out.Files[job.ResultFile])
		}
	}
}

func BenchmarkSixPointDesign(b *testing.B) {
	spec := []byte("kind: design\nsize: 6\ncandidates: {grid: 5}\nkernel: {type: exponential, theta: 1}\n" + unitSquare)
	for b.Loop() {
		if _, err := engine.Run(b.Context(), spec, engine.Inputs{}, engine.Env{}); err != nil {
			b.Fatal(err)
		}
	}
}
