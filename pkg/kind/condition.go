package kind

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Vocabulary holds the names that a condition on a run may use.
type Vocabulary struct {
	*autodiff.Scope
	Graph *autodiff.Graph
	// Outputs has a node for each of the outputs' columns.
	Parameters, Outputs []autodiff.Node
}

// NewVocabulary declares a space's parameters, and any outputs.
func NewVocabulary(s *space.Space, outputs []runs.OutputColumns) Vocabulary {
	g := autodiff.NewGraph()
	v := Vocabulary{Scope: autodiff.NewScope(g), Graph: g}
	v.Parameters = s.Declare(v.Scope)
	for _, o := range outputs {
		for _, column := range o.Columns {
			v.Outputs = append(v.Outputs, v.Declare(column, o.Choices...))
		}
	}
	return v
}

// Inputs returns the parameters, and then the outputs.
func (v Vocabulary) Inputs() []autodiff.Node { return slices.Concat(v.Parameters, v.Outputs) }

// Compile reads a condition, as a program of the inputs.
func (v Vocabulary) Compile(text string) (*autodiff.Program, error) {
	condition, err := v.Condition(text)
	if err != nil {
		return nil, err
	}
	return v.Graph.Compile(v.Inputs(), []autodiff.Node{condition}), nil
}
