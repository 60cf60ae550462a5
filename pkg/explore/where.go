package explore

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// Outcomes is a set of points, and whether the run at each was a hit.
type Outcomes struct {
	Points rows.Matrix
	Hit    []bool
}

// HitRate is the share of draws that will be hits.
type HitRate = job.HitRate

var (
	// ErrNoHit means that no run had the outcome asked for.
	ErrNoHit = errors.New("no run met this condition")
	// ErrFewHits means that those which did mark out no region to draw from.
	ErrFewHits = errors.New("the runs that met this condition are too few, or lie too thinly, to draw from; widen it")
)

const (
	// wantedPrecision is the share of hits at which the region stops widening.
	wantedPrecision = 0.95
	// leastRecall is the share of the hits that it holds however noisy they are.
	leastRecall = 0.15
	// leastHeldOut is the fewest runs on which a rate is reported.
	leastHeldOut = 5
)

// SampleWhere returns n points at which a run is likely to be a hit, with no
// new run. It fits one density to the known hits and one to the misses, and
// draws from the first where it most outweighs the second.
//
// Unless it is nil, allowed says which points can be hits at all, and no other
// is drawn. fresh holds draws from the proposal. Every other one is held out to measure
// the hit rate, which is nil if too few of those lie where the draws do.
func (p Proposal) SampleWhere(ctx context.Context, known, fresh Outcomes, allowed func(points rows.Matrix) []bool, n int, seed int64) (rows.Matrix, *HitRate, error) {
	var heldOut Outcomes
	known = Outcomes{known.Points.Clone(), slices.Clone(known.Hit)}
	// With hardly any hits, none can be spared.
	spare := count(known.Hit)+count(fresh.Hit) > 2*leastHeldOut
	for i, hit := range fresh.Hit {
		to := &known
		if spare && i%2 == 1 {
			to = &heldOut
		}
		to.Points.Append(fresh.Points.Row(i))
		to.Hit = append(to.Hit, hit)
	}
	if count(known.Hit) == 0 {
		return rows.Matrix{}, nil, ErrNoHit
	}
	stream := random.New(0, "outcomes")
	g, err := findRegion(ctx, sampler.Probits(p.Space, known.Points, stream), known.Hit)
	if err != nil {
		return rows.Matrix{}, nil, err
	}
	g.allowed = func(probits rows.Matrix) []bool {
		inside := sampler.Reached(p.Space, probits)
		if allowed != nil {
			for i, yes := range allowed(sampler.Points(p.Space, probits)) {
				inside[i] = inside[i] && yes
			}
		}
		return inside
	}
	r := random.Rand(seed, "sample")
	drawn, err := sampler.DrawWhere(ctx, p.Space, n, func(n int) rows.Matrix { return g.hits.Push(g.hits.Draw(n, r)) }, g.holds)
	if errors.Is(err, sampler.ErrTooThin) {
		return rows.Matrix{}, nil, ErrFewHits
	} else if err != nil || !spare {
		return drawn.Points, nil, err
	}
	return drawn.Points, g.measure(p.Flow, sampler.Probits(p.Space, heldOut.Points, stream), heldOut.Hit), nil
}

func count(flags []bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}

// region is the probits at which ln(hits/misses) is at least a threshold.
type region struct {
	hits, misses *flow.Flow // misses is nil if there were none
	threshold    float64
	allowed      func(probits rows.Matrix) []bool
}

func findRegion(ctx context.Context, probits rows.Matrix, hit []bool) (g region, err error) {
	fit := func(kind bool, n int) (*flow.Flow, error) {
		shares := make([]float64, len(hit))
		for i := range hit {
			if hit[i] == kind {
				shares[i] = 1 / float64(n)
			}
		}
		return sampler.FitFlow(ctx, probits, shares, sampler.FitOptions{})
	}
	hits := count(hit)
	if g.hits, err = fit(true, hits); err != nil || hits == len(hit) {
		return g, err
	}
	if g.misses, err = fit(false, len(hit)-hits); err != nil {
		return g, err
	}
	odds, order := g.logOdds(probits), lists.UpTo(len(hit))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(odds[b], odds[a]) })
	held, best := 0.0, 0.0
	for rank, i := range order {
		if !hit[i] {
			continue
		}
		held++
		if precision := min(held/float64(rank+1), wantedPrecision); held >= leastRecall*float64(hits) && precision >= best {
			// The margin leaves room round the last hit, which may be the only one.
			g.threshold, best = odds[i]-1/held, precision
		}
	}
	return g, nil
}

func (g region) logOdds(probits rows.Matrix) []float64 {
	odds := g.hits.LogDensity(probits)
	floats.Sub(odds, g.misses.LogDensity(probits))
	return odds
}

func (g region) holds(probits rows.Matrix) []bool {
	inside := g.allowed(probits)
	if g.misses != nil {
		for i, odds := range g.logOdds(probits) {
			inside[i] = inside[i] && odds >= g.threshold
		}
	}
	return inside
}

// measure returns the hit rate of the region's draws, from runs that the
// proposal drew, each weighted by how much likelier the region is to draw it.
func (g region) measure(proposal *flow.Flow, probits rows.Matrix, hit []bool) *HitRate {
	logs := sampler.LogRatio(g.hits, probits)
	floats.Sub(logs, sampler.LogRatio(proposal, probits))
	var weights, hits []float64
	for i, inside := range g.holds(probits) {
		if inside {
			weights, hits = append(weights, logs[i]), append(hits, float64(count(hit[i:i+1])))
		}
	}
	if len(weights) < leastHeldOut {
		return nil
	}
	weights = sampler.CappedShares(weights)
	rate, size := min(floats.Dot(weights, hits), 1), sampler.EffectiveSize(weights)
	// One more hit and one more miss keep the error of a perfect record above 0.
	smoothed := (rate*size + 1) / (size + 2)
	return &HitRate{Rate: rate, SE: math.Sqrt(smoothed * (1 - smoothed) / size), Runs: len(weights)}
}
