package agents

import (
	"github.com/gamut-sim/gamut/pkg/sim/network"
)

// The largest model.
const (
	MaxSteps       = 1_000_000
	MaxStates      = 64
	MaxTransitions = 256

	// maxNodes bounds the expressions, once series are written out.
	maxNodes = 1_000_000
)

// state is a position in a model's list of states.
type state = uint8

// transition is one way to change state.
type transition struct{ from, to state }

// move is a transition that an agent makes.
type move struct{ agent, transition int32 }

// stays is the transition of an agent that makes none. It comes after all others.
const stays = MaxTransitions

// model is a compiled agent model. Runs share it, and only read it.
type model struct {
	network     *network.Plan
	steps       int
	states      []string
	transitions []transition
	// exits lists the transitions out of each state, in the order tried.
	exits [][]int32

	inputs layout
	// parameters names the columns of a point, and columns gives the column
	// of each parameter input.
	parameters []string
	columns    []int
	// initial has a formula for each state, chances for each transition.
	initial, chances *formulas
	// counts has the exact number that start in each state, if any state has one.
	counts   *formulas
	profiles profiles
	reads    reads
	report   report

	// contagion is the transition by which the arrivals sampler spreads, or
	// -1 if the model has none that suits it.
	contagion int32
	// busy is the mean number of moves in a step above which events sweeps.
	busy float64
	// thresholds lists the moving parameters in which a chance jumps.
	thresholds []int
}

// layout numbers the inputs of a model's formulas: the parameters, t, degree,
// the attributes, each state's share, each state's count among the neighbours, and last the
// summaries of the path.
type layout struct {
	// moving counts the parameters that derivatives are by, which come first.
	moving     int
	parameters int
	attributes int
	states     int
}

func (l layout) time() int            { return l.parameters }
func (l layout) degree() int          { return l.parameters + 1 }
func (l layout) attribute(k int) int  { return l.parameters + 2 + k }
func (l layout) share(s int) int      { return l.attribute(l.attributes) + s }
func (l layout) neighbours(s int) int { return l.share(l.states) + s }
func (l layout) summary(i int) int    { return l.neighbours(l.states) + i }

// reads says what the chances depend on, apart from parameters.
type reads struct {
	time, degree bool
	// shares and neighbours list the states whose share or count is read.
	shares, neighbours []int
	attributes         []int
	// local and global say, by state, whether its exits read the agent's own
	// neighbourhood or attributes, and whether they read t or a share.
	local, global []bool
}

// observer follows a path.
type observer interface {
	// start gives the agents' first states.
	start(states []state)
	// advance says that time has reached step, and which moves were made on
	// the way there: all of them in the last step. The chances were the same
	// in every step since the previous call.
	advance(step int, moves []move)
}

// observers passes a path on to several.
type observers []observer

func (all observers) start(states []state) {
	for _, o := range all {
		o.start(states)
	}
}

func (all observers) advance(step int, moves []move) {
	for _, o := range all {
		o.advance(step, moves)
	}
}
