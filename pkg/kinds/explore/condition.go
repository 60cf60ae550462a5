package explore

import (
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// define reads a named behaviour.
func define(v kind.Vocabulary, b NamedBehaviour) (behaviour.Named, error) {
	program, err := v.Compile(b.Where)
	if err != nil {
		return behaviour.Named{}, err
	}
	return behaviour.Named{Name: b.Name, Where: b.Where, Holds: func(points, outputs rows.Matrix) []bool {
		return holds(program, points, outputs)
	}}, nil
}

// holds evaluates a condition on the columns of some matrices, side by side.
func holds(program *autodiff.Program, parts ...rows.Matrix) []bool {
	var inputs rows.Matrix
	var row []float64
	for i := range parts[0].Rows {
		row = row[:0]
		for _, part := range parts {
			row = append(row, part.Row(i)...)
		}
		inputs.Append(row)
	}
	met := make([]bool, inputs.Rows)
	if inputs.Rows > 0 {
		for i, value := range program.Eval(inputs).Data {
			met[i] = value != 0
		}
	}
	return met
}

// outcome is a condition on a run's parameters, outputs and behaviour.
type outcome struct {
	space   *space.Space
	outputs runs.Wanted // the columns that it reads
	program *autodiff.Program
	// required is its parts that read only parameters.
	required       *autodiff.Program
	readsBehaviour bool
}

// readOutcome reads a condition on a finished exploration's runs.
func readOutcome(files job.Files, where string, s *space.Space) (*outcome, error) {
	if strings.TrimSpace(where) == "" {
		return nil, fault.New("where", "is required: a condition such as y > 1")
	}
	result, err := explorationResult(files)
	if err != nil {
		return nil, err
	}
	c, err := parseOutcome(where, s, result)
	return c, fault.Under("where", err)
}

func parseOutcome(text string, s *space.Space, result *Result) (*outcome, error) {
	outputs := exploredOutputs(result.Outputs)
	v := kind.NewVocabulary(s, outputs)
	named := map[autodiff.Node]autodiff.Node{}
	g, id := v.Graph, v.Declare(BehaviourColumn)
	for _, b := range result.Behaviours {
		if !b.Named {
			break
		}
		condition, err := v.Condition(b.Where)
		if err != nil {
			return nil, err
		}
		// Named behaviours overlap, so the column cannot hold their numbers.
		number := g.Const(float64(b.ID))
		named[g.Equal(id, number)], named[g.Equal(number, id)] = condition, condition
		named[g.Apply(autodiff.NotEqual, id, number)], named[g.Apply(autodiff.NotEqual, number, id)] = g.Not(condition), g.Not(condition)
		if _, taken := v.Lookup(b.Name); !taken {
			v.Bind(b.Name, condition)
		}
	}
	condition, err := v.Condition(text)
	if err != nil {
		return nil, err
	}
	if err := checkBehaviourNumbers(g, condition, id, result.Behaviours); err != nil {
		return nil, err
	}
	condition = g.Substitute(named, condition)[0]
	c := &outcome{space: s, outputs: runs.Wanted{Choices: outputs.choices()}, readsBehaviour: g.DependsOn(condition, id)}
	inputs, read := slices.Clone(v.Parameters), g.Inputs(condition)
	for j, name := range outputs.columns() {
		if j == 0 || slices.Contains(read, v.Outputs[j]) { // one is needed to tell which runs failed
			c.outputs.Outputs, inputs = append(c.outputs.Outputs, name), append(inputs, v.Outputs[j])
		}
	}
	c.program = g.Compile(append(inputs, id), []autodiff.Node{condition})
	c.required = g.Compile(v.Parameters, []autodiff.Node{partsWithout(g, condition, append(v.Outputs, id))})
	return c, nil
}

// checkBehaviourNumbers refuses a condition that asks after a behaviour that the catalogue lacks.
func checkBehaviourNumbers(g *autodiff.Graph, condition, id autodiff.Node, catalogue []behaviour.Behaviour) error {
	for _, n := range g.Reach(condition) {
		if op := g.Op(n); op != autodiff.Equal && op != autodiff.NotEqual || !slices.Contains(g.Args(n), id) {
			continue
		}
		for _, side := range g.Args(n) {
			number, constant := g.Value(side)
			if constant && !slices.ContainsFunc(catalogue, func(b behaviour.Behaviour) bool { return float64(b.ID) == number }) {
				return fault.New("", "there is no behaviour %v: the catalogue has %d, numbered from 1", number, len(catalogue))
			}
		}
	}
	return nil
}

// partsWithout returns the conjunction of those parts of a condition that read
// none of some inputs.
func partsWithout(g *autodiff.Graph, condition autodiff.Node, inputs []autodiff.Node) autodiff.Node {
	switch {
	case !g.DependsOn(condition, inputs...):
		return condition
	case g.Op(condition) == autodiff.And:
		parts := slices.Clone(g.Args(condition))
		return g.And(partsWithout(g, parts[0], inputs), partsWithout(g, parts[1], inputs))
	}
	return autodiff.One
}

func (c *outcome) allowed(points rows.Matrix) []bool { return holds(c.required, points) }

// hits says which of a table's runs meet the condition. One that failed does not.
func (c *outcome) hits(made explore.Rows, t *table.Table) ([]bool, error) {
	ids := slices.Repeat([]float64{math.NaN()}, made.Len())
	if column, err := t.Find(BehaviourColumn); c.readsBehaviour && err == nil {
		if ids, err = t.Numbers(column); err != nil {
			return nil, err
		}
	}
	met := holds(c.program, made.Points, made.Outputs, rows.Matrix{Rows: len(ids), Cols: 1, Data: ids})
	for i, failure := range made.Failures {
		met[i] = met[i] && failure == ""
	}
	return met, nil
}
