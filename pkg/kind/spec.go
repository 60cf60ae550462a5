package kind

import (
	"reflect"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Spec is a pointer to a kind's own struct of fields, which embeds [Common].
type Spec interface {
	// Shared returns the fields that all kinds have.
	Shared() *Common
}

// Common opens every spec.
type Common struct {
	Kind          job.Kind          `json:"kind" doc:"The question to answer."`
	Name          string            `json:"name,omitempty" doc:"Your own words for the job, on one line of up to 200 characters. It changes no result."`
	Seed          *int64            `json:"seed,omitempty" doc:"All the job's randomness derives from it. The default is 1."`
	Parameters    []space.Parameter `json:"parameters,omitempty" mapping:"parameter_file" doc:"The inputs and their ranges."`
	ParameterFile *table.Source     `json:"parameter_file,omitempty" doc:"A SALib parameter file. It may also be given as parameters: {file: ...}."`
	Constraints   []string          `json:"constraints,omitempty" doc:"Conditions that every point must meet, such as a + b <= 1."`
	Model         *sim.Model        `json:"model,omitempty" doc:"The simulator."`
	Budget        job.Budget        `json:"budget,omitzero" doc:"Caps on the job's effort."`
}

// Shared returns c, so that a struct that embeds a Common is a [Spec].
func (c *Common) Shared() *Common { return c }

// Tables returns every table that a spec names, to be read or replaced.
func Tables(s Spec) []*table.Source {
	var found []*table.Source
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice:
			for _, item := range v.Seq2() {
				visit(item)
			}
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
