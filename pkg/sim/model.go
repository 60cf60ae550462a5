package sim

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Model is the model of a spec. Its form follows from the fields that are set:
// agents, sbml, states, external, or outputs alone for formulas.
type Model struct {
	Builtin    string            `json:"builtin,omitempty" doc:"A bundled model. Keys given beside it replace its own."`
	External   bool              `json:"external,omitempty" doc:"The runs are answered by the user's own program."`
	Job        string            `json:"job,omitempty" doc:"A finished job whose emulator stands in for the model. Its parameters and outputs are the defaults."`
	Define     map[string]string `json:"define,omitempty" doc:"Named sub-expressions, in any order."`
	Duration   *float64          `json:"duration,omitempty" doc:"How long an ODE or SDE runs."`
	Steps      *int              `json:"steps,omitempty" doc:"How many steps a map or an agent model takes. For an SDE, how many the duration is cut into (by default 1000, or more if its accuracy needs them)."`
	Tolerance  *float64          `json:"tolerance,omitempty" doc:"The relative error allowed in each step of an ODE (1e-8 by default)."`
	MaxSteps   *int              `json:"max_steps,omitempty" doc:"How many steps a run of an ODE may try before it fails (100000 by default)."`
	States     []State           `json:"states,omitempty" doc:"The variables of an ODE, an SDE or a map."`
	Reactions  []Reaction        `json:"reactions,omitempty" doc:"Reactions among the states, which add to their rates."`
	Stochastic bool              `json:"stochastic,omitempty" doc:"The states are counts, and reactions happen one at a time, at random."`
	SBML       *SBML             `json:"sbml,omitempty" doc:"An SBML file, which gives the states, reactions and events."`
	Events     []Event           `json:"events,omitempty" doc:"Changes to the states of an ODE, an SDE or a map that take no time, such as doses."`
	Inputs     []Input           `json:"inputs,omitempty" doc:"Quantities that follow a table over time, for an ODE, an SDE or a map."`
	Noises     []string          `json:"noises,omitempty" doc:"Names for Brownian motions that the states of an SDE share."`
	Agents     *Agents           `json:"agents,omitempty" doc:"The population of an agent model."`
	Outputs    []Output          `json:"outputs,omitempty" doc:"What a run puts out."`

	// Accepted waives the checks that only catch mistakes, for a job that has begun.
	Accepted bool `json:"-"`
}

// Label names a model in a word or two. A job without one has none.
func (m *Model) Label() string {
	switch {
	case m == nil:
		return ""
	case m.Builtin != "":
		return m.Builtin
	case m.Job != "":
		return "emulator " + m.Job
	case m.External:
		return "external"
	case m.SBML != nil:
		return "SBML"
	case m.Agents != nil:
		return "agents"
	case len(m.Reactions) > 0:
		return "reactions"
	case len(m.States) > 0:
		return "equations"
	}
	return "formulas"
}

// Output is one result of a run: a number or a series.
type Output struct {
	Name       string    `json:"name" doc:"The name of its column in tables."`
	Value      string    `json:"value,omitempty" doc:"Its expression. An external model's outputs have none."`
	Window     []float64 `json:"window,omitempty" doc:"Two times. Its summaries and series look only at the stretch between them."`
	Length     int       `json:"length,omitempty" doc:"For a series from an external model, how many numbers it has."`
	Choices    []string  `json:"choices,omitempty" doc:"Makes it a label: one of these texts."`
	Scale      string    `json:"scale,omitempty" enum:"linear,log" doc:"log explores the output's orders of magnitude."`
	Min        *float64  `json:"min,omitempty" doc:"The lower end of the range of interest."`
	Max        *float64  `json:"max,omitempty" doc:"The upper end of the range of interest."`
	Resolution float64   `json:"resolution,omitempty" doc:"Differences below this do not matter. The default is 1/256 of the range that runs show. On a log scale, values below it count as the same."`
}

// End returns the time at which a run ends, or 0 if the model has no known time.
func (m *Model) End() float64 {
	switch {
	case m == nil:
	case m.Duration != nil:
		return *m.Duration
	case m.Steps != nil:
		return float64(*m.Steps)
	}
	return 0
}

// Times returns when each point of a series is read, or nil if the model has no
// known time.
func (m *Model) Times(output string, points int) (times []float64) {
	var window []float64
	if m != nil {
		if i := slices.IndexFunc(m.Outputs, func(o Output) bool { return o.Name == output }); i >= 0 {
			window = m.Outputs[i].Window
		}
	}
	for k := 0; k < points && m.End() > 0; k++ {
		times = append(times, SeriesTime(window, m.End(), k, points))
	}
	return times
}

// Parse returns the node of an output's expression.
func (o Output) Parse(scope *autodiff.Scope) (autodiff.Node, error) {
	if o.Choices != nil {
		return scope.ParseChoice(o.Value, o.Choices)
	}
	return scope.Parse(o.Value)
}
