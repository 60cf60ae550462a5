package explore

import (
	"context"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
)

// NamedBehaviour is a behaviour that a spec defines.
type NamedBehaviour struct {
	Name  string `json:"name" doc:"What to call it."`
	Where string `json:"where" doc:"A condition on outputs and parameters."`
}

// DefineBehaviours checks a spec's named behaviours, and returns those that are valid.
func DefineBehaviours(p *kind.Planner, named []NamedBehaviour, outputs []runs.OutputColumns) (valid []behaviour.Named) {
	if len(named) > behaviour.MaxClusters {
		p.Faults.Add("behaviours", "has %d entries, and the limit is %d", len(named), behaviour.MaxClusters)
		return nil
	}
	v := kind.NewVocabulary(p.Space, outputs)
	for i, b := range named {
		field := fault.Index("behaviours", i)
		if strings.TrimSpace(b.Name) == "" {
			p.Faults.Add(field+".name", "is required")
		} else if twin := slices.IndexFunc(named, func(other NamedBehaviour) bool { return other.Name == b.Name }); twin < i {
			p.Faults.Add(field+".name", "%q is also the name of behaviours[%d]", b.Name, twin)
		}
		if defined, err := define(v, b); p.OK(field+".where", err) {
			valid = append(valid, defined)
		}
	}
	return valid
}

// readCatalogue checks the named behaviours, and gathers what the model tells the catalogue.
func (p planner) readCatalogue(outputs exploredOutputs) behaviour.Options {
	options := behaviour.Options{Times: map[string][]float64{}, Stochastic: p.Traits.Stochastic, MayBeStochastic: p.Traits.External}
	for i, o := range outputs { // which list the model's once for each aggregate
		options.Times[o.Name] = p.Model.Times(p.Model.Outputs[i%len(p.Model.Outputs)].Name, len(o.Columns))
	}
	options.Named = DefineBehaviours(p.Planner, p.spec.Behaviours, outputs)
	if watching, points := models.Watching(p.Model, p.Traits.States); watching != nil && points >= behaviour.LeastPoints {
		options.Replay, options.PathPoints = p.replay(watching), points
		if p.spec.Replicates == 1 {
			options.Longer = p.replay(models.TwiceAsLong(p.Model))
		}
	}
	return options
}

// replay makes runs again with a variant of the model.
func (p planner) replay(variant *sim.Model) behaviour.Replay {
	return func(ctx context.Context, at rows.Matrix, seeds []int32) (rows.Matrix, error) {
		model, err := p.Compile(ctx, variant)
		if err != nil { // as for a model at the limit of size, whose result must not be lost for this
			return rows.Matrix{}, ctx.Err()
		}
		answers, err := model.Run(ctx, &sim.Batch{Points: at, Seeds: seeds})
		if err != nil {
			return rows.Matrix{}, err
		}
		return answers.Outputs, nil
	}
}
