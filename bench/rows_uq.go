//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/bench/internal/numbers"
	"github.com/gamut-sim/gamut/bench/posteriors/tasks"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
	"github.com/gamut-sim/gamut/pkg/kinds/probability"
	"github.com/gamut-sim/gamut/pkg/kinds/sensitivity"
	"github.com/gamut-sim/gamut/pkg/kinds/sequential"
)

// The rows here are the problems of peer_uq.py and peer_infer.py, with the same
// budget of runs on both sides. Gamut's errors are those of one seed.

// results returns a row's compare, for one that reads Gamut's result.json.
func results[Ours, Theirs any](compare func(Ours, Theirs) string) func(string, []byte) (string, error) {
	return func(dir string, printed []byte) (string, error) {
		var (
			ours   Ours
			theirs Theirs
		)
		text, err := os.ReadFile(filepath.Join(dir, "out", "result.json"))
		if err = errors.Join(err, json.Unmarshal(text, &ours), json.Unmarshal(printed, &theirs)); err != nil {
			return "", err
		}
		return compare(ours, theirs), nil
	}
}

func uq(name, args string) *peer {
	return &peer{name: name, env: uqEnv, args: "peer_uq.py " + args, seconds: "seconds"}
}

func output(formula string) string {
	return fmt.Sprintf("\nmodel: {outputs: [{name: y, value: %q}]}", formula)
}

type indicesReport struct {
	// Indices are the true ones: of the first order, and then total.
	Indices []float64
	Error   float64
}

func compareIndices(ours sensitivity.Result, theirs indicesReport) string {
	inputs, worst := ours.Outputs[0].Inputs, 0.0
	for j, in := range inputs {
		worst = max(worst, math.Abs(in.First.Value-theirs.Indices[j]), math.Abs(in.Total.Value-theirs.Indices[len(inputs)+j]))
	}
	return fmt.Sprintf("worst index off by %.2g; baseline %.2g", worst, theirs.Error)
}

func indices() (all []row) {
	var factors []string
	for j, weight := range []float64{0, 1, 4.5, 9, 99, 99, 99, 99} {
		factors = append(factors, fmt.Sprintf("(abs(4*x%d - 2) + %v)/%v", j+1, weight, 1+weight))
	}
	for _, f := range []struct{ name, model string }{
		{"ishigami", unitBox(3) + output("sin(pi*(2*x1 - 1))*(1 + 0.1*(pi*(2*x3 - 1))^4) + 7*sin(pi*(2*x2 - 1))^2")},
		{"g", unitBox(8) + output(strings.Join(factors, "*"))},
		{"borehole", "\nmodel: {builtin: borehole}"},
		{"step", unitBox(4) + output("x1 + x2/2 > 0.7 ? 1 + x2 : 0.3*sin(3*x1)")},
	} {
		for _, method := range []struct{ name, library string }{{"chaos", "OpenTURNS"}, {"saltelli", "SALib"}} {
			all = append(all, row{
				work: "reference indices, " + method.name, size: f.name, input: "1,000 runs",
				spec: "kind: sensitivity\nbudget: {runs: 1000}" + f.model, compare: results(compareIndices),
				peer: uq(method.library, fmt.Sprintf("sobol %s --method %s --runs 1000 --seeds 3", f.name, method.name)),
			})
		}
	}
	return all
}

func compareProbabilities(ours probability.Result, theirs struct{ Truth, Error, Runs float64 }) string {
	p := ours.Probability
	return fmt.Sprintf("off by %.1f%%, stated as ±%.1f%%; baseline %.1f%% in %.0f runs",
		100*math.Abs(p.Value/theirs.Truth-1), 50*(p.Upper-p.Lower)/theirs.Truth, 100*theirs.Error, theirs.Runs)
}

