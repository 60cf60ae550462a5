package infer

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// rounds is the method that learns a likelihood. Each round learns it afresh from
// the runs in a region, and the next region is its posterior, widened.
type rounds struct {
	// Round counts the batches so far, and Left is how many more are planned.
	Round, Left int
	Pending     sampler.Batch
	Pool        sampler.Pool
	// Results has a row for each point: its made-up data or, for an emulator, its outputs.
	Results rows.Matrix
	Failed  []bool
	// Focus is where the last batch was drawn from. It is nil for the prior.
	Focus     flow.Mixture
	Posterior *Posterior
	Done      bool
}

// surrogate is a likelihood that was learned from runs.
type surrogate interface {
	logLikelihoods(ctx context.Context, points rows.Matrix) ([]float64, error)
	// check adds its doubts to a posterior that was drawn from it.
	check(ctx context.Context, post *Posterior) error
}

// training is the runs that a surrogate learns from.
type training struct {
	points, results rows.Matrix
	// final asks for the best that can be done, as no round follows.
	final bool
	seed  int64
}

const (
	plannedRounds = 10
	// widening is the power of the likelihood in the distribution of the next runs.
	widening = 0.5
)

// LeastPoints returns the fewest good points that a likelihood can be learned from.
func (p Problem) LeastPoints() int {
	if p.Method() == Simulated {
		return 30 + 5*p.Space.Dim()
	}
	return 4 + 2*p.Space.Dim()
}

func (p *Problem) runsPerPoint() int {
	if p.Stochastic {
		return p.Repeats()
	}
	return 1
}

func (s *rounds) ask(ctx context.Context, p *Problem, left driver.Left) (request *driver.Request, err error) {
	if s.Done {
		return nil, nil
	}
	r, points := random.Rand(p.Seed, "calibrate", s.Round), left.Runs/p.runsPerPoint()
	final := points == 0 || left.TimeUp
	if s.Round == 0 {
		s.Left = plannedRounds
	}
	if good := len(slices.DeleteFunc(slices.Clone(s.Failed), func(failed bool) bool { return failed })); good >= p.LeastPoints() {
		if err := s.learn(ctx, p, final, r); err != nil {
			return nil, err
		}
	}
	if s.Done = final; final {
		return nil, nil
	}
	size := points / max(s.Left, 1)
	if s.Focus == nil { // the first region has only its own runs
		size = max(size, min(2*p.LeastPoints(), points/2), p.LeastPoints())
	}
	s.Round, s.Left = s.Round+1, s.Left-1
	around, err := newRegion(s.Focus, r)
	if err == nil {
		s.Pending, err = sampler.Draw(ctx, p.Space, around.density, min(max(size, 2), points), r)
	}
	return &driver.Request{Points: repeated(s.Pending.Points, p.runsPerPoint())}, err
}

func (s *rounds) tell(p *Problem, answers *sim.Answers) {
	size := p.runsPerPoint()
	made, results := answered(answers, size), answers.Outputs
	if p.Stochastic {
		n := results.Rows / size
		results = p.replicate(s.Pending.Points.Slice(0, n), results.Slice(0, n*size), s.Round)
	}
	columns := p.columns()
	for _, i := range made {
		needed := results.Row(i)
		if s.Results.Append(needed); !p.Stochastic {
			needed = lists.Pick(needed, columns)
		}
		s.Failed = append(s.Failed, !numeric.Finite(floats.Sum(needed)))
	}
	s.Pool.Add(s.Pending.Probits.Pick(made), s.Pending.Source)
	s.Pending = sampler.Batch{}
}

// region is where a mixture is dense. The zero value is the whole space.
type region struct {
	density *flow.Flow
	// A surrogate learns where the log density is above inner, and is believed
	// where it is above outer.
	inner, outer float64
}

func newRegion(m flow.Mixture, r *rand.Rand) (region, error) {
	const draws, margin = 2000, 4
	if m == nil {
		return region{inner: math.Inf(-1), outer: math.Inf(-1)}, nil
	}
	f, err := flowOf(m)
	if err != nil {
		return region{}, err
	}
	inner := choose.Ranked(f.LogDensity(f.Push(f.Draw(draws, r))), draws/100)
	return region{f, inner, inner - margin}, nil
}

// choose lists the runs to learn from: those in the region and, if they are too
// few, the nearest of the others. It also lists the failed runs among them.
func (s *rounds) choose(p *Problem, g region) (good, failed []int) {
	least, most := 2*p.LeastPoints(), 20_000
	if p.Method() == Emulated {
		least, most = 4*p.LeastPoints(), 200
	}
	logs, order := sampler.LogDensity(g.density, s.Pool.Probits), lists.UpTo(s.Pool.Len())
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(logs[j], logs[i]) })
	for _, i := range order {
		switch {
		case logs[i] < g.inner && len(good) >= least:
		case s.Failed[i]:
			failed = append(failed, i)
		default:
			good = append(good, i)
		}
	}
	slices.Sort(good)
	slices.Sort(failed)
	return lists.Pick(good, lists.Sample(len(good), most)), lists.Pick(failed, lists.Sample(len(failed), len(failed)*most/len(good)))
}

