package emulate_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
)

func TestAnEarlierJobGivesItsRangesAndRuns(t *testing.T) {
	const parameters = "\nparameters: [{name: a, min: 0.1, max: 10, scale: log}, {name: b, min: -1, max: 1}]\n"
	b := kindtest.New(t)
	b.Run("design", "kind: design\ncriterion: entropy\nsize: 2"+parameters)
	b.Run("runs", "kind: simulate\npoints: {lhs: 10}\nmodel: {outputs: [{name: y, value: log(a) + b}]}"+parameters)
	const fit = "kind: emulate\nkernel: {type: gaussian}\n"
	want := b.Run("", fit+"data: {dataset: runs}"+parameters).Files[emulate.EmulatorFile]
	for _, spec := range []string{"from: {job: runs}", "from: {job: design}\ndata: {dataset: runs}"} {
		if got := b.Run("", fit+"%s", spec).Files[emulate.EmulatorFile]; !slices.Equal(got, want) {
			t.Errorf("%s: got %.400s\nwant %.400s", spec, got, want)
		}
	}
	if wider := b.Run("", fit+"from: {job: runs}\nparameters: [{name: b, min: -7.5, max: 1}]"); !strings.Contains(string(wider.Files[emulate.EmulatorFile]), "-7.5") {
		t.Error("the spec's own range was not used")
	}
	b.Refuses(fit+"from: {job: design}", "has no runs")
}

func TestEmulateReadsWhatSimulateWrites(t *testing.T) {
	const model = `
parameters:
  - {name: rate, min: 0.01, max: 10, scale: log}
  - {name: n, min: 1, max: 4, type: integer}
  - {name: mode, choices: [none, double]}
  - {name: K, value: 3}
`
	const outputs = `model: {outputs: [{name: y, value: "K*log(rate) + n*(mode == \"double\") + 0.1*normal()"}]}`
	b := kindtest.New(t)
	b.Run("runs", "kind: simulate\npoints: {lhs: 30}\nreplicates: 25\nderivatives: true%s%s", model, outputs)
	out := b.Run("emulator", "kind: emulate\ndata: {dataset: runs}%s", model)
	summaries := out.Result.(*emulate.Result).Outputs
	if len(summaries) != 1 || summaries[0].Name != "y" || summaries[0].Noise > 0.02 {
		t.Fatalf("the outputs are %+v", summaries)
	}
	predicted := b.Predict(out, []byte("mode,n,rate\ndouble,3,2\n"))
	if header, want := strings.Split(string(predicted), "\n")[0], "rate,n,mode,K,y,y_sd,y_lower,y_upper,dy/drate"; header != want {
		t.Errorf("the columns are %s, want %s", header, want)
	}
	got := slices.Concat(b.Column(predicted, "y"), b.Column(predicted, "dy/drate"))
	if want := []float64{3*math.Log(2) + 3, 1.5}; !floats.EqualApprox(got, want, 0.03) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !strings.Contains(string(out.Files[emulate.EffectsFile]), "y,mode,1,double,") {
		t.Errorf("no effect of the choice in\n%s", out.Files[emulate.EffectsFile])
	}
	for points, want := range map[string]string{
		"mode,n,rate\ntriple,3,2":   "not one of the choices",
		"mode,n,rate\nnone,3,0":     "above 0",
		"mode,n,rate,K\nnone,3,1,4": "holds K fixed at 3",
		"mode,n\nnone,3":            "rate",
	} {
		if _, err := emulate.Predict(t.Context(), out.File, []byte(points), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", points, err, want)
		}
	}
	if _, err := emulate.Predict(t.Context(), b.Jobs["runs"].File, nil, false); err == nil || !strings.Contains(err.Error(), "no emulator") {
		t.Errorf("a simulation predicts: %v", err)
	}
}

func TestEmulateTakesAnUntidyTable(t *testing.T) {
	b := kindtest.New(t)
	data := kindtest.Inline("x,kind,c,y,z,note;0,a,5,0,7,first;0.25,a,5,,7,;,a,5,9,7,;0.5,a,5,1,7,;1,a,5,2,NA,;0,none,5,1,7,;0.5,none,5,2,7,;1,none,5,3,7,")
	out := b.Run("emulator", "{kind: emulate, inputs: [x, kind, c], data: %s}", data)
	notes := strings.Join(out.Result.Head().Notes, "\n")
	for _, want := range []string{"from row 4", "c is 5 in every run", "z is 7 in every run", "the runs span: x from 0 to 1."} {
		if !strings.Contains(notes, want) {
			t.Errorf("no %q in the notes:\n%s", want, notes)
		}
	}
	predicted := b.Predict(out, []byte("x,kind\n0.25,a\n0.75,none\n"))
	if got := slices.Concat(b.Column(predicted, "y"), b.Column(predicted, "z")); !floats.EqualApprox(got, []float64{0.5, 2.5, 7, 7}, 0.02) {
		t.Errorf("got %v", got)
	}
	if got := b.Column(out.Files[emulate.ValidationFile], "row")[:6]; !slices.Equal(got, []float64{2, 5, 6, 7, 8, 9}) {
		t.Errorf("the rows left out are %v", got)
	}
	if again := b.Run("again", "%s", out.Files[job.SpecFile]); string(again.Files[emulate.EmulatorFile]) != string(out.Files[emulate.EmulatorFile]) {
		t.Error("the stored spec gives another emulator")
	}
}

