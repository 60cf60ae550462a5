package sequential

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// pursue chooses stages for the goal, one point after another.
func (d *Design) pursue(ctx context.Context, sizes []int) (stages []Stage, err error) {
	risk, err := d.risk(ctx)
	if err != nil {
		return nil, err
	}
	planned, found := d.Pending.Clone(), d.state.Found.Clone()
	for _, size := range sizes {
		var stage Stage
		for range size {
			a, ranked, err := d.acquire(ctx, planned)
			if err != nil {
				return nil, err
			}
			a.risk = risk
			candidate, point, err := d.next(ctx, a, ranked, planned)
			if errors.Is(err, errExhausted) && planned.Rows > d.Pending.Rows {
				break
			} else if err != nil {
				return nil, err
			}
			if planned.Append(point); d.Box != nil {
				candidate = d.Candidates.Rows + found.Rows
				found.Append(point)
			}
			stage.Candidates = append(stage.Candidates, candidate)
		}
		if stage.Candidates != nil {
			stages = append(stages, stage)
		}
	}
	earlier := d.state.Found
	d.state.Found, d.state.Method = found, design.Greedy
	if err = d.measure(ctx, stages, false); err != nil {
		d.state.Found = earlier // the stage is chosen again after a resume
	}
	return stages, err
}

// next returns the point of the highest score, and its place if it is a candidate.
// Without noise a point is not run twice.
func (d *Design) next(ctx context.Context, a *acquisition, ranked, planned rows.Matrix) (candidate int, point []float64, err error) {
	points := d.Candidates
	if d.Box != nil {
		r := random.Rand(d.Seed, "acquisition", d.state.Runs.Points.Rows+planned.Rows)
		if points, err = a.climb(ctx, d.Box, ranked, r); err != nil {
			return 0, nil, err
		}
		points.Extend(d.Candidates)
	}
	scores, err := a.score(ctx, points)
	if err != nil {
		return 0, nil, err
	}
	taken := d.state.Runs.unanswered()
	if d.Deterministic || a.latent.Noise() < negligibleNoise {
		taken = d.state.Runs.Points.Clone()
		taken.Extend(planned)
	}
	for _, i := range highestFirst(scores) {
		if !slices.ContainsFunc(lists.UpTo(taken.Rows), func(row int) bool { return slices.Equal(taken.Row(row), points.Row(i)) }) {
			return i, points.Row(i), nil
		}
	}
	return 0, nil, errExhausted
}

func highestFirst(scores []float64) []int {
	order := lists.UpTo(len(scores))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	return order
}

// climb returns local maxima of the score within a box. It starts from random
// points and from the best runs, and moves each by random steps of every size,
// which serves choices, integers and constraints as it does numbers.
func (a *acquisition) climb(ctx context.Context, box *space.Space, ranked rows.Matrix, r *rand.Rand) (rows.Matrix, error) {
	const drawn, climbers, fromRuns, rounds, tries = 512, 10, 3, 16, 12
	unit, err := box.Uniform(ctx, drawn, r.Int64())
	if err != nil {
		return unit, err
	}
	scores, err := a.score(ctx, box.Points(unit))
	if err != nil {
		return unit, err
	}
	at := unit.Pick(highestFirst(scores)[:climbers])
	at.Extend(box.Unit(ranked.Slice(0, min(fromRuns, ranked.Rows))))
	heights, steps := slices.Repeat([]float64{math.Inf(-1)}, at.Rows), slices.Repeat([]float64{0.1}, at.Rows)
	for range rounds {
		trial, sizes := rows.New(at.Rows*tries, at.Cols), make([]float64, at.Rows*tries)
		for i := range sizes {
			sizes[i] = min(steps[i/tries]*math.Exp(r.NormFloat64()), 1)
			share := max(r.Float64(), 1/float64(at.Cols)) // of the coordinates that move
			for j, u := range at.Row(i / tries) {
				if r.Float64() < share {
					u += sizes[i] * r.NormFloat64()
				}
				trial.Row(i)[j] = min(max(u, 0), 1)
			}
		}
		points := box.Points(trial)
		if scores, err = a.score(ctx, points); err != nil {
			return at, err
		}
		floats.Scale(0.5, steps) // unless a step gains
		for i, feasible := range box.Feasible(points) {
			if k := i / tries; feasible && scores[i] > heights[k] {
				heights[k], steps[k] = scores[i], sizes[i]
				copy(at.Row(k), trial.Row(i))
			}
		}
	}
	return box.Points(at.Pick(slices.DeleteFunc(lists.UpTo(at.Rows), func(k int) bool { return math.IsInf(heights[k], -1) }))), nil
}
