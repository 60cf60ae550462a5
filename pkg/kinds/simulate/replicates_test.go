package simulate_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/simulate"
)

const noisy = "kind: simulate\nparameters: [{name: m, min: 0, max: 1}]\nmodel: {outputs: [{name: y, value: %q}]}\n%s"

func TestIntervalsOfQuantilesHoldTheTruth(t *testing.T) {
	b := kindtest.New(t)
	for _, replicates := range []int{20, 200} {
		csv := b.Run("", noisy, "m + exp(normal())", fmt.Sprint("points: {sobol: 2000}\nreplicates: ", replicates)).Files[simulate.QuantilesFile]
		for name, probit := range map[string]float64{"y_q5": -1.6448536, "y_q50": 0, "y_q95": 1.6448536} {
			values, lower, upper := b.Column(csv, name), b.Column(csv, name+"_lower"), b.Column(csv, name+"_upper")
			var held, bias float64
			for row, m := range b.Column(csv, "m") {
				if truth := m + math.Exp(probit); !(truth < lower[row] || truth > upper[row]) {
					held++
				}
				bias += math.Log(values[row]-m) - probit
			}
			b.Between("the coverage of "+name, held/2000, 0.94, 0.995)
			if replicates == 200 {
				b.Between("the bias of "+name, bias/2000, -0.05, 0.05)
			}
		}
	}
}

func TestKeptRunsGiveTheEstimatesAndReplay(t *testing.T) {
	const value = "m*normal() + log(normal() + 1)" // one run in six fails
	b := kindtest.New(t)
	out := b.Run("", noisy, value, "points: {csv: \"m\\n0.2\\n0.9\"}\nreplicates: 400\nkeep_runs: true\ncommon_seeds: true\nquantiles: [0.25]")
	kept := out.Files[simulate.ReplicatesFile]
	y := b.Column(kept, "y")
	second, differences := report.WithoutNaN(y[400:]), report.WithoutNaN(floats.SubTo(make([]float64, 400), y[400:], y[:400]))
	slices.Sort(second)
	mean, sd := stat.MeanStdDev(differences, nil)
	testkit.Near(t, "the mean", b.Column(out.Files[job.RunsFile], "y")[1], stat.Mean(second, nil), 1e-12)
	testkit.Near(t, "the quartile", b.Column(out.Files[simulate.QuantilesFile], "y_q25")[1], second[(len(second)+3)/4-1], 0)
	testkit.Near(t, "the difference", b.Column(out.Files[simulate.DifferencesFile], "y")[1], mean, 1e-12)
	testkit.Near(t, "its error", b.Column(out.Files[simulate.DifferencesFile], "y_se")[1], sd/math.Sqrt(float64(len(differences))), 1e-12)
	testkit.Near(t, "the spread of the pairs", sd, 0.7, 0.08)

	b.Tables["kept"] = kept
	if replayed := b.Run("", noisy, value, "points: {dataset: kept}").Files[job.RunsFile]; !bytes.Equal(replayed, kept) {
		t.Errorf("the runs replay as\n%.300s", replayed)
	}
}

func TestPairedIntervalsHoldTheTruth(t *testing.T) {
	b, held := kindtest.New(t), 0.0
	for seed := range 400 {
		rest := fmt.Sprint("points: {csv: \"m\\n0.5\\n0.6\"}\nreplicates: 10\ncommon_seeds: true\nseed: ", seed)
		if d := b.Run("", noisy, "(m + normal())^2", rest).Result.(*simulate.Result).Differences[0]; d.Lower < 0.11 && 0.11 < d.Upper {
			held++
		}
	}
	b.Between("the coverage", held/400, 0.92, 0.98)
}

func TestASummarySaysWhenItLeavesComparisonsOut(t *testing.T) {
	for points, want := range map[int]bool{report.MostListed + 1: false, report.MostListed + 2: true} {
		out := kindtest.New(t).Run("", noisy, "m + normal()", fmt.Sprintf("points: {lhs: %d}\nreplicates: 5\ncommon_seeds: true", points))
		if summary := strings.Join(testkit.Must(engine.Report(out.File)).Summary(), " "); strings.Contains(summary, "differences.csv has them all") != want {
			t.Errorf("%d points: %s", points, summary)
		}
	}
}
