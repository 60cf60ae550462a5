package sim

import (
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Agents describes a population on a network. Each step all agents change
// state together, from the states of the step before.
type Agents struct {
	Network       *Network          `json:"network,omitempty" doc:"Who is whose neighbour. One network serves all the runs of a job."`
	States        []string          `json:"states,omitempty" doc:"The states that an agent can be in."`
	Initial       map[string]string `json:"initial,omitempty" mapping:"initial_counts" doc:"The probability that an agent starts in each state, or a count. The first state takes the rest."`
	InitialCounts map[string]Count  `json:"initial_counts,omitempty" doc:"The states that an exact number of agents start in. They may also be given under initial."`
	Attributes    *table.Source     `json:"attributes,omitempty" doc:"A table with an agent's id in its first column. Probabilities may read the others by name."`
	Transitions   []Transition      `json:"transitions,omitempty" doc:"The changes of state. Those out of one state are tried in this order, each with its own draw."`
}

// Count is a number of agents, picked at random in each run.
type Count struct {
	Count string `json:"count" doc:"A whole number, or an expression of the parameters that gives one."`
}

// Transition is one way for an agent to change state.
type Transition struct {
	From        string `json:"from" doc:"The state that it leaves."`
	To          string `json:"to" doc:"The state that it enters."`
	Probability string `json:"probability" doc:"Its chance in one step. It may read neighbours(X), degree, share(X) and t."`
}

// Network is a graph of agents. Exactly one shape is set.
type Network struct {
	SmallWorld *SmallWorld   `json:"small_world,omitempty" doc:"A ring with some edges moved at random (Watts-Strogatz)."`
	Complete   *Complete     `json:"complete,omitempty" doc:"Everyone is everyone's neighbour."`
	Lattice    *Lattice      `json:"lattice,omitempty" doc:"A square grid."`
	Random     *Random       `json:"random,omitempty" doc:"Each pair is joined with the same chance (Erdős-Rényi)."`
	Edges      *table.Source `json:"edges,omitempty" doc:"A table with a row for each pair of neighbours, or an adjacency matrix."`
	Columns    []string      `json:"columns,omitempty" doc:"The two columns of edges that name the agents. Needed unless their names or contents make them evident."`
	Weight     string        `json:"weight,omitempty" doc:"The column of edges that holds their weights, or entries for an adjacency matrix. neighbours(X) and degree then add up weights."`
	Directed   bool          `json:"directed,omitempty" doc:"An edge makes its first end a neighbour of its second, and not the other way round."`
	Seed       int64         `json:"seed,omitempty" doc:"Picks the small_world or random network, whatever the seed of the job."`
}

// NetworkSize is what was read from a table of edges.
type NetworkSize = job.NetworkSize

// SmallWorld is a Watts-Strogatz network.
type SmallWorld struct {
	Nodes      int     `json:"nodes" doc:"The number of agents."`
	Neighbours int     `json:"neighbours" doc:"How many neighbours each has on the ring: an even number."`
	Rewire     float64 `json:"rewire" doc:"The chance that an edge has one end moved to a random agent."`
}

// Complete is a network in which every pair is joined.
type Complete struct {
	Nodes int `json:"nodes" doc:"The number of agents."`
}

// Lattice is a grid of agents.
type Lattice struct {
	Rows       int  `json:"rows" doc:"The height of the grid."`
	Columns    int  `json:"columns" doc:"The width of the grid."`
	Neighbours int  `json:"neighbours,omitempty" doc:"4 (the default), or 8 to join diagonals too."`
	Wrap       bool `json:"wrap,omitempty" doc:"Joins opposite borders, to make a torus."`
}

// Random is an Erdős-Rényi network.
type Random struct {
	Nodes      int     `json:"nodes" doc:"The number of agents."`
	Neighbours float64 `json:"neighbours" doc:"The mean number of neighbours."`
}

// Over returns a with the fields that it lacks taken from bundled, so that a
// spec can replace a bundled model's network alone. Either may be nil.
func (a *Agents) Over(bundled *Agents) *Agents {
	if a == nil {
		return bundled
	}
	if bundled == nil {
		return a
	}
	merged := *a
	if merged.Network == nil {
		merged.Network = bundled.Network
	}
	if merged.States == nil {
		merged.States = bundled.States
	}
	if merged.Initial == nil && merged.InitialCounts == nil {
		merged.Initial, merged.InitialCounts = bundled.Initial, bundled.InitialCounts
	}
	if merged.Transitions == nil {
		merged.Transitions = bundled.Transitions
	}
	return &merged
}
