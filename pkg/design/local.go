package design

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// The limits of a stage of a [localSearch].
const (
	mostDescent = 1000
	// mostRegion is the most points that stand for a region.
	mostRegion = 2500
)

// localSearch minimises [Variance] or [Projection], which have no bounds. Among
// candidates it makes passes of [replacement]. Free points start as a Latin
// hypercube, from which variance goes on by [descent].
type localSearch struct {
	Problem
	// sites is the covariance if it has points, and else nil.
	sites   *Sites
	hurried bool
	state   struct {
		// Sites lists those of the stages that are over, and Moved their points
		// if they are free.
		Sites   []int
		Moved   rows.Matrix
		Stage   localStage
		Done    int
		Seconds float64
	}
}

type localStage struct {
	Best    []int
	Loss    float64
	Passes  int
	Work    exact.Work
	Descent descent
}

func newLocalSearch(ctx context.Context, p Problem) (_ *localSearch, err error) {
	s := &localSearch{Problem: p}
	if s.sites, _ = p.Covariance.(*Sites); s.sites == nil && (p.Criterion == Projection || p.UnknownKernel) {
		return nil, errors.New("a covariance matrix has no inputs to project on, nor a kernel to leave unknown")
	}
	s.Kept, err = independent(ctx, p.Covariance, p.Kept)
	return s, err
}

// moves reports whether the points leave the candidates.
func (s *localSearch) moves() bool {
	return s.movable() != nil && s.Method != Greedy &&
		slices.ContainsFunc(s.sites.Box.Free(), func(parameter int) bool { return !s.sites.Box.Discrete(parameter) })
}

func (s *localSearch) size() int    { return s.Stages[s.state.Done] }
func (s *localSearch) given() []int { return slices.Concat(s.Kept, s.state.Sites) }

// effort returns a stage's share of the default effort.
func (s *localSearch) effort() exact.Work {
	if s.hurried {
		return 0
	}
	return stageWork / exact.Work(len(s.Stages))
}

// State implements [driver.Task].
func (s *localSearch) State() any { return &s.state }

// Progress implements [driver.Task].
func (s *localSearch) Progress() driver.Progress {
	p, done := driver.Progress{Phase: string(s.Criterion)}, float64(s.state.Done)
	if s.state.Done < len(s.Stages) && s.state.Stage.Best != nil {
		done += min(max(s.fraction(), 0), 1)
	}
	p.Fraction = done / float64(len(s.Stages))
	return p
}

// fraction returns how much of the stage is done, once it has a design.
func (s *localSearch) fraction() float64 {
	switch stage := &s.state.Stage; {
	case s.hurried || s.Method == Greedy || s.moves() && s.Criterion == Projection:
		return 1
	case s.moves():
		return float64(stage.Descent.Moves) / float64(s.descentMoves())
	case s.Method == Exchange && s.Seconds > 0:
		return s.state.Seconds/s.Seconds*float64(len(s.Stages)) - float64(s.state.Done)
	default:
		passes := 32.0
		if s.UnknownKernel && s.Criterion == Variance {
			passes = 2 // more would only fit the kernels that were drawn
		}
		return max(float64(stage.Passes)/passes, float64(stage.Work)/float64(s.effort()))
	}
}

// Step implements [driver.Search].
func (s *localSearch) Step(ctx context.Context) (done bool, err error) {
	if s.state.Done == len(s.Stages) {
		return true, nil
	}
	stage, began := &s.state.Stage, time.Now()
	if s.moves() {
		s.sites.move(s.state.Sites, s.state.Moved)
	}
	switch {
	case stage.Best != nil && s.hurried:
	case stage.Best != nil && s.moves():
		err = s.descend(ctx, &stage.Descent)
	case s.moves() && s.Region == nil && s.size() > 1:
		var unit rows.Matrix
		if unit, err = s.sites.hypercube(ctx, s.sites.Points.Pick(s.given()), s.size(), s.Seed, s.effort()/4); err == nil {
			stage.Best, stage.Descent.Unit = Without(s.Candidates, s.state.Sites)[:s.size()], unit
		}
	default:
		if err = s.pass(ctx, stage); err == nil && s.moves() {
			stage.Descent.Unit = s.sites.Box.Unit(s.sites.Points.Pick(stage.Best))
		}
	}
	if s.state.Seconds += time.Since(began).Seconds(); err == nil && s.fraction() >= 1 {
		s.close()
	}
	return err == nil && s.state.Done == len(s.Stages), err
}

