// Package kind is what a kind of job is made of: its registration, the fields
// that all specs share, and the planner that checks one. The kinds themselves
// are under pkg/kinds.
package kind

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Kind registers a kind of job.
type Kind struct {
	Name job.Kind
	// SpecHas lets a variant of a kind share its Name. It takes the specs that give any
	// of these fields, and the results that give any of ResultHas. Its structs
	// hold all the fields of the plain kind's, and so describe both.
	SpecHas, ResultHas []string
	// NoModel refuses the field model.
	NoModel bool

	// MainFile is a file that every job of the kind writes.
	MainFile string
	// PointsFile lists the points that another job may take, if there are any.
	PointsFile string
	// Sample, if set, serves gamut sample and its REST route.
	Sample Sampler
	// DividesBudget is set if a job shares out its budget at the start. With a
	// larger one it cannot take over a checkpoint, only build on a result.
	DividesBudget bool
	// FillsTime is set if a job searches for as long as budget.seconds allows,
	// and for less without it.
	FillsTime bool

	Implementation
}

// Implementation is a kind's code, with its types hidden. [Of] makes one.
type Implementation struct {
	NewSpec   func() Spec
	NewResult func() job.Result
	Plan      func(context.Context, *Planner) Runner
	Outline   func(job.Result) report.Outline
}

// Of returns the implementation of a kind whose spec is an S and whose result an R.
//
// plan fills in the defaults of the plan's own copy of the spec, records every
// fault that it can find, and sets the plan's size. It solves no problem. The
// work that it returns is run only if there was no fault.
//
// outline says what a result's summary and report hold, and reads no file.
func Of[S, R any, PS interface {
	*S
	Spec
}, PR interface {
	*R
	job.Result
}](plan func(context.Context, *Planner, PS) Runner, outline func(PR) report.Outline) Implementation {
	return Implementation{
		NewSpec:   func() Spec { return PS(new(S)) },
		NewResult: func() job.Result { return PR(new(R)) },
		Plan:      func(ctx context.Context, p *Planner) Runner { return plan(ctx, p, p.Spec.(PS)) },
		Outline:   func(r job.Result) report.Outline { return outline(r.(PR)) },
	}
}

// Runner does the work of a job. Its model is nil if the job has none.
type Runner func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*Output, error)

// Fields returns the names that a spec of the kind may give.
func (k *Kind) Fields() []string {
	fields := strict.Fields(reflect.TypeOf(k.NewSpec()).Elem())
	if k.NoModel {
		delete(fields, "model")
	}
	return slices.Sorted(maps.Keys(fields))
}
