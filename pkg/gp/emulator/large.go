package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Above mostExact runs, an output is the sum of a global part, which is an exact
// process on so many of them, and a [Local] part, which models what that leaves.
const mostExact = 4096

// pilotSize is how many places choose the model of many runs of so many inputs.
func pilotSize(inputs int) int { return min(100+10*inputs, blockSize) }

// manyRuns holds runs that are too many for an exact fit.
type manyRuns struct {
	*Runs
	// places groups the runs, in a random order. The global part takes the first,
	// and the last are kept from it, to test the whole.
	places [][]int
	// tested has one run from each of those last places.
	tested *Runs
}

func newManyRuns(r *Runs, places [][]int) *manyRuns {
	const fewest, most = 400, 2000
	var firsts []int
	for _, place := range places[len(places)-min(max(len(places)-mostExact, fewest), most):] {
		firsts = append(firsts, place[0])
	}
	m := &manyRuns{r, places, r.pick(firsts, []int{0})}
	m.tested.folds = lists.UpTo(len(firsts) + 1)
	return m
}

// training returns the places that are not tested.
func (m *manyRuns) training() [][]int { return m.places[:len(m.places)-m.tested.Observed.Rows] }

// centres returns the runs at so many places, on which a global part rests.
func (m *manyRuns) centres(count int) *Runs { return m.batched(m.places[:count], 1) }

// squaredError returns the sum of the squared errors of a posterior's means at some runs.
func (p *posterior) squaredError(ctx context.Context, r *Runs) (float64, error) {
	means, err := p.manyMeans(ctx, p.Warp(rows.Matrix(r.Coordinates)))
	return square(floats.Distance(means, r.Observed.Data, 2)), err
}

// dense reports whether the runs are so many that the local part does most of the
// work. With fewer, the global part repays more effort.
func (m *manyRuns) dense() bool { return len(m.places) > 16*mostExact }

// tryLarge fits all the runs of an output, with the model that its sample chose.
// A large global part suits a smooth output, but leaves residuals that vanish at
// many of the runs, which misleads the local part. The tested runs choose.
func (s *Search) tryLarge(ctx context.Context, t Trial) (Fit, error) {
	m := s.outputs[t.Output].many[t.Transform]
	sizes, best := []int{mostExact, mostExact / 4}, Fit{Trial: t, Singular: true}
	if m.dense() {
		sizes = []int{mostExact / 2}
	}
	c, err := s.sharpen(ctx, t, m)
	for i := 0; i < len(sizes) && err == nil; i++ {
		var global *posterior
		size := min(sizes[i], len(m.training()))
		if global, err = s.fitGlobal(ctx, c, m, size); err != nil {
			break
		}
		fit := Fit{Trial: t, Covariance: global.Covariance, Weights: global.weights}
		if fit.Local, err = s.fitLocal(ctx, &fit.Covariance, m, global); err == nil {
			err = s.validateLarge(ctx, &fit, m)
		}
		if err == nil && (best.Singular || fit.Error < best.Error) {
			best = fit
		}
		if len(fit.Weights) != size { // it was projected, as any other size would be
			break
		}
	}
	if err == nil {
		err = s.testBetween(ctx, &best, c, m)
	}
	if singular(err) {
		return best, nil
	}
	return best, err
}

// fitGlobal returns the exact process at so many places or, if noise is most of
// its error and this does better, a projection of all the runs. It has no factor.
func (s *Search) fitGlobal(ctx context.Context, c Covariance, m *manyRuns, size int) (*posterior, error) {
	post := new(posterior)
	if err := post.conditionWithJitter(ctx, m.centres(size), c, s.widths, nil); err != nil {
		return nil, err
	}
	post.factor = linalg.Matrix{}
	squares, err := post.squaredError(ctx, m.tested)
	noise := floats.Sum(c.noises(rows.Matrix(m.tested.Coordinates))) + square(floats.Norm(known(m.tested.Errors.Data), 2))
	if err != nil || noise < squares/2 || size == len(m.training()) {
		return post, err
	}
	projected, err := s.project(ctx, c, m)
	if err == nil {
		if own, err := projected.squaredError(ctx, m.tested); err == nil && own < squares {
			return projected, nil
		}
	}
	return post, ctx.Err()
}