// close adds the stage's best design to those that are over.
func (s *localSearch) close() {
	state := &s.state
	if s.moves() {
		state.Moved.Extend(s.sites.Box.Points(state.Stage.Descent.Unit))
	} else if s.Method != Greedy {
		slices.Sort(state.Stage.Best)
	}
	state.Sites, state.Stage = append(state.Sites, state.Stage.Best...), localStage{}
	state.Done++
}

func (s *localSearch) rush() { s.hurried = true }

// pass starts from the best design less a few members, fills it greedily and
// exchanges. It sees a fresh sample of the candidates if they are many.
func (s *localSearch) pass(ctx context.Context, stage *localStage) error {
	given, rng := s.given(), random.Rand(s.Seed, "pass", s.state.Done, stage.Passes)
	others := draw(Without(s.Candidates, slices.Concat(s.state.Sites, stage.Best)), s.listLength(), rng)
	list := slices.Concat(given, stage.Best, others)
	start := lists.UpTo(len(given))
	if stage.Best != nil {
		for _, i := range rng.Perm(s.size())[1+rng.IntN((s.size()+2)/3):] {
			start = append(start, len(given)+i)
		}
		// One member is forced in, or the greedy picks would put back those that left.
		if len(start) < len(given)+s.size()-1 && len(others) > 0 {
			start = append(start, len(list)-1-rng.IntN(len(others)))
		}
	}
	r := replacement{objective: s.objective(list), given: len(given), scores: make([]float64, len(list))}
	whole := r.fill(ctx, start, s.size())
	if whole && s.Method != Greedy {
		r.exchange(ctx, s.effort())
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !whole && stage.Best == nil:
		return &RankError{len(r.members) - len(s.Kept)}
	case whole && (stage.Best == nil || r.loss < stage.Loss-leastGain):
		stage.Best, stage.Loss = lists.Pick(list, r.members[len(given):]), r.loss
	}
	stage.Passes, stage.Work = stage.Passes+1, stage.Work+r.spent
	return nil
}

// listLength returns how many candidates a pass sees.
func (s *localSearch) listLength() int {
	const forUnknownKernel, mostListed = 800, 100_000
	length := mostRegion / s.Covariance.Width()
	if s.Criterion == Projection {
		points := len(s.Kept) + len(s.state.Sites) + s.size()
		length = min(int(stageWork)/(100*len(s.Stages)*points*s.sites.Scaling.Dim()), mostListed)
	} else if s.UnknownKernel {
		length = forUnknownKernel
	}
	return max(length, 3*s.size())
}

// draw returns at most n of some sites at random, in their order.
func draw(sites []int, n int, rng *rand.Rand) []int {
	if len(sites) <= n {
		return sites
	}
	return lists.Pick(sites, sorted(rng.Perm(len(sites))[:n]))
}

// region returns the sites over which variance is averaged.
func (s *localSearch) region() []int {
	region := s.Region
	if region == nil {
		region = s.Candidates
	}
	return lists.Pick(region, lists.Sample(len(region), mostRegion))
}