// probabilities sets each event beside the best of OpenTURNS's samplers for it.
func probabilities() (all []row) {
	const (
		branches   = "min(3 + 0.1*(x1 - x2)^2 - abs(x1 + x2)/sqrt(2), 6/sqrt(2) - abs(x1 - x2))"
		stiffness  = "(1.1 + 0.1*x2 + 0.01*x3)"
		oscillator = "1.5 + 0.15*x4 - abs((1.2 + 0.2*x5)/" + stiffness + "*sin(sqrt(" + stiffness + "/(1 + 0.05*x1))*(0.5 + 0.1*x6)))"
	)
	for _, e := range []struct {
		name, margin, sampler string
		dim, runs             int
	}{
		{"four-branch", branches, "nais", 2, 4000},
		{"four-branch-rare", branches + " + 4", "nais", 2, 8900},
		{"oscillator", oscillator, "nais", 6, 8000},
		{"linear", "4.75 - (" + strings.Join(inputNames(100), " + ") + ")/10", "subset", 100, 13_000},
	} {
		all = append(all, row{
			work: "reference probability", size: e.name, input: fmt.Sprint(humanize.Comma(int64(e.runs)), " runs in ", e.dim, "-D"),
			spec: fmt.Sprint("kind: probability\nwhere: y < 0\nbudget: {runs: ", e.runs, "}", parametersOf(e.dim, "prior: {normal: {mean: 0, sd: 1}}"), output(e.margin)),
			peer: uq("OpenTURNS", fmt.Sprintf("rare %s --method %s --seeds 10", e.name, e.sampler)), compare: results(compareProbabilities),
		})
	}
	return all
}

type posteriorReport struct {
	Calls, Effective float64
	LogEvidence      float64 `json:"log_evidence"`
}

// calibrations fits each task's first observation. bench/posteriors judges the draws.
func calibrations() (all []row) {
	for _, withLikelihood := range []bool{true, false} {
		for _, t := range tasks.All {
			spec, runs := t.Spec(nil, withLikelihood)
			if spec == "" {
				continue
			}
			file := "posteriors/" + t.Name + "/1/observation.csv"
			r := row{size: t.Name, input: humanize.Comma(int64(runs)) + " runs", published: "posteriors.tar.gz", peer: &peer{env: inferEnv, seconds: "cpu_seconds"}}
			r.specFrom = func(dir string) (string, error) {
				observation, err := numbers.Read(filepath.Join(dir, file))
				spec, _ := t.Spec(observation.Data, withLikelihood)
				return fmt.Sprintf("kind: calibrate\nsamples: 10000\nbudget: {runs: %d}\n%s", runs, spec), err
			}
			if withLikelihood {
				r.work, r.peer.name, r.peer.args = "reference calibrate, likelihood", "nautilus", "peer_infer.py likelihood "+t.Name
				r.compare = results(func(ours calibrate.Result, theirs posteriorReport) string {
					return fmt.Sprintf("%.0f effective draws, log evidence off by %.2f; baseline %.0f in %.0f runs, %.2f", ours.EffectiveSamples,
						math.Abs(*ours.LogEvidence-t.Evidences[0]), theirs.Effective, theirs.Calls, math.Abs(theirs.LogEvidence-t.Evidences[0]))
				})
			} else {
				r.work, r.peer.name, r.peer.args = "reference calibrate, simulation", "sbi", fmt.Sprint("peer_infer.py sbi ", t.Name, " --runs ", runs)
				r.peer.long = true
			}
			r.peer.args += " --observation " + file
			all = append(all, r)
		}
	}
	return all
}

// robot is the distance that an arm of four segments reaches.
var robot = function{8, func(u []complex128) complex128 {
	var x, y, angle complex128
	for i := range 4 {
		angle += 2 * math.Pi * u[i]
		x, y = x+u[4+i]*cmplx.Cos(angle), y+u[4+i]*cmplx.Sin(angle)
	}
	return cmplx.Sqrt(x*x + y*y)
}}

