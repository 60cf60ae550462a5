package emulate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
)

// These benchmarks report the quality of emulators. Run them with -benchtime 1x.

// engineRuns returns the header and the rows of the Boeing 777 engine table.
func engineRuns(b *testing.B) (string, []string) {
	data := testkit.Data(b, "b777_engine.csv")
	lines := slices.Collect(strings.Lines(string(data)))
	return lines[0], lines[1:]
}

const engineSpec = "{kind: emulate, data: {dataset: runs}, inputs: [mach, altitude, throttle], derivatives: %v}"

func BenchmarkEngineFifthHeldOut(b *testing.B) {
	header, lines := engineRuns(b)
	runs, fresh := header, header
	for i, line := range lines {
		if i%5 == 0 {
			fresh += line
		} else {
			runs += line
		}
	}
	lab := kindtest.New(b)
	lab.Tables["runs"] = []byte(runs)
	for b.Loop() {
		out := lab.Run("emulator", engineSpec, true)
		for _, name := range []string{"thrust", "sfc"} {
			b.ReportMetric(lab.RelativeError(out, []byte(fresh), name), name+"-error")
		}
	}
}

// BenchmarkEngine150Rows reports the error with derivatives over that without.
func BenchmarkEngine150Rows(b *testing.B) {
	header, lines := engineRuns(b)
	lab := kindtest.New(b)
	for b.Loop() {
		ratios := map[string][]float64{}
		for seed := range int64(5) {
			random.Rand(seed, "rows").Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			lab.Tables["runs"] = []byte(header + strings.Join(lines[:150], ""))
			fresh := []byte(header + strings.Join(lines[150:], ""))
			with, without := lab.Run("with", engineSpec, true), lab.Run("without", engineSpec, false)
			for _, name := range []string{"thrust", "sfc"} {
				ratios[name] = append(ratios[name], lab.RelativeError(with, fresh, name)/lab.RelativeError(without, fresh, name))
			}
		}
		for name, ratio := range ratios {
			b.ReportMetric(stat.GeometricMean(ratio, nil), name+"-ratio")
			b.ReportMetric(slices.Max(ratio), name+"-worst")
		}
	}
}

// compare reports the geometric mean of two methods' errors over ten seeds, and
// how often the second is lower.
func compare(b *testing.B, first, second string, errors func(seed int) (float64, float64)) {
	for b.Loop() {
		const seeds = 10
		var logs [2]float64
		wins := 0.0
		for seed := range seeds {
			x, y := errors(seed + 1)
			logs[0], logs[1] = logs[0]+math.Log(x)/seeds, logs[1]+math.Log(y)/seeds
			if y < x {
				wins++
			}
		}
		b.ReportMetric(math.Exp(logs[0]), first+"-error")
		b.ReportMetric(math.Exp(logs[1]), second+"-error")
		b.ReportMetric(wins, "wins-of-10")
	}
}

func BenchmarkSequentialAgainstLatinHypercube(b *testing.B) {
	for _, c := range []struct{ name, model, inputs string }{
		{"borehole", "model: {builtin: borehole}", "rw, r, Tu, Hu, Tl, Hl, L, Kw"},
		{"friedman", kindtest.Formula(8, "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"), "x1, x2, x3, x4, x5, x6, x7, x8"},
		{"ishigami", kindtest.Formula(6, "sin(2*pi*x1 - pi)*(1 + 0.1*(2*pi*x3 - pi)^4) + 7*sin(2*pi*x2)^2"), "x1, x2, x3, x4, x5, x6"},
		{"decay", kindtest.Formula(6, "exp(-5*x1)*cos(9*x1 + 2*x2) + 0.1*sqrt(0.1 + x3) + 0.01*x4"), "x1, x2, x3, x4, x5, x6"},
		{"ripple", kindtest.Formula(4, "sin(14*x1)*(1 + 0.5*x2) + 0.2*x3 + 0.02*x4"), "x1, x2, x3, x4"},
	} {
		b.Run(c.name, func(b *testing.B) {
			lab := kindtest.New(b)
			lab.Run("fresh", "kind: simulate\nseed: 0\npoints: {lhs: 2000}\n%s", c.model)
			compare(b, "latin", "sequential", func(seed int) (float64, float64) {
				lab.Run("latin", "kind: simulate\nseed: %d\npoints: {lhs: 40}\n%s", seed, c.model)
				latin := lab.Run("emulator", "{kind: emulate, data: {dataset: latin}, inputs: [%s], outputs: [y]}", c.inputs)
				sequential := lab.Run("design", "kind: design\nseed: %d\nsize: 40\n%s", seed, c.model)
				return lab.RelativeError(latin, lab.Tables["fresh"], "y"), lab.RelativeError(sequential, lab.Tables["fresh"], "y")
			})
		})
	}
}

// BenchmarkExploredAgainstBox scores two designs of 60 runs of the epidemic on
// its varied behaviours: the samples of a second, independent exploration.
func BenchmarkExploredAgainstBox(b *testing.B) {
	const sir = "model: {builtin: sir}"
	lab := kindtest.New(b)
	lab.Run("explored", "{kind: explore, seed: 1, samples: 1000, %s}", sir)
	fresh := lab.Run("judge", "{kind: explore, seed: 2, samples: 2000, %s}", sir).Files["samples.csv"]
	compare(b, "box", "explored", func(seed int) (float64, float64) {
		box := lab.Run("box", "{kind: design, seed: %d, size: 60, %s}", seed, sir)
		explored := lab.Run("design", "{kind: design, seed: %d, size: 60, candidates: {job: explored}, %s}", seed, sir)
		return lab.RelativeError(box, fresh, "S", "I", "R"), lab.RelativeError(explored, fresh, "S", "I", "R")
	})
}
