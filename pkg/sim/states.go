package sim

import "github.com/gamut-sim/gamut/pkg/table"

// State is a variable that changes over a run. It has a rate (ODE), a rate and
// a noise (SDE), or a next value (map).
type State struct {
	Name    string `json:"name" doc:"The name that expressions use."`
	Initial string `json:"initial" doc:"Its value at time 0. It may read parameters, draws and other states' initial values."`
	Rate    string `json:"rate,omitempty" doc:"Its derivative in time, or its drift."`
	Noise   string `json:"noise,omitempty" doc:"What multiplies its own Brownian motion, in Itô's sense, or a sum of multiples of the model's noises."`
	Next    string `json:"next,omitempty" doc:"Its value one step later, from the states of this step."`
}

// MaxColumns is the most numbers that a run may put out, series included.
const MaxColumns = 10_000

// Columns returns the columns of the output at the given position: one, or for
// a series one for each of its points, counted from 0.
func Columns(name string, output, points int) []Column {
	if points == 0 {
		return []Column{{name, output}}
	}
	columns := make([]Column, points)
	for i := range columns {
		columns[i] = Column{table.SeriesColumn(name, i), output}
	}
	return columns
}
