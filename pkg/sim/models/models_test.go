package models_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
)

type spec struct {
	Parameters  []space.Parameter `json:"parameters"`
	Constraints []string          `json:"constraints"`
	Model       *sim.Model        `json:"model"`
}

func (s spec) expand(t testing.TB) spec {
	t.Helper()
	m, parameters, constraints, err := models.Expand(s.Model, s.Parameters, s.Constraints)
	if err != nil {
		t.Fatal(err)
	}
	return spec{parameters, constraints, m}
}

func read(t testing.TB, text string) spec {
	t.Helper()
	var s spec
	if err := strict.Decode([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return s.expand(t)
}

type compiled struct {
	sim.Simulator
	sim.Traits
	space *space.Space
}

func tryCompile(t testing.TB, text string) (c compiled, err error) {
	t.Helper()
	s := read(t, text)
	if c.space, err = space.New(s.Parameters, s.Constraints); err != nil {
		t.Fatal(err)
	}
	c.Simulator, c.Traits, err = models.Compile(t.Context(), s.Model, c.space, nil)
	return c, err
}

func compile(t testing.TB, text string) compiled {
	t.Helper()
	c, err := tryCompile(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c compiled) run(t testing.TB, points rows.Matrix, d sim.Derivatives) *sim.Answers {
	t.Helper()
	seeds := make([]int32, points.Rows)
	for i := range seeds {
		seeds[i] = int32(i)
	}
	answers, err := c.Run(t.Context(), &sim.Batch{Points: points, Seeds: seeds, Derivatives: d})
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

// spread returns n points that fill the space.
func (c compiled) spread(n int) rows.Matrix { return c.space.Points(space.Sobol(n, c.space.Dim())) }

func TestBorehole(t *testing.T) {
	c := compile(t, "model: {builtin: borehole}")
	a := c.run(t, c.space.Points(rows.Of(slices.Repeat([]float64{0.5}, 8))), sim.Exact)
	testkit.Near(t, "y", a.Outputs.At(0, 0), 70.872913, 1e-6)
	testkit.Near(t, "dy/drw", a.Jacobians.At(0, 0), 1410.105, 1e-3)
	testkit.Near(t, "dy/dHu", a.Jacobians.At(0, 3), 0.244389, 1e-6)
}

func TestLotkaVolterra(t *testing.T) {
	a := compile(t, "model: {builtin: lotka-volterra}").run(t, rows.Of([]float64{1, 0.05, 1, 0.05}), sim.NoDerivatives)
	testkit.Near(t, "prey", a.Outputs.At(0, 0), 4.436228, 5e-6)
	testkit.Near(t, "predators", a.Outputs.At(0, 1), 74.570928, 5e-5)
}

func TestSEIR(t *testing.T) {
	a := compile(t, "model: {builtin: seir}").run(t, rows.Of([]float64{0.5, 0.2, 0.25, 0.001}), sim.NoDerivatives)
	testkit.Near(t, "recovered", a.Outputs.At(0, 0), 0.797154, 1e-6)
	testkit.Near(t, "worst", a.Outputs.At(0, 1), 0.067814, 1e-6)
}

func TestEveryBundledModelRunsAllOverItsSpace(t *testing.T) {
	for _, b := range models.List() {
		t.Run(b.Name, func(t *testing.T) {
			if b.Summary == "" {
				t.Error("it has no summary")
			}
			c := compile(t, "model: {builtin: "+b.Name+"}")
			if a := c.run(t, c.spread(64), sim.NoDerivatives); len(a.Failures) > 0 {
				t.Errorf("runs failed: %v", a.Failures)
			}
		})
	}
}

func TestExpandReplacesByName(t *testing.T) {
	s := read(t, `
parameters: [{name: extra, value: 1}, {name: g, value: 0.5}]
model:
  builtin: seir
  duration: 10
  define: {births: extra}
  states: [{name: S, initial: 1, rate: "births - infections"}]`)
	if len(s.Parameters) != 5 || s.Parameters[2].Value == nil || s.Parameters[4].Name != "extra" {
		t.Errorf("parameters = %+v", s.Parameters)
	}
	if m := s.Model; *m.Duration != 10 || len(m.Define) != 2 || len(m.States) != 4 || m.States[0].Initial != "1" || len(m.Outputs) != 3 {
		t.Errorf("model = %+v", m)
	}
	if again := s.expand(t); !reflect.DeepEqual(again, s) {
		t.Errorf("expanding twice gives %+v, and once %+v", again, s)
	}
	if fresh := read(t, "model: {builtin: seir}"); len(fresh.Model.Define) != 1 || fresh.Parameters[2].Value != nil {
		t.Error("expanding changed the bundled model")
	}
}

func TestExpandSuggestsAName(t *testing.T) {
	_, _, _, err := models.Expand(&sim.Model{Builtin: "rickers"}, nil, nil)
	if err == nil || !strings.Contains(err.Error(), `did you mean "ricker"`) {
		t.Errorf("error = %v", err)
	}
}

func TestExternalModel(t *testing.T) {
	c := compile(t, "parameters: [{name: a, value: 1}]\nmodel: {external: true, outputs: [{name: y}, {name: c, length: 2}]}")
	want := sim.Traits{External: true, Derivatives: []sim.Derivatives{sim.Exact}, Outputs: []sim.Column{{Name: "y"}, {Name: "c[0]", Output: 1}, {Name: "c[1]", Output: 1}}}
	if c.Simulator != nil || !reflect.DeepEqual(c.Traits, want) {
		t.Errorf("got %+v", c)
	}
}

func TestFaultsOfEveryForm(t *testing.T) {
	for model, want := range map[string]string{
		`{}`:                                  "outputs: is required",
		`{outputs: [{name: a, value: 1}]}`:    `outputs[0].name: "a" is also the name of parameters[0]`,
		`{outputs: [{name: seed, value: 1}]}`: `outputs[0].name: "seed" is the column`,
		`{outputs: [{value: 1}]}`:             "outputs[0].name: is required",
		`{outputs: [{name: y}]}`:              "outputs[0].value: is required",
		`{outputs: [{name: y, value: 1}, {name: y, value: b}]}`:             "outputs[1].name: \"y\" is also the name of outputs[0]\noutputs[1].value: at character 1",
		`{outputs: [{name: y, value: 1, scale: ln}]}`:                       `outputs[0].scale: "ln" is not one of`,
		`{outputs: [{name: y, value: 1, scale: log, min: 0}]}`:              "outputs[0].min: is 0, but must be above 0",
		`{outputs: [{name: y, value: 1, min: 2, max: 1}]}`:                  "outputs[0].max: is 1, but must be above min",
		`{outputs: [{name: y, value: 1, length: 3}]}`:                       "outputs[0].length: is only for external",
		`{external: true, outputs: [{name: y, value: 1}]}`:                  "outputs[0].value: does not belong in an external",
		`{external: true, steps: 3, outputs: [{name: y}]}`:                  "steps: does not belong in an external",
		`{external: true, outputs: [{name: y, length: 1e9}]}`:               "outputs[0].length: must be above 0, and",
		`{external: true, outputs: [{name: y, length: 2}, {name: "y[1]"}]}`: `outputs[0].name: has the column "y[1]", which is also the name of outputs[1]`,
		`{agents: {}, tolerance: 1e-6, outputs: [{name: y, value: 1}]}`:     "tolerance: does not belong in an agent model",
	} {
		_, err := tryCompile(t, "parameters: [{name: a, min: 0, max: 1}]\nmodel: "+model)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", model, err, want)
		}
	}
}

// BenchmarkBundled has a model of each form.
func BenchmarkBundled(b *testing.B) {
	for _, name := range []string{"borehole", "lotka-volterra", "seir", "brock-hommes", "ricker", "voter"} {
		for mode, derivatives := range []sim.Derivatives{sim.NoDerivatives, sim.Exact} {
			b.Run(name+[]string{"/outputs", "/jacobian"}[mode], func(b *testing.B) {
				c := compile(b, "model: {builtin: "+name+"}")
				points := c.spread(4096)
				for b.Loop() {
					c.run(b, points, derivatives)
				}
				b.ReportMetric(float64(b.N*points.Rows)/b.Elapsed().Seconds(), "runs/s")
			})
		}
	}
}
