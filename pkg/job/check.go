package job

import (
	"github.com/gamut-sim/gamut/pkg/fault"
)

// Check says whether the service would accept a spec.
type Check struct {
	Valid   bool           `json:"valid"`
	Errors  []LocatedFault `json:"errors,omitempty" doc:"Every fault in the spec."`
	Runs    int            `json:"runs,omitempty" doc:"The most runs of the model that the job would make."`
	Bytes   int64          `json:"bytes,omitempty" doc:"An estimate of the most memory that it would use."`
	Network *NetworkSize   `json:"network,omitempty" doc:"What was read from the model's table of edges, if it has one."`
}

// LocatedFault is a fault with its place in the text of the spec.
type LocatedFault struct {
	fault.Fault
	Line int `json:"line,omitempty" doc:"The line of the field or of its nearest parent, from 1. Absent if the spec has neither."`
}
