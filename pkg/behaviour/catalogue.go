// Package behaviour tells a modeller what a model does: it groups runs by their
// outputs, names each group, and finds a rule on the parameters that leads to it.
package behaviour

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Behaviour is a group of runs with like outputs.
type Behaviour struct {
	ID      int     `json:"id" doc:"Its number in the behaviour column of samples.csv and uniform.csv, from 1."`
	Name    string  `json:"name" doc:"Its outputs in words."`
	Share   Share   `json:"share" doc:"The share of fresh runs that show it."`
	Missed  bool    `json:"missed" doc:"Whether uniform sampling all but misses it."`
	Ranges  []Range `json:"ranges" doc:"Where its outputs lie."`
	Rule    *Rule   `json:"rule,omitempty" doc:"Parameters that lead to it, measured on the learned runs. Absent if no short rule does."`
	Typical Run     `json:"typical" doc:"The run nearest to its centre."`
}

// Share sets the learned proposal beside the uniform one.
type Share struct {
	Learned float64 `json:"learned"`
	Uniform float64 `json:"uniform"`
}

// Run is one run, with all that replays it.
type Run struct {
	Parameters map[string]any `json:"parameters" doc:"A number, or a choice's label, for each parameter."`
	Outputs    map[string]any `json:"outputs" doc:"A number, or a series' list of numbers, for each output."`
	Seed       int32          `json:"seed"`
}

// missedBelow is the ratio of uniform to learned share at which a behaviour
// counts as missed.
const missedBelow = 0.02

// Runs is a set of independent runs, a row each.
type Runs struct {
	Points, Outputs rows.Matrix
	Seeds           []int32
	// Failed holds the points of those that failed, which the fields above leave out.
	Failed rows.Matrix
}

func (r Runs) count() int { return r.Outputs.Rows + r.Failed.Rows }

// Study is what a catalogue is made from.
type Study struct {
	Space   *space.Space
	Outputs []entropy.Output
	// Frame measures how alike two runs are.
	Frame *entropy.Frame
	// Learned must not be empty.
	Learned, Uniform Runs
	// Clusters is the number of behaviours, or 0 to have it chosen.
	Clusters int
	Seed     int64
}

// Catalogue lists behaviours, from the one that uniform sampling shows least
// for its share of the learned runs to the one it shows most.
type Catalogue struct {
	Behaviours []Behaviour
	// Learned and Uniform hold the ID of each run's behaviour.
	Learned, Uniform []int
}

// Catalogue groups the learned runs by k-means, and describes each group.
func (s Study) Catalogue() Catalogue {
	placed := s.Frame.Place(s.Learned.Outputs)
	centres := cluster(placed, s.Clusters, s.Seed)
	learned := assign(centres, placed)
	centres = centres.Pick(lists.Distinct(learned)) // those that some run has
	c := Catalogue{
		Learned: assign(centres, placed),
		Uniform: assign(centres, s.Frame.Place(s.Uniform.Outputs)),
	}
	groups := c.rank(centres.Rows, s.Learned.count(), s.Uniform.count())

	features := featuresOf(s.Outputs, s.Learned.Outputs)
	rules, ids := s.evidence(c)
	parallel.Each(len(groups), 1, func(_, i, _ int) {
		b, g := &c.Behaviours[i], groups[i]
		b.Ranges = rangesOf(features, g.members)
		b.Rule = rules.ForFirst(s.Learned.count(), func(row int) bool { return ids[row] == b.ID })
		typical, _ := nearest(placed.Pick(g.members), centres.Row(g.centre))
		b.Typical = s.run(g.members[typical])
	})
	name(c.Behaviours, features)
	return c
}

// evidence returns the learned runs and then the uniform ones, with the ID of
// each one's behaviour, or 0 if it failed.
func (s Study) evidence(c Catalogue) (Rules, []int) {
	rules := Rules{Space: s.Space}
	for _, points := range []rows.Matrix{s.Learned.Points, s.Learned.Failed, s.Uniform.Points, s.Uniform.Failed} {
		rules.Points.Extend(points)
	}
	return rules, slices.Concat(c.Learned, make([]int, s.Learned.Failed.Rows), c.Uniform, make([]int, s.Uniform.Failed.Rows))
}

type group struct {
	centre  int
	members []int // rows of the learned runs
	uniform int
}

// rank starts a behaviour for each centre, in the catalogue's order, and turns
// the runs' centres into IDs.
func (c *Catalogue) rank(centres, learned, uniform int) []group {
	groups := make([]group, centres)
	for row, centre := range c.Learned {
		groups[centre].centre, groups[centre].members = centre, append(groups[centre].members, row)
	}
	for _, centre := range c.Uniform {
		groups[centre].uniform++
	}
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.uniform*len(b.members), b.uniform*len(a.members)), cmp.Compare(len(b.members), len(a.members)))
	})
	ids := make([]int, centres)
	for i, g := range groups {
		share := Share{float64(len(g.members)) / float64(learned), float64(g.uniform) / float64(max(uniform, 1))}
		// Seeing none means little unless several were to be expected.
		expected := share.Learned * float64(uniform)
		missed := share.Uniform <= missedBelow*share.Learned && expected >= 5
		c.Behaviours = append(c.Behaviours, Behaviour{ID: i + 1, Share: share, Missed: missed})
		ids[g.centre] = i + 1
	}
	for _, labels := range [][]int{c.Learned, c.Uniform} {
		for i, centre := range labels {
			labels[i] = ids[centre]
		}
	}
	return groups
}

func (s Study) run(row int) Run {
	run := Run{map[string]any{}, map[string]any{}, s.Learned.Seeds[row]}
	for i, name := range s.Space.Names() {
		value := s.Learned.Points.At(row, i)
		if run.Parameters[name] = value; s.Space.Labels(i) != nil {
			run.Parameters[name] = s.Space.Format(i, value)
		}
	}
	values := s.Learned.Outputs.Row(row)
	for _, o := range s.Outputs {
		if run.Outputs[o.Name] = values[0]; o.Width > 1 {
			run.Outputs[o.Name] = values[:o.Width]
		}
		values = values[o.Width:]
	}
	return run
}
