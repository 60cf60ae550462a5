// Package behaviour tells a modeller what a model does, how likely that is, and
// why. It divides runs into regimes by their outputs, gives each its probability
// under the prior and a rule on the parameters, and ranks the parameters.
//
//	feature.go, course.go                numbers that describe a run, and what a series does
//	noise.go, repeat.go, recurrence.go   cycles or chaos, and the period
//	regime.go, marginal.go, cluster.go   labels, point masses, valleys and gaps
//	describe.go, ending.go, bounds.go    names and ranges; runs that have not settled, or press on a bound
//	rule.go, search.go, importance.go    why
package behaviour

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Behaviour is something that a model does.
type Behaviour struct {
	ID          int                `json:"id" doc:"Its number, from 1. Unless it is named, that is in the behaviour column of samples.csv and uniform.csv."`
	Name        string             `json:"name" doc:"The spec's name for it, or its outputs in words."`
	Named       bool               `json:"named,omitempty" doc:"Whether the spec names it. Such behaviours may overlap any other."`
	Where       string             `json:"where,omitempty" doc:"The condition that defines it, if it can be written as one."`
	Continuum   bool               `json:"continuum,omitempty" doc:"Whether it is only a slice of a continuum, cut to make up the number of clusters. Its borders then mean nothing in the model."`
	Probability *weighted.Estimate `json:"probability,omitempty" doc:"Its chance under the prior, with a 95% interval. Absent from the first release's results."`
	Share       Share              `json:"share" doc:"The share of fresh runs that show it."`
	Missed      bool               `json:"missed" doc:"Whether uniform sampling seldom or never shows it."`
	Ranges      []Range            `json:"ranges" doc:"Where its outputs lie."`
	Rule        *Rule              `json:"rule,omitempty" doc:"Parameters that lead to it. Absent if no short rule clearly does."`
	Unsettled   *Unsettled         `json:"unsettled,omitempty" doc:"How many of its runs were still changing when they ended. Absent if that is not known."`
	Bounds      []Bound            `json:"bounds,omitempty" doc:"The ends of parameters' ranges against which it presses, under the prior."`
	Typical     Run                `json:"typical,omitzero" doc:"A run near its medians. Absent if no run shows it."`
}

// Share sets the learned proposal beside the uniform one.
type Share struct {
	Learned float64 `json:"learned"`
	Uniform float64 `json:"uniform"`
}

// missedBelow is the ratio of uniform to learned share at which a behaviour
// counts as missed.
const missedBelow = 0.02

// Named is a behaviour that the user defines.
type Named struct {
	Name, Where string
	// Holds says which runs show it.
	Holds func(points, outputs rows.Matrix) []bool
}

// Options holds what is known beside the runs. The zero value works.
type Options struct {
	Named []Named
	// Times holds when each point of a series is read, by its name, if that is known.
	Times map[string][]float64
	// Stochastic is set if outputs are known to depend on the seed, and
	// MayBeStochastic if nothing says that they do not.
	Stochastic, MayBeStochastic bool
	// Replay shows a model's states, if it has any, each in turn at PathPoints even times.
	Replay     Replay
	PathPoints int
	// Longer gives the outputs of runs that go on for longer.
	Longer Replay
}

// Study is what a catalogue is made from.
type Study struct {
	Space   *space.Space
	Outputs []entropy.Output
	// Runs must hold a learned run that did not fail.
	Runs Runs
	// Clusters is the number of regimes, or 0 for as many as there are.
	Clusters int
	Options
	Seed int64
}

// Catalogue is what a study finds.
type Catalogue struct {
	// Behaviours has the named ones, and then the regimes: from the one that
	// uniform sampling shows least for its share of the learned runs.
	Behaviours []Behaviour
	// Continuum is set if there is one regime, and no grounds to split it.
	Continuum bool
	// IDs holds that of each run's regime, or 0 if it failed.
	IDs        []int
	Importance []Importance
	// Unsettled and Bounds describe all the runs, and all the learned ones.
	Unsettled *Unsettled
	Bounds    []Bound
	// Replayed counts the runs that were made again.
	Replayed int
}

// Catalogue finds the regimes, and describes them and the named behaviours.
func (s *Study) Catalogue(ctx context.Context) (Catalogue, error) {
	features, courses := s.describe()
	regimes := s.regimes(features)
	slices.SortStableFunc(regimes, func(a, b *regime) int {
		x, y := s.Runs.share(a.runs), s.Runs.share(b.runs)
		return cmp.Or(cmp.Compare(x.Uniform*y.Learned, y.Uniform*x.Learned), cmp.Compare(x.Uniform, y.Uniform), cmp.Compare(y.Learned, x.Learned))
	})
	c := Catalogue{IDs: make([]int, s.Runs.Len())}
	c.Continuum = len(regimes) == 1 && regimes[0].grounds == noGrounds
	var members [][]int
	for _, named := range s.Named {
		holds := named.Holds(s.Runs.Points, s.Runs.Outputs)
		members = append(members, s.Runs.where(func(run int) bool { return holds[run] && !s.Runs.Failed(run) }))
		c.Behaviours = append(c.Behaviours, Behaviour{ID: len(members), Name: named.Name, Named: true, Where: named.Where})
	}
	for _, r := range regimes {
		members = append(members, r.runs)
		c.Behaviours = append(c.Behaviours, Behaviour{ID: len(members), Where: r.condition(), Continuum: r.sliced})
		for _, run := range r.runs {
			c.IDs[run] = len(members)
		}
	}
	var (
		endings []ending
		err     error
	)
	parallel.Do(func() {
		endings, c.Replayed, err = s.endings(ctx, regimes, courses)
	}, func() {
		edges := s.edges(s.Space.Unit(s.Runs.Points))
		c.Bounds = pressed(edges, lists.UpTo(s.Runs.Learned), nil)
		parallel.Each(len(members), 1, func(_, i, _ int) {
			s.measure(&c.Behaviours[i], members[i], features)
			c.Behaviours[i].Bounds = pressed(edges, members[i], s.Runs.Weights)
		})
	}, func() {
		c.Importance = s.importance(s.targetsOf(features, c.IDs))
	})
	if err != nil {
		return Catalogue{}, err
	}
	c.Unsettled = s.unsettled(lists.UpTo(s.Runs.Len()), endings)
	for i, runs := range members {
		b := &c.Behaviours[i]
		if b.Unsettled = s.unsettled(runs, endings); b.Named {
			continue
		}
		b.Name = regimes[i-len(s.Named)].name(features, b.Ranges)
		if usual := s.usualEnding(runs, endings); usual != "" && c.Replayed > 0 {
			b.Name = usual + ": " + b.Name
		}
	}
	return c, nil
}

// measure gives a behaviour its probability, its rule and its ranges.
func (s *Study) measure(b *Behaviour, runs []int, features []*feature) {
	member := make([]bool, s.Runs.Len())
	for _, run := range runs {
		member[run] = true
	}
	shows := func(run int) bool { return member[run] }
	b.Probability, b.Share, b.Ranges = new(weighted.Probability(s.Runs.Weights, shows)), s.Runs.share(runs), []Range{}
	if len(runs) == 0 {
		return
	}
	// Seeing none means little unless several were to be expected.
	b.Missed = b.Share.Uniform <= missedBelow*b.Share.Learned && b.Share.Learned*float64(s.Runs.Uniform) >= leastRuns
	b.Rule = Rules{s.Space, s.Runs.Points, s.Runs.Weights}.For(shows)
	ranges, typical := s.ranges(features, runs)
	b.Ranges, b.Typical = append(b.Ranges, ranges...), s.run(typical)
}