// sharpen takes the model of a large trial, and the plain ones that it beat, a few
// steps further on a greater sample. It returns the best by Akaike's criterion.
func (s *Search) sharpen(ctx context.Context, t Trial, m *manyRuns) (best Covariance, err error) {
	const steps = 3
	t.Large = false
	chosen, _ := s.made(t)
	fits, size := s.peers(t), 9*pilotSize(len(s.widths))
	if !t.plain() {
		fits = append(fits, chosen)
	}
	if m.dense() {
		size /= 3
	}
	best, least, blocks := chosen.Covariance, math.Inf(1), m.batched(m.places[:min(size, len(m.training()))], 2).blocks()
	for _, fit := range fits {
		if fit.At == nil {
			continue
		}
		l, d := newLikelihood(s.family(fit.Trial, fit.Covariance), blocks), &descent{at: slices.Clone(fit.At)}
		if err := d.run(ctx, l, steps); err != nil {
			return best, err
		}
		if criterion := d.deviance + 2*float64(len(d.at)); criterion < least {
			best, least = l.covariance(d.at), criterion
		}
	}
	return best, nil
}

// process returns the process of a large fit, before calibration.
func (m *manyRuns) process(name string, fit Fit) *Process {
	return &Process{Name: name, Covariance: fit.Covariance, Runs: *m.centres(len(fit.Weights)), Local: fit.Local, Calibration: 1}
}

func (m *manyRuns) predictor(ctx context.Context, s *Search, fit Fit) (*predictor, error) {
	return newPredictor(ctx, m.process("", fit), s.inputs, s.packedRows(), linalg.Matrix{})
}

// validateLarge predicts the tested runs of a fit, each without its own place.
func (s *Search) validateLarge(ctx context.Context, fit *Fit, m *manyRuns) error {
	p, err := m.predictor(ctx, s, *fit)
	if err != nil {
		return err
	}
	tested := rows.Matrix(m.tested.Coordinates)
	_, reaches, err := p.coarse.moments(ctx, tested)
	if err != nil {
		return err
	}
	simd.Sub(reaches, reaches, p.coarse.noises(tested))
	fit.Local.Reach = 2 * math.Sqrt(max(slices.Max(reaches), 0))
	var without []int
	for _, row := range m.tested.source {
		at, _ := slices.BinarySearch(p.localRows, row)
		without = append(without, at)
	}
	leaveOut := func(neighbours int) (held heldOut, squares float64, err error) {
		forecast, err := p.forecastLocally(ctx, tested, neighbours, without, false)
		for run, mean := range forecast.means {
			residual := m.tested.Observed.Data[run] - mean
			held = append(held, HeldOut{run, residual, forecast.tested[run] + square(m.tested.standardError(run, 0)), 1})
			squares += residual * residual
		}
		return held, squares, err
	}
	var squares, rough float64
	if fit.HeldOut, squares, err = leaveOut(fit.Local.Neighbours); err != nil {
		return err
	}
	// Effects and indices take very many means, so they use the cheapest that will do.
	const closeEnough, negligible = 2, 1e-4
	for _, fit.Rough.Neighbours = range []int{0, fewNeighbours} {
		if fit.Rough.HeldOut, rough, err = leaveOut(fit.Rough.Neighbours); err != nil || rough < max(closeEnough*squares, negligible*float64(tested.Rows)) {
			break
		}
	}
	region, regionErr := p.forecastLocally(ctx, s.probes, fit.Local.Neighbours, nil, false)
	for i, variance := range region.tested {
		fit.RegionVariance += (variance + region.untested[i]) / float64(s.probes.Rows)
	}
	fit.Error = m.tested.weightedError(*fit)
	return cmp.Or(err, regionErr)
}
