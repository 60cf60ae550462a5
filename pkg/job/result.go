// Package job holds the envelope on the wire: a job's status, the part that all
// results share, and the messages of the REST API. What a spec or a result of
// one kind holds is in that kind's package, under pkg/kinds.
package job

import (
	"encoding/json"
	"fmt"
)

// Kind names the question that a job answers, such as explore.
type Kind string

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
	Version  int          `json:"version" doc:"The format of this file."`
	Kind     Kind         `json:"kind"`
	Stopped  Stop         `json:"stopped" enum:"completed,converged,runs,seconds,cancelled" doc:"Why the job ended."`
	Emulator *EmulatorUse `json:"emulator,omitempty" doc:"Set if the model was an emulator."`
	Network  *NetworkSize `json:"network,omitempty" doc:"What was read from the model's table of edges, if it has one."`
	Notes    []string     `json:"notes,omitempty" doc:"What a reader should know about this result, in plain words."`
}

// EmulatorUse says that a result rests on an emulator, and how good that is.
type EmulatorUse struct {
	Job     string           `json:"job" doc:"The job that fitted it."`
	Outputs []EmulatedOutput `json:"outputs"`
}

// EmulatedOutput is how well an emulator predicts one output.
type EmulatedOutput struct {
	Name  string   `json:"name"`
	Error *float64 `json:"error,omitempty" doc:"Its error over its standard deviation, in the region that it was fitted for. Absent if that is not known."`
	Noise float64  `json:"noise,omitempty" doc:"The standard deviation of the noise that the emulator leaves out."`
}

// NetworkSize is the size of a network that was read from a table.
type NetworkSize struct {
	Agents       int    `json:"agents" doc:"The number of distinct ids."`
	Edges        int    `json:"edges" doc:"The number of distinct pairs of neighbours."`
	Directed     bool   `json:"directed,omitempty"`
	Weight       string `json:"weight,omitempty" doc:"The column that the weights were read from."`
	UnusedWeight string `json:"unused_weight,omitempty" doc:"A column that could hold weights, though the spec names none."`
}

// Head returns o, so that a struct that embeds an Outcome is a [Result].
func (o *Outcome) Head() *Outcome { return o }

// Note adds to the Notes.
func (o *Outcome) Note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// Files reads the files of a finished job by name. One that the job does not
// have gives [io/fs.ErrNotExist].
type Files func(name string) ([]byte, error)

// Decode reads one of the job's JSON files.
func (f Files) Decode(name string, into any) error {
	data, err := f(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

// Estimate is a number with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}