// objective returns the stage's criterion over a list of sites. It is the same
// function in every pass.
func (s *localSearch) objective(list []int) objective {
	slots, region := len(s.Kept)+len(s.state.Sites)+s.size(), s.region()
	switch {
	case s.sites == nil:
		return newMeanVariance(s.Covariance, 0, list, region, slots)
	case s.Criterion == Projection:
		const sampled = 200
		candidates := s.sites.Points.Pick(region)
		sample := candidates.Pick(lists.Sample(candidates.Rows, sampled))
		return newProjection(s.sites.project(s.sites.Points.Pick(list), candidates), s.sites.project(sample, candidates))
	case !s.UnknownKernel:
		return newMeanVariance(s.sites, s.sites.Kernel.Nugget(), list, region, slots)
	}
	const mostKernels = 24 // and half as many at the largest size, for memory's sake
	kernel := s.sites.kernelPrior(s.sites.Points.Pick(region), slots)
	e := make(ensemble, min(mostKernels, mostKernels/2*MaxUnknownKernel/slots))
	e.each(func(i int, _ objective) {
		rng, values := random.Rand(s.Seed, "kernel", i), s.sites.Values()
		values.Kernel = kernel(rng)
		e[i] = newMeanVariance(values, values.Kernel.Nugget(), list, draw(region, 2*batch(slots), rng), slots)
	})
	return e
}

// moving returns the covariance that a descent follows. Under an unknown kernel
// that is of the values alone, whose design serves derivatives as well.
func (s *localSearch) moving() *Sites {
	if s.UnknownKernel {
		return s.sites.Values()
	}
	return s.sites
}

func (s *localSearch) descentMoves() int {
	const fewest = 100
	return min(max(int(s.effort()/s.moving().moveWork(len(s.given())+s.size())), fewest), mostDescent)
}

// descend makes a tenth of the moves of a descent.
func (s *localSearch) descend(ctx context.Context, saved *descent) error {
	c := &descentProblem{Sites: s.moving(), given: s.sites.Points.Pick(s.given()), region: s.sites.Points.Pick(s.Region)}
	points := c.given.Rows + s.size()
	if s.Region == nil {
		unit, err := c.Box.Uniform(ctx, 32*batch(points), s.Seed+int64(saved.Moves)<<32)
		if err != nil {
			return err
		}
		c.region = c.Box.Points(unit)
	}
	if c.kernel = func(*rand.Rand) *gp.Kernel { return c.Kernel }; s.UnknownKernel {
		c.kernel = c.kernelPrior(c.region, points)
	}
	// The saved state changes only once the moves are made, so a resume repeats them exactly.
	d, moves := *saved, s.descentMoves()
	d.Momentum = slices.Clone(d.Momentum)
	for end := min(d.Moves+moves/10, moves); d.Moves < end && ctx.Err() == nil; {
		d.move(ctx, c, moves, random.Rand(s.Seed, "descent", s.state.Done, d.Moves))
	}
	if ctx.Err() == nil {
		*saved = d
	}
	return ctx.Err()
}

// Design returns the best design so far. It ends the search.
func (s *localSearch) Design(ctx context.Context) (*Design, error) {
	state := &s.state
	if state.Stage.Best != nil {
		s.close()
	}
	if len(state.Sites) == 0 {
		return nil, driver.ErrCancelled
	}
	if s.moves() {
		s.sites.move(state.Sites, state.Moved)
	}
	// A kernel that is too smooth for the size shows only now, if the points were not picked by it.
	if counted, err := independent(ctx, s.Covariance, s.given()); err != nil {
		return nil, err
	} else if len(counted) < len(s.given()) {
		return nil, &RankError{len(counted) - len(s.Kept)}
	}
	d := &Design{Sites: state.Sites, Kept: s.Kept, Method: Exchange, UpperBound: math.Inf(1)}
	if s.Method == Greedy {
		d.Method = Greedy
	}
	for _, size := range s.Stages[:state.Done] {
		d.Stages = append(d.Stages, Stage{Size: size, UpperBound: d.UpperBound})
	}
	return d, nil
}
