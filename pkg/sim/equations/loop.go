package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// status is what a step says about its run.
type status int

const (
	running status = iota
	arrived        // at its stop
	notFinite
	badStop
	unstable
	stalled
	outOfSteps
	cutShort // by a pilot
	stiff
	lostDerivative
	regrows // from beneath its floor
	twoSlides
	badSchedule
	endlessEvents
	tiedEvents
	fullQueue
	crowdedEvents // in one fixed step
	unresolvedForcing
	badPropensity
	negativeCount
	fewReactions // for a leap to pay
)

// loop is a numerical method in the making: variables, each with a start and a
// next value, in a private copy of the system.
type loop struct {
	*system
	variables []variable
	next      map[node]node
	// directions holds, for each direction of differentiation, the node that
	// carries the derivative of each parameter and variable.
	directions []map[node]node
	// held maps what probes read to the variable that holds it, if that differs.
	held map[node]node
	// stop is set from outside; status tells when the run is there, or has failed.
	stop, status node
	// scales has an entry for each state of an ODE. If rescaled is set, their
	// floors are given with each run.
	scales      []scale
	rescaled    bool
	givenFloors []node
	// caveat is a variable that tells at the end how far to trust the derivatives.
	caveat node
	// culprit is a variable that tells which state, or which summary after them,
	// the steps of an SDE do not resolve.
	culprit node
	// undifferentiable is zero, with NaN for its derivatives.
	undifferentiable node
	// A jump process has these variables, and one that adds up its score.
	jumps     *jumpVariables[node]
	pathScore node
}

type variable struct {
	node, start node
	// steers is set for one that only steers the method, and has no derivative.
	steers bool
}

// A method adds its variables to a loop.
type method func(*loop) error

// carry makes an input a variable that has derivatives.
func (l *loop) carry(input, start node) node {
	l.variables = append(l.variables, variable{input, start, false})
	for _, d := range l.directions {
		d[input] = l.g.Input("derivative")
	}
	return input
}

// steer makes an input a variable without derivatives.
func (l *loop) steer(input, start node) node {
	l.variables = append(l.variables, variable{input, start, true})
	return input
}

func (l *loop) variable(name string) node            { return l.carry(l.g.Input(name), zero) }
func (l *loop) control(name string, start node) node { return l.steer(l.g.Input(name), start) }

// declareVariable makes an input a variable of a summary.
func (l *loop) declareVariable(input node, v *summary.Variable) node {
	if v.Smooth {
		return l.carry(input, v.Start)
	}
	return l.steer(input, v.Start)
}

// unknown returns a zero whose derivatives are NaN.
func (l *loop) unknown() node {
	if l.undifferentiable == zero && len(l.directions) > 0 {
		l.undifferentiable = l.control("unknown", zero)
		for _, d := range l.directions {
			d[l.undifferentiable] = l.g.Const(math.NaN())
		}
	}
	return l.undifferentiable
}

// report sets the status where a condition holds. A later report overrules.
func (l *loop) report(condition node, s status) {
	l.next[l.status] = l.g.If(condition, l.g.Const(float64(s)), l.next[l.status])
}

// at returns expressions of the states and time at other values of those.
func (l *loop) at(t node, x []node, expressions ...node) []node {
	moved := pairs(l.xs(), x)
	moved[l.t] = t
	return l.g.Substitute(moved, expressions...)
}

// atStart returns expressions of the states and time as they are at time 0.
func (l *loop) atStart(expressions ...node) []node { return l.at(zero, l.initials(), expressions...) }

// withDerivatives returns the nodes, followed by their derivatives in each
// direction in turn.
func (l *loop) withDerivatives(nodes ...node) []node {
	all := slices.Clone(nodes)
	for _, d := range l.directions {
		all = append(all, l.g.Tangents(d, nodes...)...)
	}
	return all
}

// unroll returns every variable and derivative, with its start and next value.
func (l *loop) unroll() (carried, starts, nexts []node) {
	list := func(steers bool) (nodes, starts, nexts []node) {
		for _, v := range l.variables {
			if v.steers == steers {
				nodes, starts, nexts = append(nodes, v.node), append(starts, v.start), append(nexts, l.next[v.node])
			}
		}
		return nodes, starts, nexts
	}
	carried, starts, nexts = list(true)
	moving, movingStarts, movingNexts := list(false)
	return append(carried, l.withDerivatives(moving...)...),
		append(starts, l.withDerivatives(movingStarts...)...),
		append(nexts, l.withDerivatives(movingNexts...)...)
}

// invariants returns the largest parts of the roots that do not depend on what
// changes. They are computed once a run, and not at every step.
func invariants(g *autodiff.Graph, changing, roots []node) []node {
	changes := g.Dependants(changing, roots...)
	found := slices.Clone(roots)
	for n := range changes {
		found = append(found, g.Args(n)...)
	}
	found = slices.DeleteFunc(found, func(n node) bool { return changes[n] || g.Op(n) == autodiff.Const })
	slices.Sort(found)
	return slices.Compact(found)
}
