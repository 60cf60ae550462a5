package kinds_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestAnEmulatorIsTheModelOfAnyJob(t *testing.T) {
	b := kindtest.New(t)
	b.Run("fit", `kind: design
size: 40
parameters: [{name: a, min: 0, max: 2}, {name: c, choices: [u, v]}]
model: {outputs: [{name: y, value: "sin(2*a) + (c == 'v')"}, {name: z, value: "a^2"}]}`)

	out := b.Run("", `{kind: simulate, model: {job: fit, outputs: [{name: y}]}, parameters: [{name: c, choices: [v, u]}], points: {csv: "a,c\n0.5,v\n1,u"}, derivatives: true}`)
	csv := out.Files[job.RunsFile]
	testkit.Near(t, "y at v", b.Column(csv, "y")[0], math.Sin(1)+1, 1e-3)
	testkit.Near(t, "y at u", b.Column(csv, "y")[1], math.Sin(2), 1e-3)
	testkit.Near(t, "its slope", b.Column(csv, "dy/da")[1], 2*math.Cos(2), 1e-2)

	for _, spec := range []string{"kind: explore, budget: {runs: 300}, samples: 100", "kind: design, size: 14, goal: {maximise: y}"} {
		out := b.Run("", "{%s, model: {job: fit}}", spec)
		said := testkit.Must(engine.Report(out.File))
		testkit.Must(said.DrawAll())
		if use := said.Emulator; len(use.Outputs) != 2 || *use.Outputs[0].Error > 0.01 || !strings.Contains(strings.Join(said.Summary(), " "), "rests on the emulator of job fit") {
			t.Errorf("%s says %q", spec, said.Summary())
		}
	}
	for rest, want := range map[string]string{
		"model: {job: fit}, parameters: [{name: a, min: 0, max: 3}]":  "knows a only from 0 to 2",
		"model: {job: fit}, parameters: [{name: aa, min: 0, max: 1}]": `"aa" is not an input`,
		"model: {job: fit}, parameters: [{name: c, choices: [u, w]}]": "must keep to the emulator's choices",
		"model: {job: fit, outputs: [{name: w}]}":                     "model.outputs[0].name",
		"model: {job: fit, steps: 3}":                                 "takes only outputs",
	} {
		b.Refuses("{kind: simulate, points: {sobol: 2}, "+rest+"}", want)
	}
}

func TestAnEmulatorsRangeIsHeldAgainstTheValuesOfAChoice(t *testing.T) {
	b := kindtest.New(t)
	b.Run("fit", `{kind: design, size: 12, parameters: [{name: a, min: 0, max: 1}, {name: n, choices: [30, 10, 20]}], model: {outputs: [{name: y, value: "a + n"}]}}`)
	const spec = "{kind: simulate, points: {sobol: 2}, model: {job: fit}, parameters: [{name: a, value: 0.5}, {name: n, value: 20}]}"
	testkit.Near(t, "y", b.Column(b.Run("", spec).Files[job.RunsFile], "y")[0], 20.5, 0.1)
	b.Refuses(strings.Replace(spec, "value: 0.5", "choices: [50, 100]", 1), "knows a only from 0 to 1")
	b.Refuses(strings.Replace(spec, "value: 20", "choices: [1, 2]", 1), "knows n only from 10 to 30")
}
