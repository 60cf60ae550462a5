package emulate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
)

const decayRuns = `{kind: simulate, points: {lhs: 15}, parameters: [{name: k, min: 1, max: 2}],
	model: {duration: 1, states: [{name: x, initial: 1, rate: "-k*x"}], outputs: [{name: path, value: "series(x, 300)"}, {name: last, value: "x"}]}}`

func TestASeriesIsOneOutput(t *testing.T) {
	b := kindtest.New(t)
	b.Run("runs", decayRuns)
	out := b.Run("emulator", "{kind: emulate, inputs: [k], data: {dataset: runs}}")
	outputs := out.Result.(*emulate.Result).Outputs
	if len(outputs) != 2 || outputs[1].Name != "path" || outputs[1].Series.Length != 300 {
		t.Fatalf("there are %d outputs, and the last is %s", len(outputs), outputs[len(outputs)-1].Name)
	}
	predicted := b.Predict(out, []byte("k\n1.5\n"))
	testkit.Near(t, "half-way", b.Column(predicted, "path[149]")[0], math.Exp(-0.75), 1e-4)
	testkit.Near(t, "its slope", b.Column(predicted, "dpath[149]/dk")[0], -math.Exp(-0.75)/2, 1e-3)

	report := testkit.Must(engine.Report(out.File))
	if summary := strings.Join(report.Summary(), " "); !strings.Contains(summary, "The worst is path[") || !slices.Contains(report.Names(), "curves.svg") {
		t.Errorf("the report has %v, and says %s", report.Names(), summary)
	}
	testkit.Must(report.Draw("report.html"))
	if again := b.Run("again", "%s", out.Files[job.SpecFile]); string(again.Files[emulate.EmulatorFile]) != string(out.Files[emulate.EmulatorFile]) {
		t.Error("the stored spec gives another emulator")
	}
	out = b.Run("some", "{kind: emulate, inputs: [k], data: {dataset: runs}, outputs: ['path[3]', 'path[7]']}")
	if outputs = out.Result.(*emulate.Result).Outputs; len(outputs) != 2 || outputs[0].Series != nil {
		t.Errorf("two named values make %d outputs", len(outputs))
	}
	out = b.Run("logged", "{kind: emulate, inputs: [k], data: {dataset: runs}, outputs: [path], transforms: {path: log}}")
	testkit.Near(t, "on a log scale", b.Column(b.Predict(out, []byte("k\n1.5\n")), "path[149]")[0], math.Exp(-0.75), 1e-4)
}
