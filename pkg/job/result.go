package job

import (
	"encoding/json"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/driver"
)

// The files that every finished job has.
const (
	ResultFile = "result.json"
	SpecFile   = "spec.json"
)

// RunsFile lists the runs of a job that ran a model.
const RunsFile = "runs.csv"

// ResultVersion is the format of result.json.
const ResultVersion = 1

// Result is the content of result.json: a pointer to the result struct of the
// job's kind.
type Result interface {
	// Head returns the part that all kinds share.
	Head() *Outcome
}

// Outcome opens every result.
type Outcome struct {
	Version int         `json:"version" doc:"The format of this file."`
	Kind    Kind        `json:"kind" enum:"explore,design,emulate,simulate"`
	Stopped driver.Stop `json:"stopped" enum:"completed,converged,runs,seconds,cancelled" doc:"Why the job ended."`
	Notes   []string    `json:"notes,omitempty" doc:"What a reader should know about this result, in plain words."`
}

// Head returns o, so that a struct that embeds an Outcome is a [Result].
func (o *Outcome) Head() *Outcome { return o }

// NewResult returns an empty result of the given kind, or nil if there is no
// such kind.
func NewResult(kind Kind) Result {
	switch kind {
	case Design:
		return new(DesignResult)
	case Emulate:
		return new(EmulateResult)
	case Explore:
		return new(ExploreResult)
	case Simulate:
		return new(SimulateResult)
	}
	return nil
}

// Files reads the files of a finished job by name. One that the job does not
// have gives [io/fs.ErrNotExist].
type Files func(name string) ([]byte, error)

// Result reads the job's result.json.
func (f Files) Result() (Result, error) {
	var head Outcome
	if err := f.decode(ResultFile, &head); err != nil {
		return nil, err
	}
	result := NewResult(head.Kind)
	if result == nil || head.Version != ResultVersion {
		return nil, fmt.Errorf("%s has kind %q and format %d, which this release does not read", ResultFile, head.Kind, head.Version)
	}
	return result, f.decode(ResultFile, result)
}

// Spec reads the spec that the job ran, with its defaults filled in.
func (f Files) Spec() (*Spec, error) {
	spec := new(Spec)
	return spec, f.decode(SpecFile, spec)
}

func (f Files) decode(name string, into any) error {
	data, err := f(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}
