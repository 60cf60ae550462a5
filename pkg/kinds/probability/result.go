package probability

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rare"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/table"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// draws is how many rows [DrawsFile] has.
const draws = 2000

func (p planner) estimate(ctx context.Context, study *rare.Study, stop driver.Stop, calls int) (*kind.Output, error) {
	failures := study.Failures()
	numbers, points, outputs, reasons := study.Runs()
	r := &Result{Stopped: stop, Where: p.where, Regions: []Region{}, Runs: calls, FailedRuns: failures.Total, Failures: failures.Commonest()}
	if err := failures.AllFailed(points.Rows); err != nil {
		return nil, err
	}
	found, err := study.Finish(ctx)
	if err != nil {
		return nil, err
	}
	r.Probability, r.Failing, r.Emulated = found.Probability, found.Failing, found.Emulated
	if found.Unfinished {
		r.Note("The job stopped while it was still searching, so the estimate rests on the runs that led the search, and may be too low.")
	}
	regionOf := make([]float64, len(found.Weights))
	for i, region := range found.Regions {
		r.Regions = append(r.Regions, Region{region.Probability, p.ranges(found.Probits.Pick(region.Members), lists.Pick(found.Weights, region.Members))})
		for _, member := range region.Members {
			regionOf[member] = float64(i + 1)
		}
	}
	given, regions := rows.New(0, p.Space.Len()), []float64{}
	if len(found.Regions) > 0 {
		rng := random.Rand(*p.Seed, "draws")
		picked := sampler.Resample(shares(found.Weights), draws, rng)
		rng.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
		given, regions = sampler.Points(p.Space, found.Probits.Pick(picked)), lists.Pick(regionOf, picked)
	}
	seeds := random.RunSeeds(*p.Seed, 0, slices.Max(append(numbers, 0))+1)
	made := &runs.Table{Points: points, Seeds: lists.Pick(seeds, numbers), Failures: reasons, Outputs: p.RunOutputs(outputs)}
	return &kind.Output{Result: r, Files: map[string][]byte{
		job.RunsFile: made.Sheet(p.Space).CSV(), DrawsFile: append(p.Space.Sheet(given), table.Column{Name: RegionColumn, Numbers: regions}).CSV(),
	}}, nil
}

func shares(weights []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights)
}

// ranges describes a region by the parameters whose probits diverge from the
// prior's standard normal by more than so few draws could by chance.
func (p planner) ranges(probits rows.Matrix, weights []float64) []Range {
	const leastNats, byChance, leastShare = 0.05, 6, 0.05
	weights = shares(weights)
	var (
		points     = sampler.Points(p.Space, probits)
		ranges     = []Range{}
		divergence = map[string]float64{}
	)
	for j, parameter := range p.Space.Free() {
		mean, variance := stat.PopMeanVariance(probits.Column(j), weights)
		name, values := p.Space.Names()[parameter], points.Column(parameter)
		if divergence[name] = (mean*mean + variance - 1 - math.Log(variance)) / 2; !(divergence[name] > leastNats+byChance/sampler.EffectiveSize(weights)) {
			continue
		}
		q := weighted.Quantiles(values, weights, 0.05, 0.5, 0.95)
		r, held := Range{Name: name, Lower: q[0], Median: q[1], Upper: q[2]}, map[float64]float64{}
		for i, value := range values {
			held[value] += weights[i]
		}
		labels := p.Space.Labels(parameter)
		choices := lists.UpTo(len(labels))
		slices.SortStableFunc(choices, func(a, b int) int { return cmp.Compare(held[float64(b)], held[float64(a)]) })
		for _, choice := range choices {
			if held[float64(choice)] >= leastShare {
				r.Choices = append(r.Choices, labels[choice])
			}
		}
		ranges = append(ranges, r)
	}
	slices.SortStableFunc(ranges, func(a, b Range) int { return cmp.Compare(divergence[b.Name], divergence[a.Name]) })
	return ranges
}
