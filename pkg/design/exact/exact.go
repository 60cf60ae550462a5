// Package exact proves which principal submatrix of a covariance has the
// greatest determinant, by branch and bound.
//
// A node of the tree has chosen some candidates and discarded others. A concave
// relaxation of what is left gives tangent planes that lie above every design
// in the node. They close the node, or settle single candidates, and the rest
// is split on one candidate. Small nodes are enumerated.
//
// Each step searches a batch of subtrees for a fixed amount of work each, on
// all cores, and merges them in order. So the search takes the same course on
// any number of cores and after a resume.
package exact

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// Tolerance is what a proof allows: no design has a log-determinant this much
// above that of the one returned.
const Tolerance = 1e-6

const (
	subtreesPerStep = 32
	workPerSubtree  = 4 * Millisecond
	workPerStep     = 800 * Millisecond
	// Above this many open candidates, summed over the open nodes, the search
	// finishes its newest nodes before it opens others. That bounds its memory.
	openCandidates = 1 << 19
)

// Work counts arithmetic, so that effort can be capped without a clock.
type Work int64

// Millisecond is about what one core does in that time.
const Millisecond Work = 1e6

// Matrix is a view of row-major storage, with Rows, Cols, Stride and Data.
type Matrix = linalg.Matrix

// Problem asks for the Size candidates whose observations have the greatest
// log-determinant.
type Problem struct {
	// Covariance has Width consecutive rows for each candidate.
	Covariance  Matrix
	Width, Size int
}

// State is all that a search needs to go on.
type State struct {
	// Best is the best design known, and LogDet its log-determinant.
	Best   []int
	LogDet float64
	// Open holds the nodes that may hide a better one.
	Open []Node
	// Relaxation is the one that bounded the root most tightly.
	Relaxation Relaxation
	Nodes      int64
	Work       Work
}

// Proved reports whether the search is over.
func (s *State) Proved() bool { return len(s.Open) == 0 }

// UpperBound returns a log-determinant that no design exceeds by more than
// [Tolerance]. It is finite after the first step.
func (s *State) UpperBound() float64 {
	bound := s.LogDet
	for i := range s.Open {
		bound = max(bound, s.Open[i].Bound)
	}
	return bound
}

// Tree searches one problem.
type Tree struct {
	problem Problem
	solvers []*solver // one for each core
	// mostEnumerated is lowered by tests, to make small problems branch.
	mostEnumerated float64
}

// New prepares to search p, whose covariance it takes over. The first few
// candidates are given: they are no part of the search, whose candidates are
// numbered from the next and conditioned on them. New returns their
// log-determinant.
func New(ctx context.Context, p Problem, given int) (*Tree, float64, error) {
	c, k, logDet := p.Covariance, given*p.Width, 0.0
	if k > 0 {
		var err error
		p.Covariance = c.Slice(k, c.Rows, k, c.Rows)
		if logDet, err = schur(ctx, c.Slice(0, k, 0, k), c.Slice(0, k, k, c.Rows), p.Covariance); err != nil {
			return nil, 0, err
		}
	}
	roundBlocks(p.Covariance, p.Width)
	return &Tree{problem: p, solvers: make([]*solver, parallel.Workers()), mostEnumerated: mostEnumerated}, logDet, nil
}

// Start returns the state of a search that has a design to beat.
func (t *Tree) Start(design []int, logDet float64) State {
	root := Node{Bound: math.Inf(1)}
	for j := range t.problem.Covariance.Rows / t.problem.Width {
		root.Free = append(root.Free, j)
		root.Weights = append(root.Weights, 0)
	}
	for _, j := range design {
		root.Weights[j] = 1
	}
	return State{Best: design, LogDet: logDet, Open: []Node{root}}
}

// Step advances s. The first step visits the root alone, and so gives a quick
// bound. If ctx ends, s keeps the design and the bound that it had.
func (t *Tree) Step(ctx context.Context, s *State) error {
	waiting, roots := s.nextSubtrees()
	// While subtrees are few they are searched briefly, so that there are soon
	// enough to share out. A lone one gets a single visit.
	allowance := 1 + workPerSubtree*Work(len(roots)-1)/subtreesPerStep
	subtrees := make([]State, len(roots))
	err := parallel.For(ctx, len(roots), 1, func(worker, i, _ int) {
		if t.solvers[worker] == nil {
			t.solvers[worker] = &solver{Problem: t.problem, mostEnumerated: t.mostEnumerated}
		}
		subtree := &subtrees[i]
		*subtree = State{LogDet: s.LogDet, Open: []Node{roots[i]}, Relaxation: s.Relaxation}
		for !subtree.Proved() && subtree.Work < allowance && ctx.Err() == nil {
			t.solvers[worker].visit(ctx, subtree)
		}
	})
	if err != nil {
		return err
	}
	s.Open = waiting
	for _, subtree := range subtrees {
		if subtree.LogDet > s.LogDet {
			s.Best, s.LogDet = subtree.Best, subtree.LogDet
		}
		s.Open = append(s.Open, subtree.Open...)
		s.Relaxation = subtree.Relaxation
		s.Nodes += subtree.Nodes
		s.Work += subtree.Work
	}
	s.Open = slices.DeleteFunc(s.Open, func(n Node) bool { return n.Bound < s.cutoff() })
	return nil
}

// cutoff is the bound below which a node is not worth opening.
func (s *State) cutoff() float64 { return s.LogDet + Tolerance }

// nextSubtrees splits the open nodes into those that wait and those to search
// now: the ones with the highest bounds, which closes the gap fastest.
func (s *State) nextSubtrees() (waiting, roots []Node) {
	open, held := slices.Clone(s.Open), 0
	for i := range open {
		held += len(open[i].Free)
	}
	if held < openCandidates {
		slices.SortStableFunc(open, func(a, b Node) int { return cmp.Compare(a.Bound, b.Bound) })
	}
	// Costly nodes come fewer to a step, so that a time budget is kept.
	count := min(max(workPerStep/(1+s.Work/Work(max(s.Nodes, 1))), 2), subtreesPerStep)
	split := max(len(open)-int(count), 0)
	return open[:split:split], open[split:]
}

// roundBlocks mixes each candidate's observations so that its own covariance is
// a multiple of the identity with the same determinant. No design changes its
// value, but the relaxations can no longer profit from the unequal scales of
// values and derivatives.
func roundBlocks(c linalg.Matrix, width int) {
	if width == 1 {
		return
	}
	factor := linalg.New(width, width)
	for at := 0; at < c.Rows; at += width {
		linalg.Copy(factor, c.Slice(at, at+width, at, at+width))
		logDet := linalg.CholeskyBlock(factor.Data, width)
		if math.IsInf(logDet, -1) {
			continue
		}
		for i := range factor.Data {
			factor.Data[i] *= math.Exp(-logDet / float64(2*width))
		}
		linalg.Solve(linalg.NoTrans, factor, c.Slice(at, at+width, 0, c.Cols))
		linalg.SolveRows(linalg.NoTrans, factor, c.Slice(0, c.Rows, at, at+width))
	}
}
