package calibrate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// output writes what a calibration found.
func (p planner) output(ctx context.Context, problem infer.Problem, found *infer.Result, stop driver.Stop, runs int) (*kind.Output, error) {
	s, points := found.Space, sampler.Points(found.Space, found.Probits)
	r := &Result{
		Stopped: stop, Method: found.Method,
		Converged: len(found.Doubts) == 0, Doubts: found.Doubts, Misfit: found.Misfit,
		Best: Best{Parameters: s.ByName(found.Best.Point)}, EffectiveSamples: math.Round(found.Effective),
		Samples: points.Rows, Observations: len(problem.Observed()), NoiseParameters: s.Parameters()[p.Space.Len():],
		Runs: runs, FailedRuns: found.Failures.Total, Failures: found.Failures.Commonest(),
	}
	if stop == driver.Completed && r.Converged && r.Method == infer.Exact {
		r.Stopped = driver.Converged
	}
	if stop == driver.OutOfTime { // more runs would not have been made
		r.Doubts = nil
		for _, doubt := range found.Doubts {
			r.Doubts = append(r.Doubts, strings.ReplaceAll(doubt, "budget.runs", "budget.seconds"))
		}
	}
	if p.spec.observed != nil {
		r.Notes = slices.Clone(p.spec.observed.notes)
	}
	if e := found.Evidence; e != nil {
		r.LogEvidence, r.LogEvidenceError, r.Best.LogLikelihood = &e.Log, &e.Error, &found.Best.LogLikelihood
	}
	const judged = 20_000
	places, err := priorPlaces(ctx, s, found.Probits.Slice(0, min(points.Rows, judged)))
	if err != nil {
		return nil, err
	}
	for j, parameter := range s.Free() {
		m := marginal(s, parameter, points.Column(parameter), places.Column(j), found.Effective)
		m.Multimodal = r.Converged && !s.Discrete(parameter) && hasValley(widths(found.Probits.Column(j), found.Effective))
		r.Parameters = append(r.Parameters, m)
	}
	r.TradeOffs = tradeOffs(r.Parameters, found.Probits.Slice(0, min(points.Rows, 1000)))
	files := map[string][]byte{PosteriorFile: s.Sheet(points).CSV()}
	if r.Observations > 0 {
		files[PredictiveFile] = predictive(problem.Series, found.Replicates).CSV()
	}
	return &kind.Output{Result: r, Files: files}, nil
}

// priorPlaces returns the share of each parameter's prior that lies below each draw.
func priorPlaces(ctx context.Context, s *space.Space, probits rows.Matrix) (rows.Matrix, error) {
	const draws = 4000
	places := probits.Clone()
	for i, x := range places.Data {
		places.Data[i] = sampler.Unit(x)
	}
	if !s.Constrained() {
		return places, nil
	}
	prior, err := s.Uniform(ctx, draws, 0)
	for j := 0; err == nil && j < places.Cols; j++ {
		sorted := slices.Sorted(slices.Values(prior.Column(j)))
		for i := range places.Rows {
			below, _ := slices.BinarySearch(sorted, places.At(i, j))
			places.Row(i)[j] = (float64(below) + 0.5) / (draws + 1)
		}
	}
	return places, err
}

func quantile(sorted []float64, share float64) float64 {
	return stat.Quantile(share, stat.Empirical, sorted, nil)
}

// widths sorts draws, and returns the widths of parts that hold equally many: as many parts as their worth allows.
func widths(draws []float64, effective float64) []float64 {
	slices.Sort(draws)
	parts := make([]float64, int(min(max(math.Sqrt(min(effective, float64(len(draws))))/2, 1), 30)))
	for k := range parts {
		parts[k] = quantile(draws, float64(k+1)/float64(len(parts))) - quantile(draws, float64(k)/float64(len(parts)))
	}
	return parts
}

