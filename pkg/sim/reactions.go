package sim

import "github.com/gamut-sim/gamut/pkg/table"

// Reaction turns some states into others at a rate.
type Reaction struct {
	Reaction string `json:"reaction" doc:"What it takes and what it makes, as in S + I -> 2 I. Either side may be empty."`
	Rate     string `json:"rate" doc:"How often it happens in a unit of time. This is the whole rate, not a rate constant."`
}

// SBML is a model in a file of the Systems Biology Markup Language.
type SBML struct {
	table.Source
	Molecules *float64 `json:"molecules,omitempty" doc:"In a stochastic run, how many molecules make one unit of the file's amounts (1 by default)."`
}