func comparePredictions(dir string, printed []byte) (string, error) {
	var theirs struct{ Error float64 }
	truth, truthErr := numbers.Read(filepath.Join(dir, "fresh.csv"))
	predicted, err := numbers.Read(filepath.Join(dir, "predicted.csv"))
	if err = errors.Join(err, truthErr, json.Unmarshal(printed, &theirs)); err != nil {
		return "", err
	}
	y := func(t numbers.Table) []float64 { return t.Column(slices.Index(t.Names, "y")) }
	rmse := floats.Distance(y(predicted), y(truth), 2) / math.Sqrt(float64(truth.Rows))
	return fmt.Sprintf("error %.3g; baseline %.3g", rmse/stat.StdDev(y(truth), nil), theirs.Error), nil
}

func largeTables() (all []row) {
	const predict = " --out out && gamut predict %s fresh.csv > predicted.csv"
	for _, f := range []struct {
		name string
		function
	}{{"robot", robot}, {"borehole", borehole}} {
		all = append(all, row{
			work: "reference large table", size: f.name, input: "100,000 runs, 20,000 predictions",
			spec:   "kind: emulate\ndata: {file: runs.csv}" + unitBox(f.dim),
			tables: []table{runsOf("runs.csv", f.function, 100_000, false), runsOf("fresh.csv", f.function, 20_000, false)},
			local:  "gamut run spec.yaml" + fmt.Sprintf(predict, "out"),
			remote: "job=$(gamut submit spec.yaml) && gamut get $job --wait" + fmt.Sprintf(predict, "$job"),
			peer:   uq("Numba", "large "+f.name), compare: comparePredictions,
		})
	}
	return all
}

func minima() (all []row) {
	const (
		branin   = "(15*x2 - 5.1/(4*pi^2)*(15*x1 - 5)^2 + 5/pi*(15*x1 - 5) - 6)^2 + 10*(1 - 1/(8*pi))*cos(15*x1 - 5) + 10"
		hartmann = `-exp(-10*(x1-.1312)^2 - 3*(x2-.1696)^2 - 17*(x3-.5569)^2 - 3.5*(x4-.0124)^2 - 1.7*(x5-.8283)^2 - 8*(x6-.5886)^2)
- 1.2*exp(-.05*(x1-.2329)^2 - 10*(x2-.4135)^2 - 17*(x3-.8307)^2 - .1*(x4-.3736)^2 - 8*(x5-.1004)^2 - 14*(x6-.9991)^2)
- 3*exp(-3*(x1-.2348)^2 - 3.5*(x2-.1451)^2 - 1.7*(x3-.3522)^2 - 10*(x4-.2883)^2 - 17*(x5-.3047)^2 - 8*(x6-.665)^2)
- 3.2*exp(-17*(x1-.4047)^2 - 8*(x2-.8828)^2 - .05*(x3-.8732)^2 - 10*(x4-.5743)^2 - .1*(x5-.1091)^2 - 14*(x6-.0381)^2)`
	)
	for _, f := range []struct {
		name, formula, method string
		dim, runs             int
		least                 float64
	}{{"branin", branin, "default", 2, 30, 0.39788735773}, {"hartmann6", hartmann, "exact", 6, 60, -3.32236801}} {
		all = append(all, row{
			work: "reference minimum", size: f.name, input: fmt.Sprint(f.runs, " runs in ", f.dim, "-D"),
			spec: fmt.Sprint("kind: design\ngoal: {minimise: y}\nsize: ", f.runs, unitBox(f.dim), output(f.formula)),
			peer: uq("BoTorch", fmt.Sprintf("minimise %s --runs %d --method %s --seeds 1", f.name, f.runs, f.method)),
			compare: results(func(ours sequential.Result, theirs struct{ Regret float64 }) string {
				return fmt.Sprintf("regret %.2g; baseline %.2g", ours.Best.Outputs["y"]-f.least, theirs.Regret)
			}),
		})
	}
	return all
}