// hasValley says whether some part is far wider, and so less dense, than one on each side of it.
func hasValley(widths []float64) bool {
	const wider = 5
	for k := 1; k < len(widths)-1; k++ {
		if widths[k] > wider*max(slices.Min(widths[:k]), slices.Min(widths[k+1:])) {
			return true
		}
	}
	return false
}

// marginal describes a parameter's draws, from their values and their places in its prior.
func marginal(s *space.Space, parameter int, values, places []float64, effective float64) Marginal {
	const edge = 0.01
	slices.Sort(values)
	m := Marginal{Name: s.Names()[parameter], Lower: quantile(values, 0.025), Median: quantile(values, 0.5), Upper: quantile(values, 0.975)}
	m.Mean, m.SD = stat.MeanStdDev(values, nil)
	// The entropy comes from the widths of equal parts of the draws (Vasicek 1976).
	parts, entropy := widths(places, effective), 0.0
	for _, width := range parts {
		entropy += math.Log(width*float64(len(parts))) / float64(len(parts))
	}
	m.PriorShare = min(math.Exp(entropy), 1)
	if middle := quantile(places, 0.5); !s.Discrete(parameter) {
		// Near an end, and spread as widely as its distance from there.
		gap := min(middle, 1-middle)
		m.AtEdge = gap < edge && (s.Parameters()[parameter].Prior != nil || gap < 2*(quantile(places, 0.75)-quantile(places, 0.25)))
	}
	if s.Parameters()[parameter].Choices != nil {
		m.Choices = map[string]float64{}
		for k := range s.Levels(parameter) {
			level := s.Level(parameter, k)
			others := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == level })
			m.Choices[s.Format(parameter, level)] = float64(len(values)-len(others)) / float64(len(values))
		}
	}
	return m
}

// tradeOffs lists the pairs whose ranks are closely correlated, the closest first.
func tradeOffs(parameters []Marginal, draws rows.Matrix) (pairs []TradeOff) {
	const closely, most, leastDraws = 0.95, 20, 30
	ranks := make([][]float64, draws.Cols)
	for j := range ranks {
		values := draws.Column(j)
		sorted := slices.Sorted(slices.Values(values))
		for _, v := range values {
			rank, _ := slices.BinarySearch(sorted, v)
			ranks[j] = append(ranks[j], float64(rank))
		}
		for k := range j {
			if r := stat.Correlation(ranks[k], ranks[j], nil); math.Abs(r) > closely && len(lists.Distinct(values)) >= leastDraws {
				pairs = append(pairs, TradeOff{[2]string{parameters[k].Name, parameters[j].Name}, r})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b TradeOff) int { return cmp.Compare(math.Abs(b.Correlation), math.Abs(a.Correlation)) })
	return pairs[:min(len(pairs), most)]
}

// The columns of [PredictiveFile], beside the time.
const (
	nameColumn     = "name"
	observedColumn = "observed"
)

var (
	quantileColumns = []string{"lower", "lower_quartile", "median", "upper_quartile", "upper"}
	quantileShares  = []float64{0.025, 0.25, 0.5, 0.75, 0.975}
)

// predictive returns a row for each datum, with quantiles of its made-up values.
func predictive(series []infer.Series, replicates rows.Matrix) table.Sheet {
	sheet := table.Sheet{{Name: nameColumn}, {Name: timeColumn}, {Name: observedColumn}}
	for _, name := range quantileColumns {
		sheet = append(sheet, table.Column{Name: name})
	}
	for _, s := range series {
		for _, d := range s.Data {
			made := slices.DeleteFunc(replicates.Column(len(sheet[0].Text)), func(v float64) bool { return !numeric.Finite(v) })
			slices.Sort(made)
			numbers := []float64{d.Time, d.Value}
			for _, share := range quantileShares {
				if numbers = append(numbers, math.NaN()); len(made) > 0 {
					numbers[len(numbers)-1] = quantile(made, share)
				}
			}
			sheet[0].Text = append(sheet[0].Text, s.Name)
			for k, v := range numbers {
				sheet[k+1].Numbers = append(sheet[k+1].Numbers, v)
			}
		}
	}
	return sheet
}