// learn fits a surrogate, draws from its posterior and, unless that is final, moves the focus.
func (s *rounds) learn(ctx context.Context, p *Problem, final bool, r *rand.Rand) error {
	around, err := newRegion(s.Focus, r)
	if err != nil {
		return err
	}
	good, failed := s.choose(p, around)
	succeeds, err := fitChance(ctx, s.Pool.Probits.Pick(good), s.Pool.Probits.Pick(failed))
	if err != nil {
		return err
	}
	learn := emulate
	if p.Stochastic {
		learn = learnLikelihood
	}
	model, err := learn(ctx, p, training{sampler.Points(p.Space, s.Pool.Probits.Pick(good)), s.Results.Pick(good), final, r.Int64()})
	if err != nil {
		return err
	}
	target := learned{p, model, succeeds, around}
	power, size := widening, 500+50*p.Space.Dim()
	if final {
		power, size = 1, 4*max(p.Samples, 2000)
	}
	a, err := target.sample(ctx, s.Focus, power, size, r)
	if err != nil || effectiveSize(a.logWeights()) == 0 {
		return err
	}
	post, err := s.posterior(ctx, target, a, power, good)
	if err != nil {
		return err
	}
	if final {
		s.Posterior = post
		return target.check(ctx, post)
	}
	post.doubt("The job stopped before its last round, so the draws are rough and unchecked.")
	s.Posterior = post
	if p.Stochastic && settled(a) {
		s.Left = (s.Left + 1) / 2
	}
	err = a.refit(ctx, r.Int64())
	s.Focus = a.Fitted
	return err
}

// settled reports whether the last focus would have served as the next.
func settled(a *adaptation) bool {
	const efficiency = 0.6
	return len(a.Pool.Counts) == 1 && a.efficiency() > efficiency
}

// posterior draws from a sampler whose likelihood was raised to a power.
func (s *rounds) posterior(ctx context.Context, target learned, a *adaptation, power float64, good []int) (*Posterior, error) {
	p, logs := target.problem, a.Pool.LogWeights()
	floats.AddScaled(logs, 1/power, a.LogLikelihoods)
	post := &Posterior{Effective: effectiveSize(logs)}
	picked := resample(sampler.Shares(logs), p.Samples, random.Rand(p.Seed, "posterior"))
	post.Probits = a.Pool.Probits.Pick(picked)
	logLikelihoods := lists.Pick(a.LogLikelihoods, picked)
	floats.Scale(1/power, logLikelihoods)
	post.Best.improve(p, sampler.Points(p.Space, post.Probits), logLikelihoods)
	if !p.Stochastic {
		if power == 1 && effectiveSize(a.Fresh) > 0 {
			post.setEvidence(a, s.Pool.Sources[0].Feasible)
		}
		return post, nil
	}
	// The runs, weighted to the posterior, are its predictions.
	probits := s.Pool.Probits.Pick(good)
	logs, err := target.logLikelihoods(ctx, probits, sampler.Points(p.Space, probits))
	if err == nil && effectiveSize(logs) > 0 {
		floats.Add(logs, lists.Pick(s.Pool.LogWeights(), good))
		kept := resample(sampler.CappedShares(logs), predictiveDraws(s.Results.Cols), random.Rand(p.Seed, "predictive"))
		post.Replicates = s.Results.Pick(lists.Pick(good, kept))
	}
	return post, err
}

// learned is a surrogate, times the chance that a run succeeds, within its region.
type learned struct {
	problem  *Problem
	model    surrogate
	succeeds chance
	region   region
}

func (l learned) logLikelihoods(ctx context.Context, probits, points rows.Matrix) ([]float64, error) {
	logs, err := l.model.logLikelihoods(ctx, points)
	if err != nil {
		return nil, err
	}
	floats.Add(logs, l.succeeds.logs(probits))
	for i, density := range sampler.LogDensity(l.region.density, probits) {
		if density < l.region.outer || !numeric.Finite(logs[i]) {
			logs[i] = math.Inf(-1)
		}
	}
	return logs, nil
}

// sample adapts a sampler to the prior times a power of the likelihood, until its
// draws are worth size independent ones or it has tried long enough.
func (l learned) sample(ctx context.Context, start flow.Mixture, power float64, size int, r *rand.Rand) (*adaptation, error) {
	const mostBatches, fairEfficiency = 12, 0.3
	s, a := l.problem.Space, &adaptation{Fitted: start}
	if start == nil {
		a.Fitted = sampler.Prior(s.Dim())
	}
	least := 1500 + 100*s.Dim()
	for n := least; ; {
		batch, err := drawFrom(ctx, s, a.mixture(), n, r)
		if err != nil {
			return nil, err
		}
		logs, err := l.logLikelihoods(ctx, batch.Probits, batch.Points)
		if err != nil {
			return nil, err
		}
		floats.Scale(power, logs)
		a.add(batch.Probits, batch.Source, logs)
		missing := float64(size) - effectiveSize(a.logWeights())
		if missing <= 0 || len(a.Pool.Counts) == mostBatches {
			return a, nil
		}
		if efficiency := a.efficiency(); efficiency > fairEfficiency || len(a.Pool.Counts) > mostBatches/2 && efficiency > 0.05 {
			n = min(max(int(1.1*missing/efficiency), least), largestBatch)
		} else if err := a.refit(ctx, r.Int64()); err != nil {
			return nil, err
		}
	}
}

// check doubts a posterior that is poorly sampled, or lies where few runs were made.
func (l learned) check(ctx context.Context, post *Posterior) error {
	const mostOutside = 0.1
	outside := slices.DeleteFunc(sampler.LogDensity(l.region.density, post.Probits), func(density float64) bool { return density >= l.region.inner })
	if float64(len(outside)) > mostOutside*float64(post.Probits.Rows) {
		post.doubt("The posterior was still moving in the last round, and lies partly where few runs were made. Raise budget.runs.")
	} else if post.Effective < leastEffective {
		post.doubt("The draws are worth only %.0f independent ones. Raise budget.runs.", post.Effective)
	}
	return l.model.check(ctx, post)
}
