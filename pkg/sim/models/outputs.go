package models

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// checkOutputs makes the checks that hold for the outputs of every form.
func checkOutputs(m *sim.Model, parameters []string) (faults fault.List) {
	if len(m.Outputs) == 0 {
		faults.Add("outputs", "is required: a model needs at least one output")
	}
	earlier := map[string]int{}
	for i, output := range m.Outputs {
		field, name := fault.Index("outputs", i), output.Name
		twin, repeated := earlier[name]
		switch err, parameter := space.CheckName(name), slices.Index(parameters, name); {
		case err != nil:
			faults.Nest(field+".name", err)
		case parameter >= 0:
			faults.Add(field+".name", "%q is also the name of parameters[%d]", name, parameter)
		case repeated:
			faults.Add(field+".name", "%q is also the name of outputs[%d]", name, twin)
		default:
			earlier[name] = i
		}
		faults.Nest(field, checkOutput(output, m.External))
	}
	return faults
}

func checkOutput(output sim.Output, external bool) error {
	var faults fault.List
	if external && output.Value != "" {
		faults.Add("value", "does not belong in an external model, whose program gives the values")
	}
	if !external && output.Length != 0 {
		faults.Add("length", "is only for external models; write series(x, %d) as the value", output.Length)
	}
	fault.OneOf(&faults, "scale", cmp.Or(output.Scale, "linear"), "linear", "log")
	positive := func(field string, end *float64) {
		if output.Scale == "log" && end != nil && *end <= 0 {
			faults.Add(field, "is %v, but must be above 0 on a log scale", *end)
		}
	}
	positive("min", output.Min)
	positive("max", output.Max)
	if output.Min != nil && output.Max != nil && *output.Min >= *output.Max {
		faults.Add("max", "is %v, but must be above min, %v", *output.Max, *output.Min)
	}
	return faults.Err()
}

// checkColumns finds the points of a series that are named like something else.
func checkColumns(m *sim.Model, columns []sim.Column, parameters []string) (faults fault.List) {
	owners := map[string]string{}
	for i, name := range parameters {
		owners[name] = fault.Index("parameters", i)
	}
	for i, output := range m.Outputs {
		owners[output.Name] = fault.Index("outputs", i)
	}
	for _, c := range columns {
		if owner, taken := owners[c.Name]; taken && c.Name != m.Outputs[c.Output].Name {
			faults.Add(fault.Index("outputs", c.Output)+".name", "has the column %q, which is also the name of %s", c.Name, owner)
		}
	}
	return faults
}
