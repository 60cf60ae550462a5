package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// CheckOutputs makes the checks that hold for the outputs of every form.
func CheckOutputs(m *sim.Model, parameters []string) (faults fault.List) {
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
		if faults.Nest(field, checkOutput(output, m.External)); output.Window != nil && (m.External || m.Agents != nil) {
			faults.Add(field+".window", "is only for models with states")
		}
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
	if output.Resolution < 0 {
		faults.Add("resolution", "must be positive")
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
	faults.Nest("choices", checkChoices(output))
	return faults.Err()
}

func checkChoices(output sim.Output) error {
	const most = 50
	switch choices := output.Choices; {
	case choices == nil:
	case len(choices) < 2 || len(choices) > most:
		return fault.New("", "must list from 2 to %d labels", most)
	case slices.ContainsFunc(choices, func(label string) bool { return label == "" || label != strings.TrimSpace(label) }):
		return fault.New("", "has a label that is blank, or begins or ends with a space")
	case len(lists.Distinct(choices)) < len(choices):
		return fault.New("", "lists a label twice")
	case output.Scale == "log" || output.Resolution != 0 || cmp.Or(output.Min, output.Max) != nil:
		return fault.New("", "make the output a label, which has no scale, resolution, min or max")
	}
	return nil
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
		if o := m.Outputs[c.Output]; o.Choices != nil && c.Name != o.Name {
			return append(faults, fault.Fault{Field: fault.Index("outputs", c.Output) + ".choices", Message: "belong to a single label, and this output is a series"})
		}
		if owner, taken := owners[c.Name]; taken && c.Name != m.Outputs[c.Output].Name {
			faults.Add(fault.Index("outputs", c.Output)+".name", "has the column %q, which is also the name of %s", c.Name, owner)
		}
	}
	return faults
}
