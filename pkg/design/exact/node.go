package exact

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
)

// Node is the set of designs that hold all of Chosen and take the rest from Free.
type Node struct {
	Chosen, Free []int
	// Bound is above the log-determinant of each of them.
	Bound float64
	// Weights and Scaling are where the parent's relaxation ended, for each free
	// candidate. The node's own starts there.
	Weights, Scaling []float64
}

// verdict is what becomes of a free candidate in a child node.
type verdict uint8

const (
	undecided verdict = iota
	taken
	dropped
)

// child returns the node that is left after a verdict on each free candidate.
func (n *Node) child(verdicts []verdict, bound float64) Node {
	stride := len(n.Scaling) / len(n.Free)
	child := Node{
		Chosen: slices.Clip(n.Chosen), Bound: bound,
		Free:    make([]int, 0, len(n.Free)),
		Weights: make([]float64, 0, len(n.Free)),
		Scaling: make([]float64, 0, len(n.Scaling)),
	}
	for j, candidate := range n.Free {
		switch verdicts[j] {
		case taken:
			child.Chosen = append(child.Chosen, candidate)
		case undecided:
			child.Free = append(child.Free, candidate)
			child.Weights = append(child.Weights, n.Weights[j])
			child.Scaling = append(child.Scaling, n.Scaling[j*stride:][:stride]...)
		}
	}
	return child
}

// solver is one core's working space. Nothing in it outlives a visit.
type solver struct {
	Problem
	mostEnumerated float64
	// The node being visited: the covariance of its free candidates given the
	// chosen ones, and how many of them it must take.
	rest         Problem
	lower, cross linalg.Matrix
	work         Work

	planes        planes
	ascent        ascent
	factorization factorization
	complement    complement
	linx          linx
	enumeration   enumeration
}

// visit replaces the last open node of s by its children, if it needs any.
func (v *solver) visit(ctx context.Context, s *State) {
	node := s.Open[len(s.Open)-1]
	s.Open = s.Open[:len(s.Open)-1]
	size := v.Size - len(node.Chosen)
	if node.Bound < s.cutoff() || size < 0 || size > len(node.Free) {
		return
	}
	if size == len(node.Free) {
		node, size = Node{Chosen: slices.Concat(node.Chosen, node.Free)}, 0
	}
	s.Nodes++
	v.work = 0
	defer func() { s.Work += v.work }()
	offset, ok := v.condition(ctx, &node)
	if !ok {
		return
	}
	target := s.cutoff() - offset
	if v.worthEnumerating(len(node.Free), size) {
		picks, logDet, whole := v.enumeration.best(v.rest, target, &v.work)
		if logDet >= target {
			s.Best, s.LogDet = slices.Clone(node.Chosen), offset+logDet
			for _, j := range picks {
				s.Best = append(s.Best, node.Free[j])
			}
			target = s.cutoff() - offset
		}
		if whole {
			return
		}
	}
	v.planes.reset(v.rest)
	if v.planes.bound >= target {
		if s.Relaxation == unchosen {
			s.Relaxation = v.relaxRoot(ctx, &node, target)
		} else {
			v.relax(ctx, s.Relaxation, &node, target, nodeEffort)
		}
	}
	if v.planes.bound >= target {
		s.Open = append(s.Open, v.branch(&node, s.Relaxation, offset, target)...)
	}
}

// condition sets v.rest to the Schur complement of the chosen candidates, and
// returns their log-determinant. It fails if they are singular.
func (v *solver) condition(ctx context.Context, node *Node) (logDet float64, ok bool) {
	v.rest.Width, v.rest.Size = v.Width, v.Size-len(node.Chosen)
	v.gather(&v.rest.Covariance, node.Free, node.Free)
	k, m := len(node.Chosen)*v.Width, v.rest.Covariance.Rows
	v.work += Work(1000 + (k+m)*(k+m)*(50+k)/50)
	if k == 0 {
		return 0, true
	}
	v.gather(&v.lower, node.Chosen, node.Chosen)
	v.gather(&v.cross, node.Chosen, node.Free)
	logDet, err := schur(ctx, v.lower, v.cross, v.rest.Covariance)
	return logDet, err == nil
}

// schur replaces C by C − BᵀA⁻¹B and returns ln det A. It spoils a and b.
func schur(ctx context.Context, a, b, c linalg.Matrix) (logDet float64, err error) {
	if err := linalg.Cholesky(ctx, a); err != nil {
		return 0, err
	}
	if c.Rows > 0 {
		linalg.Solve(linalg.NoTrans, a, b)
		linalg.Syrk(linalg.Trans, -1, b, 1, c)
	}
	return linalg.LogDet(a), nil
}

// gather sets dst to the covariance between two lists of candidates.
func (p *Problem) gather(dst *linalg.Matrix, down, across []int) {
	w := p.Width
	dst.Resize(len(down)*w, len(across)*w)
	for i := range dst.Rows {
		from, to := p.Covariance.Row(down[i/w]*w+i%w), dst.Row(i)
		for c := range w {
			for j, candidate := range across {
				to[j*w+c] = from[candidate*w+c]
			}
		}
	}
}

// ownBlock copies the covariance of candidate j with itself into block.
func (p *Problem) ownBlock(block []float64, j int) {
	w := p.Width
	for c := range w {
		copy(block[c*w:][:w], p.Covariance.Row(j*w + c)[j*w:])
	}
}

// branch settles each candidate for which one choice cannot reach the target,
// and splits the node on one of the others. The child that takes it comes last,
// to be visited first.
func (v *solver) branch(node *Node, r Relaxation, offset, target float64) []Node {
	p := &v.planes
	verdicts := make([]verdict, len(node.Free))
	split, highest := -1, math.Inf(-1)
	for j := range verdicts {
		switch {
		case p.ifTaken[j] < target:
			verdicts[j] = dropped
		case p.ifDropped[j] < target:
			verdicts[j] = taken
		default:
			if priority := v.priority(r, node, j); split < 0 || priority > highest {
				split, highest = j, priority
			}
		}
	}
	if split < 0 {
		return []Node{node.child(verdicts, min(node.Bound, offset+p.bound))}
	}
	verdicts[split] = dropped
	without := node.child(verdicts, min(node.Bound, offset+p.ifDropped[split]))
	verdicts[split] = taken
	return []Node{without, node.child(verdicts, min(node.Bound, offset+p.ifTaken[split]))}
}

// priority ranks candidates to split on, by how far the bound should fall when
// the relaxation must do without their weight. The other child is then quick
// too, being smaller.
func (v *solver) priority(r Relaxation, node *Node, j int) float64 {
	p, x := &v.planes, node.Weights[j]
	switch r {
	case diagonalOnly:
		return p.gains[j]
	case byComplement:
		return (1-x)*(1-x)*v.ascent.curvature[j] + p.bound - p.ifTaken[j]
	}
	return x*x*v.ascent.curvature[j] + p.bound - p.ifDropped[j]
}
