package api

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// Limits bound what one request may ask for. A refusal names the limit by its
// flag. Start from [DefaultLimits].
type Limits struct {
	// Body bounds a spec, and any other body but a table.
	Body Size
	// Table bounds an uploaded table, as it is sent and once it is unzipped.
	Table Size
	// Nesting bounds the brackets within one another in an expression. The
	// language itself stops at [autodiff.MaxDepth].
	Nesting int
	// Runs bounds the runs of one job.
	Runs int
	// Samples bounds the draws of one request, and the samples of an exploration.
	Samples int
	// JobMemory bounds the memory that one job plans to use.
	JobMemory Size
	// Queued bounds the queued jobs of each owner.
	Queued int
}

// DefaultLimits are well above ordinary use.
func DefaultLimits() Limits {
	return Limits{
		Body: 8 << 20, Table: 256 << 20, Nesting: autodiff.MaxDepth,
		Runs: 1_000_000_000, Samples: 1_000_000, JobMemory: 8 << 30, Queued: 10_000,
	}
}

// admit refuses a job that is too large.
func (l Limits) admit(plan *engine.Plan) error {
	var faults fault.List
	if plan.Runs > l.Runs {
		faults.Add("", "the job would make %d runs, over the limit max-runs of %d", plan.Runs, l.Runs)
	}
	if plan.Samples > l.Samples {
		faults.Add("samples", "is over the limit max-samples of %d", l.Samples)
	}
	if nesting := plan.Formulas().Nesting; nesting > l.Nesting {
		faults.Add("", "an expression is nested %d deep, over the limit max-nesting of %d", nesting, l.Nesting)
	}
	if Size(plan.Bytes) > l.JobMemory {
		faults.Add("", "the job would need about %v of memory, over the limit max-job-memory of %v", Size(plan.Bytes), l.JobMemory)
	}
	return faults.Err()
}

// Size is a number of bytes that can be a flag, written like 512MiB or 2GB.
type Size int64

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// Set reads a flag's value.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64/2 {
		return errors.New("must be a size such as 512MiB or 2GB")
	}
	*s = Size(n)
	return nil
}

// Type names the kind of value in a flag's help.
func (Size) Type() string { return "size" }
