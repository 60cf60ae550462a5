// Package job holds the types on the wire: the spec that a user submits, the
// status they poll and the result they get.
package job

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind is the question that a job answers.
type Kind string

// The kinds of job.
const (
	Explore  Kind = "explore"
	Design   Kind = "design"
	Emulate  Kind = "emulate"
	Simulate Kind = "simulate"
)

// Kinds lists every kind.
var Kinds = []Kind{Explore, Design, Emulate, Simulate}

// Spec describes a job. A field tagged `kinds`, or embedded under that tag, is
// refused in a job of any other kind.
type Spec struct {
	Kind          Kind              `json:"kind" enum:"explore,design,emulate,simulate" doc:"The question to answer."`
	Seed          *int64            `json:"seed,omitempty" doc:"All the job's randomness derives from it. The default is 1."`
	Parameters    []space.Parameter `json:"parameters,omitempty" mapping:"parameter_file" doc:"The inputs and their ranges."`
	ParameterFile *table.Source     `json:"parameter_file,omitempty" doc:"A SALib parameter file. It may also be given as parameters: {file: ...}."`
	Constraints   []string          `json:"constraints,omitempty" doc:"Conditions that every point must meet, such as a + b <= 1."`
	Model         *sim.Model        `json:"model,omitempty" kinds:"explore,design,simulate" doc:"The simulator."`
	Method        string            `json:"method,omitempty" kinds:"explore,design" doc:"For explore: auto, reweight or pathwise. For design: auto, greedy, exchange or exact."`
	Derivatives   Derivatives       `json:"derivatives,omitzero" kinds:"design,emulate,simulate" doc:"true for the derivatives by every continuous input, or a list of inputs."`
	Data          *table.Source     `json:"data,omitempty" kinds:"explore,design,emulate" doc:"A table of runs made earlier."`
	Replicates    int               `json:"replicates,omitempty" kinds:"explore,simulate" doc:"How many runs to make at each point. The default is 1."`
	Budget        driver.Budget     `json:"budget,omitzero" doc:"Caps on the job's effort."`

	ExploreFields    `kinds:"explore"`
	DesignFields     `kinds:"design"`
	EmulateFields    `kinds:"emulate"`
	SequentialFields `kinds:"design"`
	SimulateFields   `kinds:"simulate"`
}

// Parse reads a spec in YAML or JSON. With a [fault.List] it also returns all
// that it could read, so that the rest can be checked in the same pass.
func Parse(data []byte) (*Spec, error) {
	spec := new(Spec)
	return spec, strict.Decode(data, spec)
}

// Validate checks what does not depend on the kind's own rules: the kind, the
// budget, and that every field given belongs to the kind.
func (s *Spec) Validate() error {
	var faults fault.List
	if !fault.OneOf(&faults, "kind", s.Kind, Kinds...) {
		return faults
	}
	if s.Budget.Runs < 0 {
		faults.Add("budget.runs", "must be positive")
	}
	if s.Budget.Seconds < 0 {
		faults.Add("budget.seconds", "must be positive")
	}
	value := reflect.ValueOf(s).Elem()
	fields := strict.Fields(value.Type())
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := fields[name]
		kinds := field.Tag.Get("kinds")
		if kinds == "" {
			kinds = value.Type().Field(field.Index[0]).Tag.Get("kinds")
		}
		if kinds != "" && !strings.Contains(kinds, string(s.Kind)) && !value.FieldByIndex(field.Index).IsZero() {
			faults.Add(name, "belongs to %s jobs, not to %s", strings.ReplaceAll(kinds, ",", " and "), s.Kind)
		}
	}
	return faults.Err()
}

// Tables returns every table that the spec names, to be read or replaced.
func (s *Spec) Tables() []*table.Source {
	var found []*table.Source
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Struct:
			if source, ok := reflect.TypeAssert[*table.Source](v.Addr()); ok && *source != (table.Source{}) {
				found = append(found, source)
			}
			for field, value := range v.Fields() {
				if field.IsExported() {
					visit(value)
				}
			}
		}
	}
	visit(reflect.ValueOf(s))
	return found
}

// Derivatives names the inputs to differentiate by. In a spec it is true,
// false or a list of names.
type Derivatives struct {
	// Given tells an explicit false from a field left out.
	Given  bool
	All    bool
	Inputs []string
}

// Any reports whether any derivative is wanted.
func (d Derivatives) Any() bool { return d.All || len(d.Inputs) > 0 }

// Of returns the positions in s of the parameters to differentiate by.
func (d Derivatives) Of(s *space.Space) ([]int, error) {
	if d.All {
		return slices.DeleteFunc(slices.Clone(s.Free()), s.Discrete), nil
	}
	var (
		positions []int
		faults    fault.List
	)
	for i, name := range d.Inputs {
		at := slices.Index(s.Names(), name)
		switch field := fault.Index("", i); {
		case at < 0:
			faults.Add(field, "%q is not a parameter%s", name, fault.Suggest(name, s.Names()))
		case s.Discrete(at):
			faults.Add(field, "%q takes separate values, so it has no derivative", name)
		case slices.Contains(positions, at):
			faults.Add(field, "%q is listed twice", name)
		default:
			positions = append(positions, at)
		}
	}
	return positions, faults.Err()
}

// MarshalJSON writes the list of inputs, or else a boolean.
func (d Derivatives) MarshalJSON() ([]byte, error) {
	if len(d.Inputs) > 0 {
		return json.Marshal(d.Inputs)
	}
	return json.Marshal(d.All)
}

// UnmarshalJSON reads a boolean or a list of inputs.
func (d *Derivatives) UnmarshalJSON(data []byte) error {
	*d = Derivatives{Given: true}
	if json.Unmarshal(data, &d.All) == nil || json.Unmarshal(data, &d.Inputs) == nil {
		return nil
	}
	return errors.New("must be true, false or a list of inputs")
}
