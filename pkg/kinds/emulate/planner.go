package emulate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Planner plans the fit of an emulator, for any kind of job that has one.
type Planner struct {
	*kind.Planner
	*Process
	*Fitting
}

// Options checks the kernel, as far as a scaling that may be nil allows.
func (p Planner) Options(scaling *gp.Scaling) emulator.Options {
	p.Warp = cmp.Or(p.Warp, new(true))
	options := emulator.Options{Kernel: *cmp.Or(p.Kernel, new(gp.KernelSpec)), Warp: *p.Warp, Transforms: map[string]emulator.Transform{}}
	maps.Copy(options.Transforms, p.Transforms)
	kernel := options.Kernel
	if kernel.Type == "" && kernel.Theta != nil {
		p.Faults.Add("kernel.type", "is required with theta, whose meaning depends on it")
	}
	if kernel.Type = cmp.Or(kernel.Type, gp.Gaussian); scaling == nil {
		p.OK("kernel", kernel.Check(len(kernel.Theta)))
	} else {
		_, err := gp.NewKernel(kernel, scaling.Widths())
		p.OK("kernel", err)
	}
	return options
}

// CheckSize refuses an emulator past the limits, once so many more
// observations of each output have joined the data, and sets the plan's Bytes.
func (p Planner) CheckSize(field string, scaling *gp.Scaling, options emulator.Options, data emulator.Data, more int) {
	if len(scaling.Axes) > emulator.MaxInputs {
		p.Faults.Add(field, "an emulator takes at most %d inputs, and there are %d", emulator.MaxInputs, len(scaling.Axes))
	}
	for _, a := range scaling.Axes {
		if len(a.Labels) > emulator.MaxLabels {
			p.Faults.Add(field, "an emulator takes at most %d labels in a choice, and %s has %d", emulator.MaxLabels, a.Name, len(a.Labels))
		}
	}
	for _, o := range everyValue(data) {
		if n := o.Observations() + more; options.Exact && n > emulator.MaxObservations {
			p.Faults.Add(field, "an exact fit takes at most %d values and derivatives, and %s has %d; use fewer runs, or fewer derivatives", emulator.MaxObservations, o.Name, n)
			break
		}
	}
	if columns := scaling.Dim() + len(everyValue(data)); data.Points.Rows*columns > emulator.MaxCells {
		p.Faults.Add(field, "an emulator takes at most %d numbers, and there are %d rows of %d, with one for each label of a choice", emulator.MaxCells, data.Points.Rows, columns)
	}
	p.Bytes += options.Bytes(data, more, scaling.Dim(), parallel.Workers())
}

// everyValue lists the outputs of some data, and then each value of each series.
func everyValue(data emulator.Data) []emulator.Output {
	outputs := slices.Clone(data.Outputs)
	for _, s := range data.Series {
		outputs = append(outputs, s.Values...)
	}
	return outputs
}

// CheckEnoughRuns refuses an output from which nothing could be estimated.
func (p Planner) CheckEnoughRuns(data emulator.Data, kernel gp.KernelSpec) {
	for _, o := range data.Outputs {
		if !runs.AnyKnown(o.Values) {
			p.Faults.Add("data", "the output %s has no value", o.Name)
		} else if kernel.Variance == nil && !o.Varied(data.Points) {
			p.Faults.Add("data", "the output %s has values at one point only; it needs two, or a kernel with a variance", o.Name)
		}
	}
}

// CheckTransforms refuses a transform that is unknown, or suits no output of the data.
func (p Planner) CheckTransforms(data emulator.Data) {
	for _, name := range slices.Sorted(maps.Keys(p.Transforms)) {
		field, transform := "transforms."+name, p.Transforms[name]
		if !slices.Contains(p.Outputs, name) {
			p.Faults.Add(field, "%q is not one of the outputs%s", name, fault.Suggest(name, p.Outputs))
		} else if fault.OneOf(&p.Faults, field, string(transform), string(emulator.Identity), string(emulator.Log)) &&
			slices.ContainsFunc(valuesOf(data, name), func(o emulator.Output) bool { return !transform.Allows(o) }) {
			p.Faults.Add(field, "log needs values above 0, and the data has others")
		}
	}
}

// CheckOutputNames reports whether the outputs can be emulated over s.
func (p Planner) CheckOutputNames(s *space.Space) bool {
	outputs, before := p.Outputs, len(p.Faults)
	if len(outputs) > emulator.MaxOutputs {
		p.Faults.Add("outputs", "an emulator takes at most %d, and there are %d; list those that matter", emulator.MaxOutputs, len(outputs))
		return false
	}
	for i, name := range outputs {
		if slices.Contains(s.Names(), name) {
			p.Faults.Add(fault.Index("outputs", i), "%q is also an input", name)
		} else if slices.Index(outputs, name) < i {
			p.Faults.Add(fault.Index("outputs", i), "%q is listed twice", name)
		}
	}
	return len(p.Faults) == before
}