func TestEmulateTellsNamesApartByCase(t *testing.T) {
	b := kindtest.New(t)
	out := b.Run("emulator", "{kind: emulate, inputs: [k, K], data: %s}", kindtest.Inline("k,K,y,dy/dk;0,0,0,2;1,0,2,2;0,1,0,2"))
	if got := out.Result.(*emulate.Result).Outputs[0].Derivatives; got != 3 {
		t.Errorf("%d derivatives were read, want 3", got)
	}
}

func TestEmulateKnowsDerivativesInCapitalsAndNamesStrayOnes(t *testing.T) {
	data := kindtest.Inline("X,Y,Y_SE,DY/DX,DY/DQ;0,0,0.1,2,5;1,2,0.1,2,5;2,4,0.1,2,5")
	result := kindtest.New(t).Run("emulator", "{kind: emulate, inputs: [x], data: %s}", data).Result.(*emulate.Result)
	if len(result.Outputs) != 1 || result.Outputs[0].Derivatives != 3 {
		t.Errorf("the outputs are %+v, want Y with 3 derivatives", result.Outputs)
	}
	if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, "DY/DQ was not used") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestEmulateRefusesWhatItCannotFit(t *testing.T) {
	b, good := kindtest.New(t), "data: "+kindtest.Inline("x,y;0,1;1,3;2,2")
	large := "x,y,dy/dx" + strings.Repeat(";1,2,3", 5001)
	for fields, want := range map[string]string{
		"inputs: [x]": "data: is required",
		good:          "inputs: are required",
		good + ", inputs: [x], transforms: {yy: log}":                                "transforms.yy",
		good + ", inputs: [x], transforms: {y: ln}":                                  "transforms.y",
		"inputs: [x], transforms: {y: log}, data: " + kindtest.Inline("x,y;0,0;1,2"): "log needs values above 0",
		good + ", inputs: [z]":                                                       "inputs[0]",
		good + ", inputs: [x], outputs: [x]":                                         "also an input",
		good + ", inputs: [x], outputs: [yy]":                                        "outputs[0]",
		good + ", inputs: [x], derivatives: true":                                    "named like dy/dx",
		good + ", inputs: [x], kernel: {theta: 1}":                                   "kernel.type: is required with theta",
		good + ", inputs: [x], kernel: {type: gausian}":                              "did you mean",
		good + ", inputs: [x], parameters: [{name: xx, min: 0, max: 1}]":             "not one of the inputs",
		"inputs: [x], data: " + kindtest.Inline("x,y;0,1;1.2.3,1;2,2"):               "row 3",
		"inputs: [x], data: " + kindtest.Inline("x,y,y_se;0,1,1;1,2,-1"):             "cannot be negative",
		"inputs: [x], data: " + kindtest.Inline("x,y;0,1;1,"):                        "one point only",
		"inputs: [x], data: " + kindtest.Inline("x,y;1,1;1,2"):                       "none of them varies",
		"exact: true, inputs: [x], data: " + kindtest.Inline(large+";2,2,2"):         "at most 10000 values and derivatives",
	} {
		b.Refuses("{kind: emulate, "+fields+"}", want)
	}
}

func TestACancelledFitKeepsItsBestModel(t *testing.T) {
	b := kindtest.New(t)
	b.Run("runs", `{kind: simulate, points: {lhs: 12}, parameters: [{name: x, min: 0, max: 1}],
		model: {outputs: [{name: a, value: "x"}, {name: b, value: "x^2"}, {name: c, value: "exp(x)"}]}}`)
	ctx, cancel := context.WithCancelCause(t.Context())
	env := engine.Env{Report: func(driver.Progress) { cancel(driver.ErrCancelled) }}
	out, err := engine.Run(ctx, []byte("{kind: emulate, inputs: [x], data: {dataset: runs}}"), b.Inputs(), env)
	if err != nil || out.Result.Head().Stopped != driver.Cancelled {
		t.Fatalf("got %v, %v", out, err)
	}
	if got := b.Column(b.Predict(out, []byte("x\n0.5\n")), "c")[0]; math.Abs(got-math.Exp(0.5)) > 1e-3 {
		t.Errorf("c = %g", got)
	}
}

func TestPredictedColumnsHaveDistinctNames(t *testing.T) {
	b := kindtest.New(t)
	out := b.Run("emulator", "kind: emulate\ninputs: [x]\ndata: %s", kindtest.Inline("x,y_sd,y;0,7,1;1,7,1;2,7,1"))
	predicted := b.Predict(out, []byte("x\n0.5\n"))
	got := slices.Concat(b.Column(predicted, "y"), b.Column(predicted, "y_sd"), b.Column(predicted, "output_y_sd"))
	if want := []float64{1, 0, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v, in\n%s", got, want, predicted)
	}
}

func TestAChoiceCalledNoneIsNoBlank(t *testing.T) {
	const spec = "kind: emulate\nparameters: [{name: x, min: 0, max: 1}, {name: doses, choices: [none, '1', '2']}]\ndata: %s"
	out := kindtest.New(t).Run("emulator", spec, kindtest.Inline("x,doses,y;0,none,1;1,none,2;0,1,3;1,2,5;0.5,NA,4"))
	if runs := out.Result.(*emulate.Result).Outputs[0].Runs; runs != 4 {
		t.Errorf("used %d runs, want 4", runs)
	}
}
