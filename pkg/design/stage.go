package design

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// phase is how far a stage has got. The phases come in this order, and each
// method leaves some out.
type phase int

const (
	starting phase = iota
	picking
	climbing
	bounding
	restarting
	proving
	polishing
	summing
	over
)

var phaseNames = [...]string{"greedy", "greedy", "exchange", "bound", "exchange", "exact", "polish", "bound", ""}

// stage is the state of the batch being chosen.
type stage struct {
	Phase phase
	// Method is how far the stage may go.
	Method Method
	// Best has no sites until the greedy design is whole.
	Best       scored
	UpperBound float64
	// FirstGap is the gap at which the proof began.
	FirstGap float64

	Greedy   greedy
	Exchange exchange
	Proof    exact.State
	Polish   polish
}

// advance makes one step of the current phase, and moves on to the next phase
// that has something to do.
func (s *Search) advance(ctx context.Context) (err error) {
	stage := &s.state.Stage
	if s.pending(stage.Phase) {
		err = s.work(ctx, stage)
	}
	if err != nil {
		return err
	}
	if once := stage.Phase == starting || stage.Phase == bounding || stage.Phase == summing; once {
		stage.Phase++
	}
	for !s.pending(stage.Phase) {
		stage.Phase++
	}
	return nil
}

func (s *Search) work(ctx context.Context, stage *stage) (err error) {
	switch stage.Phase {
	case starting:
		return s.start(ctx, stage)
	case picking:
		return s.pick(ctx, stage)
	case climbing, restarting:
		return s.exchange(ctx, stage)
	case bounding, proving:
		return s.prove(ctx, stage)
	case polishing:
		return stage.Polish.burst(ctx, s.free, s.selection.given, &stage.Best)
	}
	return s.boundAllStages(ctx, stage)
}

// start finds each candidate's gain. The greatest few add up to a bound.
func (s *Search) start(ctx context.Context, stage *stage) error {
	b, err := s.selection.basis(ctx, nil)
	if err != nil {
		return err
	}
	gains, err := b.gains(ctx, s.selection.candidates)
	if err != nil {
		return err
	}
	stage.Method, stage.Greedy.Bounds = s.shape().reach(s.problem.Method, s.problem.Seconds > 0), gains
	top := slices.Clone(gains)
	slices.Sort(top)
	bound := func(size int) float64 { return b.logDet(len(b.sites)) + simd.Sum(top[max(len(top)-size, 0):]) }
	stage.UpperBound = bound(s.selection.size)
	if len(s.state.Stages) == 0 && s.free == nil {
		s.state.UpperBound = bound(sum(s.problem.Stages))
	}
	return nil
}

func (s *Search) pick(ctx context.Context, stage *stage) error {
	g := &stage.Greedy
	err := g.round(ctx, s.selection)
	if err == nil && len(g.Picks) == s.selection.size {
		// A design is scored in the order in which it is reported, as rounding
		// differs with the order. Only greedy's own order has a meaning.
		if stage.Method != Greedy {
			slices.Sort(g.Picks)
		}
		var whole scored
		if whole, err = s.selection.score(ctx, g.Picks); err == nil && !math.IsInf(whole.LogDet, -1) {
			stage.Best, stage.Exchange.Current = whole, whole
			// The candidates that came closest to being picked are the first to try.
			stage.Exchange.shortlist(s.selection, g.Bounds)
			stage.Greedy = greedy{}
			return nil
		}
	}
	if errors.Is(err, errSingular) || err == nil && (g.exhausted() || len(g.Picks) == s.selection.size) {
		return &RankError{min(len(g.Picks), s.selection.size-1) + len(s.state.Sites)}
	}
	return err
}

func (s *Search) exchange(ctx context.Context, stage *stage) (err error) {
	e := &stage.Exchange
	if e.Settled {
		err = e.restart(ctx, s.selection, s.tables, s.problem.Seed)
	} else {
		err = e.settle(ctx, s.selection, &s.tables[0])
	}
	if e.Current.LogDet > stage.Best.LogDet+leastGain {
		stage.Best, e.Stale = e.Current, 0
	}
	return err
}

// prove makes a step of branch and bound. The first gives a bound whatever the
// method, but only a method that goes on to a proof takes a design from it.
func (s *Search) prove(ctx context.Context, stage *stage) error {
	proof, c := &stage.Proof, s.selection
	if s.tree == nil {
		var err error
		if s.tree, s.treeOffset, err = c.tree(ctx); err != nil {
			return err
		}
	}
	best, logDet := c.positions(stage.Best.Sites), stage.Best.LogDet-s.treeOffset
	if stage.Phase == bounding {
		*proof = s.tree.Start(best, logDet)
	} else if logDet > proof.LogDet {
		proof.Best, proof.LogDet = best, logDet
	}
	if err := s.tree.Step(ctx, proof); err != nil {
		return err
	}
	stage.UpperBound = min(stage.UpperBound, s.treeOffset+proof.UpperBound())
	if stage.Phase == bounding {
		stage.FirstGap = stage.UpperBound - stage.Best.LogDet
	}
	if stage.Method != Exact {
		return nil
	}
	if !slices.Equal(proof.Best, best) {
		found, err := c.score(context.WithoutCancel(ctx), sorted(lists.Pick(c.candidates, proof.Best)))
		if err != nil {
			return err
		}
		if found.LogDet > stage.Best.LogDet {
			stage.Best = found
		}
	}
	if proof.Proved() {
		stage.UpperBound = stage.Best.LogDet
	}
	return nil
}

// boundAllStages bounds the design that the stages would be if chosen together.
func (s *Search) boundAllStages(ctx context.Context, stage *stage) error {
	p := &s.problem
	whole := &selection{covariance: p.Covariance, given: p.Kept, candidates: p.Candidates, size: sum(p.Stages)}
	tree, offset, err := whole.tree(ctx)
	if err != nil {
		return err
	}
	proof := tree.Start(whole.positions(slices.Concat(s.state.Sites, stage.Best.Sites)), stage.Best.LogDet-offset)
	if err := tree.Step(ctx, &proof); err != nil {
		return err
	}
	s.state.UpperBound = min(s.state.UpperBound, offset+proof.UpperBound())
	return nil
}

// tree returns the branch and bound over the candidates, given the given sites,
// and the log-determinant of those.
func (s *selection) tree(ctx context.Context) (*exact.Tree, float64, error) {
	return exact.New(ctx, exact.Problem{
		Covariance: dense(s.covariance, slices.Concat(s.given, s.candidates)),
		Width:      s.covariance.Width(), Size: s.size,
	}, len(s.given))
}

// positions returns where some sites are among the candidates.
func (s *selection) positions(sites []int) []int {
	positions := make([]int, len(sites))
	for i, site := range sites {
		positions[i], _ = slices.BinarySearch(s.candidates, site)
	}
	return positions
}
