// Package runs is the table of runs that every kind of job reads and writes: a
// row a run, with columns for the parameters, each output y, its standard error
// y_se, its derivatives dy/dx, the seed and why the run failed.
package runs

import (
	"cmp"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// FailureColumn holds why a run failed.
const FailureColumn = "error"

// WeightColumn holds the probability under the prior that a run stands for.
const WeightColumn = "prior_weight"

// Table holds runs. NaN marks a number that is not known.
type Table struct {
	// Points has a column for each parameter, in the user's units.
	Points  rows.Matrix
	Outputs []Output
	Seeds   []int32
	// Failures holds why a run lacks an output, if that is known.
	Failures []string
}

// Estimates has a number for each run. Errors, their standard errors, may be nil.
type Estimates struct{ Values, Errors []float64 }

// Output is one number that runs put out.
type Output struct {
	Name string
	Estimates
	Derivatives []Derivative
	// Choices, if set, make each value the index of a label.
	Choices []string
}

func (o Output) labels() []string {
	labels := make([]string, len(o.Values))
	for i, index := range o.Values {
		if index >= 0 { // and so not NaN
			labels[i] = o.Choices[int(index)]
		}
	}
	return labels
}

// Derivative is that of an output by the parameter at a position.
type Derivative struct {
	By int
	Estimates
}

// OutputColumns says which columns hold an output.
type OutputColumns struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns" doc:"Its own name, or one for each point of a series."`
	Log     bool     `json:"log,omitempty" doc:"Whether it was explored on a log scale."`
	Choices []string `json:"choices,omitempty" doc:"Its labels, if it is one."`
}

// Sheet lays the runs out. A kind's own columns go before the seeds.
func (t *Table) Sheet(s *space.Space, own ...table.Column) table.Sheet {
	sheet := s.Sheet(t.Points)
	add := func(name string, e Estimates) {
		sheet = append(sheet, table.Column{Name: name, Numbers: e.Values})
		if e.Errors != nil {
			sheet = append(sheet, table.Column{Name: name + table.ErrorSuffix, Numbers: e.Errors})
		}
	}
	for _, o := range t.Outputs {
		if o.Choices != nil {
			sheet = append(sheet, table.Column{Name: o.Name, Text: o.labels()})
		} else {
			add(o.Name, o.Estimates)
		}
	}
	for _, o := range t.Outputs {
		for _, d := range o.Derivatives {
			add(table.DerivativeColumn(o.Name, s.Names()[d.By]), d.Estimates)
		}
	}
	sheet = append(sheet, own...)
	seeds := make([]float64, len(t.Seeds))
	for i, seed := range t.Seeds {
		seeds[i] = float64(seed)
	}
	sheet = append(sheet, table.Column{Name: table.SeedColumn, Numbers: seeds})
	if cmp.Or(t.Failures...) != "" {
		sheet = append(sheet, table.Column{Name: FailureColumn, Text: t.Failures})
	}
	return sheet
}
