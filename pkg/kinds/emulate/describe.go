package emulate

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Description says what an emulator takes and gives.
type Description struct {
	Inputs  []Input  `json:"inputs" doc:"Those that vary."`
	Outputs []string `json:"outputs" doc:"The columns that it predicts."`
}

// Input is the range or the choices that an emulator was fitted over.
type Input struct {
	Name    string   `json:"name"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Log     bool     `json:"log,omitempty" doc:"Whether it is on a log scale."`
	Integer bool     `json:"integer,omitempty"`
	Choices []string `json:"choices,omitempty" doc:"Its values, in place of a range."`
}

// Describe tells of a job's emulator, and keeps it ready to predict.
func (c *Cache) Describe(ctx context.Context, id string, files job.Files) (Description, error) {
	e, err := c.open(ctx, id, files)
	if err != nil {
		return Description{}, err
	}
	s, d := e.Space(), Description{Inputs: []Input{}, Outputs: e.Names()}
	for _, i := range s.Free() {
		p := s.Parameters()[i]
		input := Input{Name: p.Name, Choices: p.Choices}
		if p.Choices == nil {
			input.Min, input.Max, input.Log, input.Integer = new(s.Value(i, 0)), new(s.Value(i, 1)), s.Log(i), s.Discrete(i)
		}
		d.Inputs = append(d.Inputs, input)
	}
	return d, nil
}
