// Package explore learns a proposal: a distribution over a simulator's
// parameters under which its outputs have the greatest entropy, so that rare
// behaviours come up as often as common ones.
//
// An [Exploration] is a driver.Experiment. It starts from uniform, wide and narrow
// draws, improves a normalising flow by one or both of two methods, freezes it,
// and then sets it against uniform sampling on fresh runs.
//
//   - Reweighting needs no derivative. It weights every run so far by the volume
//     of outputs that it stands for (weights.go), fits the flow to that (reweight.go,
//     balance.go, fill.go), and looks further by local moves (moves.go) and a climb (climb.go).
//   - The pathwise method follows the gradient of the entropy estimate through
//     the simulator and the flow.
package explore

import (
	"cmp"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Method is a way to learn a proposal.
type Method string

// The methods.
const (
	// Auto reweights, and goes on pathwise if the model is smooth, the budget
	// is large, and fresh runs show that it helped.
	Auto     Method = "auto"
	Reweight Method = "reweight"
	Pathwise Method = "pathwise"
)

// Problem says what to explore, and with how much effort. A row is the runs
// made at one point: one, unless there are replicates.
type Problem struct {
	Space *space.Space
	// Outputs are the model's own, before any aggregate is taken.
	Outputs []entropy.Output
	Traits  sim.Traits
	Method  Method
	// Runs is the budget, those of Earlier included.
	Runs int
	// Samples is the number of fresh rows from each proposal in the report.
	Samples int
	// Replicates and Aggregates turn the runs at a point into one row.
	Replicates int
	Aggregates Aggregates
	Flow       FlowSpec
	Optimiser  OptimiserSpec
	Pathwise   PathwiseSpec
	// Clusters is the number of behaviours, or 0 to have it chosen.
	Clusters int
	// Catalogue is what else the catalogue of behaviours is to go by.
	Catalogue behaviour.Options
	Seed      int64
	Earlier   Earlier
}

// Normalise gives the method and its settings their defaults, and checks them.
func (p *Problem) Normalise() error {
	p.Method, p.Replicates = cmp.Or(p.Method, Auto), max(p.Replicates, 1)
	var faults fault.List
	faults.Nest("flow", p.Flow.normalise(p.Space.Dim()))
	faults.Nest("optimiser", p.Optimiser.normalise(p.Method))
	faults.Nest("pathwise", p.Pathwise.normalise(p.Traits))
	return faults.Err()
}

// Earlier is what is known before the exploration starts.
type Earlier struct {
	// Rows were made before, in any way. Uniform were drawn uniformly.
	Rows, Uniform Rows
	// Spent is how much of the budget they took, and Failed how many of those runs failed.
	Spent, Failed int
}

// count returns how many rows of the pool are earlier ones.
func (e *Earlier) count() int { return e.Rows.Len() + e.Uniform.Len() }

// FlowSpec is the shape of the flow.
type FlowSpec struct {
	Masks  flow.Masks `json:"masks,omitempty" enum:"coupling,autoregressive" doc:"coupling, the default, is quick in both directions. autoregressive is the paper's."`
	Layers *int       `json:"layers,omitempty" doc:"The number of layers."`
	Hidden int        `json:"hidden,omitempty" doc:"The width of each layer's network."`
	Blocks *int       `json:"blocks,omitempty" doc:"The residual blocks in each layer's network."`
	Bins   *int       `json:"bins,omitempty" doc:"The bins of each layer's spline; 0 makes the layers affine."`
}

// normalise fills in the defaults for a space of dim dimensions, and checks the result.
func (s *FlowSpec) normalise(dim int) error {
	s.Masks = cmp.Or(s.Masks, flow.Coupling)
	s.Layers, s.Blocks, s.Bins = cmp.Or(s.Layers, new(4)), cmp.Or(s.Blocks, new(1)), cmp.Or(s.Bins, new(8))
	const manyParameters = 500 // beyond which the widest network would pass the limit on weights
	if dim > manyParameters {
		s.Hidden = cmp.Or(s.Hidden, 32)
	}
	s.Hidden = cmp.Or(s.Hidden, min(16+dim/4*4, 64))
	return s.architecture(dim).Validate()
}

func (s *FlowSpec) architecture(dim int) flow.Architecture {
	return flow.Architecture{Dim: dim, Masks: s.Masks, Layers: *s.Layers, Hidden: s.Hidden, Blocks: *s.Blocks, Bins: *s.Bins}
}

// OptimiserSpec holds the settings of AdamW.
type OptimiserSpec struct {
	Rate        float64  `json:"rate,omitempty" doc:"The learning rate. The default is 0.003, or 0.0015 for the pathwise method."`
	WeightDecay *float64 `json:"weight_decay,omitempty" doc:"The decay of the weights, for each unit of learning rate."`
	Anneal      *bool    `json:"anneal,omitempty" doc:"Whether the rate falls to zero as training goes on. The default is true."`
}

// normalise fills in the defaults for a method, and checks the result.
func (s *OptimiserSpec) normalise(method Method) error {
	if method == Pathwise { // whose gradients are far noisier
		s.Rate = cmp.Or(s.Rate, 1.5e-3)
	}
	s.Rate = cmp.Or(s.Rate, 3e-3)
	s.WeightDecay, s.Anneal = cmp.Or(s.WeightDecay, new(0.01)), cmp.Or(s.Anneal, new(true))
	var faults fault.List
	if s.Rate < 0 || s.Rate > 1 {
		faults.Add("rate", "must be above 0 and at most 1")
	}
	if *s.WeightDecay < 0 || *s.WeightDecay*s.Rate >= 1 {
		faults.Add("weight_decay", "must be at least 0 and less than 1/rate")
	}
	return faults.Err()
}

// PathwiseSpec steers the pathwise method. An epoch is one batch of runs and
// one step of the optimiser.
type PathwiseSpec struct {
	Surrogate   sim.Derivatives `json:"surrogate,omitempty" enum:"gumbel,straight_through" doc:"How an agent model's draws are differentiated. The default is straight_through."`
	Temperature float64         `json:"temperature,omitempty" doc:"The temperature of the gumbel surrogate. The default is 0.1."`
	Batch       int             `json:"batch,omitempty" doc:"The points run in each epoch."`
	Epochs      int             `json:"epochs,omitempty" doc:"The most epochs. By default the budget alone limits them."`
	Patience    int             `json:"patience,omitempty" doc:"Stop after this many epochs in a row with no new highest entropy. By default it never does."`
}

// normalise fills in the defaults for a model, and checks the result.
func (s *PathwiseSpec) normalise(traits sim.Traits) error {
	var faults fault.List
	if traits.Offers(sim.StraightThrough) {
		s.Surrogate = cmp.Or(s.Surrogate, sim.StraightThrough)
		fault.OneOf(&faults, "surrogate", s.Surrogate, sim.Gumbel, sim.StraightThrough)
	} else if s.Surrogate != "" {
		faults.Add("surrogate", "is for agent models; others have their own derivatives")
	}
	if s.Surrogate == sim.Gumbel {
		s.Temperature = cmp.Or(s.Temperature, 0.1)
	} else if s.Temperature != 0 {
		faults.Add("temperature", "belongs to the gumbel surrogate")
	}
	if s.Temperature < 0 {
		faults.Add("temperature", "must be positive")
	}
	if s.Batch != 0 && s.Batch < leastBatch {
		faults.Add("batch", "must be at least %d", leastBatch)
	}
	if s.Epochs < 0 {
		faults.Add("epochs", "must be positive")
	}
	if s.Patience < 0 {
		faults.Add("patience", "must be positive")
	}
	return faults.Err()
}
