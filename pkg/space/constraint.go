package space

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// maxConstraints is the most constraints that a space may have.
const maxConstraints = 1000

// clause is a condition that must hold: a constraint, or one side of its &&.
type clause struct {
	condition  autodiff.Node
	constraint int
	text       string
}

// Constrained reports whether the space has constraints.
func (s *Space) Constrained() bool { return s.feasible != nil }

// Feasible reports for each point whether it meets the constraints.
func (s *Space) Feasible(points rows.Matrix) []bool {
	feasible := slices.Repeat([]bool{true}, points.Rows)
	if s.Constrained() {
		parallel.Each(points.Rows, pointsPerTask, func(_, lo, hi int) {
			for r, truth := range s.feasible.Eval(points.Slice(lo, hi)).Data {
				feasible[lo+r] = truth != 0
			}
		})
	}
	return feasible
}

// Check searches for feasible points, and returns a fault under the name of
// each constraint that leaves none. Later draws start from what it finds.
func (s *Space) Check(ctx context.Context) error {
	var faults fault.List
	for _, r := range s.regions {
		err := r.survey(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		faults.Nest("", err)
	}
	return faults.Err()
}

// constrain parses the constraints and, if the parameters are valid, compiles
// them. The paths of its faults are indices.
func (s *Space) constrain(constraints []string, valid bool) error {
	if len(constraints) == 0 {
		return nil
	}
	if len(constraints) > maxConstraints {
		return fault.New("", "has %d entries; the limit is %d", len(constraints), maxConstraints)
	}
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	inputs, fixed := s.Declare(scope), map[autodiff.Node]autodiff.Node{}
	var continuous []autodiff.Node
	for i := range inputs {
		if valid && s.axes[i].fixed() {
			fixed[inputs[i]] = g.Const(s.Value(i, 0))
		} else if valid && !s.Discrete(i) {
			continuous = append(continuous, inputs[i])
		}
	}
	var faults fault.List
	var clauses []clause
	all := autodiff.One
	for c, text := range constraints {
		field := fault.Index("", c)
		condition, err := scope.Condition(text)
		if err != nil {
			faults.Nest(field, err)
			continue
		}
		all = g.Apply(autodiff.And, all, condition)
		for _, part := range operands(g, autodiff.And, g.Substitute(fixed, condition)[0]) {
			if part == autodiff.Zero {
				faults.Add(field, "%.200q is never true, whatever the free parameters are", text)
			} else if name, found := equated(g, part, continuous); found {
				faults.Add(field, "%.200q is an equality, which the continuous parameter %s meets with probability zero; "+
					"eliminate a parameter, by removing it and defining it from the others in the model", text, name)
			} else if part != autodiff.One {
				clauses = append(clauses, clause{part, c, text})
			}
		}
	}
	if valid && len(faults) == 0 {
		s.feasible, s.regions = g.Compile(inputs, []autodiff.Node{all}), s.group(g, inputs, clauses)
	}
	return faults.Err()
}

// operands flattens a chain of one operator, such as a && b && c.
func operands(g *autodiff.Graph, op autodiff.Op, n autodiff.Node) []autodiff.Node {
	var found []autodiff.Node
	walk(g, n, func(n autodiff.Node) bool {
		if g.Op(n) != op {
			found = append(found, n)
		}
		return g.Op(n) == op
	})
	return found
}

// walk visits n and then, if visit returns true, its arguments; each node once.
func walk(g *autodiff.Graph, n autodiff.Node, visit func(autodiff.Node) bool) {
	seen := map[autodiff.Node]bool{}
	for queue := []autodiff.Node{n}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] && visit(n) {
			queue = append(queue, g.Args(n)...)
		}
		seen[queue[0]] = true
	}
}

// equated returns a continuous parameter that a condition asks to equal
// something. Rounding it first, as in floor(a) == 2, leaves it room.
func equated(g *autodiff.Graph, condition autodiff.Node, continuous []autodiff.Node) (name string, found bool) {
	for _, option := range operands(g, autodiff.Or, condition) {
		if g.Op(option) != autodiff.Equal {
			continue
		}
		walk(g, option, func(n autodiff.Node) bool {
			if !found && slices.Contains(continuous, n) {
				name, found = g.Name(n), true
			}
			return n == option || !g.Op(n).Jumps()
		})
	}
	return name, found
}

// group gathers the clauses that share parameters into regions. These are
// independent, so twenty pairs a < b cost twenty times one, not 2²⁰ times.
func (s *Space) group(g *autodiff.Graph, inputs []autodiff.Node, clauses []clause) []*region {
	coordinate := map[autodiff.Node]int{}
	for k, i := range s.free {
		coordinate[inputs[i]] = k
	}
	parent := make([]int, s.Dim()) // a union-find forest; −1 where no clause reaches
	for k := range parent {
		parent[k] = -1
	}
	root := func(k int) int {
		for parent[k] >= 0 && parent[k] != k {
			k = parent[k]
		}
		return k
	}
	anchors := make([]int, len(clauses))
	for c, clause := range clauses {
		used := g.Inputs(clause.condition)
		anchors[c] = root(coordinate[used[0]])
		for _, input := range used {
			parent[root(coordinate[input])] = anchors[c]
		}
	}
	var regions []*region
	byRoot, variables := map[int]*region{}, map[*region][]autodiff.Node{}
	for k, i := range s.free {
		if parent[k] < 0 {
			continue
		}
		r := byRoot[root(k)]
		if r == nil {
			r = &region{}
			byRoot[root(k)], regions = r, append(regions, r)
		}
		r.coordinates, r.axes, variables[r] = append(r.coordinates, k), append(r.axes, &s.axes[i]), append(variables[r], inputs[i])
	}
	for c, clause := range clauses {
		r := byRoot[root(anchors[c])]
		r.clauses = append(r.clauses, clause)
	}
	for _, r := range regions {
		r.compile(g, variables[r])
		r.fault = r.checkChains(g, variables[r])
		r.surveyed = r.fault != nil
	}
	return regions
}
