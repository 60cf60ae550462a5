package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

func (p *planner) emulate(ctx context.Context) runner {
	spec := p.Spec
	if len(spec.Constraints) > 0 {
		p.faults.Add("constraints", "do not apply to an emulator, which learns from the runs wherever they are")
	}
	runs := p.readOwnRuns(ctx)
	if runs == nil {
		p.emulatorOptions(nil)
		return nil
	}
	inputs, err := emulator.NewInputs(p.Space, spec.Scaling)
	if !p.ok("scaling", err) {
		return nil
	}
	spec.Scaling = inputs.Scaling.Method
	options := p.emulatorOptions(inputs.Scaling)
	if spec.Derivatives.Any() && p.ok("kernel", options.Kernel.CheckDifferentiable()) && !runs.hasDerivatives() {
		p.faults.Add("derivatives", "the data has none; their columns are named like %s", table.DerivativeColumn(spec.Outputs[0], spec.Inputs[0]))
	} else if runs.hasDerivatives() && !options.Kernel.Differentiable() {
		runs.note("The derivatives were not used, as the %s kernel has none.", options.Kernel.Type)
	}
	p.checkEmulatorSize("data", inputs.Scaling, runs.Data, 0)
	p.checkEnoughRuns(runs.Data, options.Kernel)

	return func(ctx context.Context, d *driver.Driver, _ sim.Simulator) (*Output, error) {
		search := emulator.NewSearch(inputs, runs.Data, options)
		stop, err := d.Search(ctx, search)
		if err != nil {
			return nil, err
		}
		e, summaries, err := search.Result()
		if err != nil {
			return nil, err
		}
		if len(summaries) < len(runs.Outputs) {
			runs.note("The job stopped when %d of its %d outputs had been fitted.", len(summaries), len(runs.Outputs))
		}
		result := &job.EmulateResult{
			Outcome: job.Outcome{Stopped: stop, Notes: runs.notes},
			Runs:    runs.Points.Rows, Inputs: axisNames(inputs.Scaling), Scaling: inputs.Scaling, Outputs: summaries,
		}
		out := &Output{Result: result, Files: map[string][]byte{}}
		return out, out.addEmulator(ctx, e, summaries, inputs.Box(), runs.lines)
	}
}

func axisNames(s *gp.Scaling) (names []string) {
	for _, a := range s.Axes {
		names = append(names, a.Name)
	}
	return names
}

// emulatorOptions checks the kernel, as far as a scaling that may be nil allows.
func (p *planner) emulatorOptions(scaling *gp.Scaling) emulator.Options {
	spec := p.Spec
	spec.Warp = cmp.Or(spec.Warp, new(true))
	options := emulator.Options{Kernel: *cmp.Or(spec.Kernel, new(gp.KernelSpec)), Warp: *spec.Warp}
	kernel := options.Kernel
	if kernel.Type == "" && kernel.Theta != nil {
		p.faults.Add("kernel.type", "is required with theta, whose meaning depends on it")
	}
	if kernel.Type = cmp.Or(kernel.Type, gp.Gaussian); scaling == nil {
		p.ok("kernel", kernel.Check(len(kernel.Theta)))
	} else {
		_, err := gp.NewKernel(kernel, scaling.Widths())
		p.ok("kernel", err)
	}
	return options
}

// checkEmulatorSize refuses an emulator past the limits, once so many more
// observations of each output have joined the data, and sets the plan's Bytes.
func (p *planner) checkEmulatorSize(field string, scaling *gp.Scaling, data emulator.Data, more int) {
	if len(scaling.Axes) > emulator.MaxInputs {
		p.faults.Add(field, "an emulator takes at most %d inputs, and there are %d", emulator.MaxInputs, len(scaling.Axes))
	}
	for _, a := range scaling.Axes {
		if len(a.Labels) > emulator.MaxLabels {
			p.faults.Add(field, "an emulator takes at most %d labels in a choice, and %s has %d", emulator.MaxLabels, a.Name, len(a.Labels))
		}
	}
	largest := 0
	for _, o := range data.Outputs {
		if largest = max(largest, o.Observations()+more); largest > emulator.MaxObservations {
			p.faults.Add(field, "an output takes at most %d values and derivatives, and %s has %d; use fewer runs, or fewer derivatives",
				emulator.MaxObservations, o.Name, largest)
			break
		}
	}
	p.Bytes += emulator.Bytes(largest, len(data.Outputs), scaling.Dim(), parallel.Workers())
}

// checkEnoughRuns refuses an output from which nothing could be estimated.
func (p *planner) checkEnoughRuns(data emulator.Data, kernel gp.KernelSpec) {
	for _, o := range data.Outputs {
		if !slices.ContainsFunc(o.Values, func(y float64) bool { return !math.IsNaN(y) }) {
			p.faults.Add("data", "the output %s has no value", o.Name)
		} else if kernel.Variance == nil && !o.Varied(data.Points) {
			p.faults.Add("data", "the output %s has values at one point only; it needs two, or a kernel with a variance", o.Name)
		}
	}
}

// addEmulator adds an emulator's files and notes. lines numbers the rows of its
// data, and its inputs vary as they do in the background.
func (o *Output) addEmulator(ctx context.Context, e *emulator.Emulator, summaries []emulator.Summary, background rows.Matrix, lines []int) (err error) {
	if len(summaries) == 0 {
		return errors.New("the job stopped before its first fit ended")
	}
	for _, s := range summaries {
		o.Result.Head().Notes = append(o.Result.Head().Notes, s.Notes...)
	}
	if sheet := validationSheet(summaries, lines); sheet.Len() > 0 {
		o.Files[job.ValidationFile] = sheet.CSV()
	}
	if effects, err := e.Explain(ctx, background, summaries); err == nil {
		o.Files[job.EffectsFile] = effectsSheet(e, effects).CSV()
	} else if !errors.Is(context.Cause(ctx), driver.ErrCancelled) {
		return err
	} else {
		for _, s := range summaries { // a result has importances only with its effects
			for i := range s.Inputs {
				s.Inputs[i].Importance, s.Inputs[i].MainEffect = nil, nil
			}
		}
	}
	if o.Files[job.EmulatorFile], err = json.Marshal(e); err != nil {
		return fmt.Errorf("writing %s: %w", job.EmulatorFile, err)
	}
	return nil
}

func validationSheet(summaries []emulator.Summary, lines []int) table.Sheet {
	var (
		names   []string
		numbers rows.Matrix
	)
	for _, s := range summaries {
		for i, row := range s.Rows {
			left := s.LeftOut
			names = append(names, s.Name)
			numbers.Append([]float64{float64(lines[row]), s.Observed[i], left.Mean[i], left.SD[i], left.Lower[i], left.Upper[i]})
		}
	}
	return withNumbers(table.Sheet{{Name: "output", Text: names}}, numbers, "row", "observed", "predicted", "sd", "lower", "upper")
}

func effectsSheet(e *emulator.Emulator, effects []emulator.Effect) table.Sheet {
	var (
		outputs, inputs, labels []string
		values                  []float64
		numbers                 rows.Matrix
	)
	for _, effect := range effects {
		for i, value := range effect.Values {
			label := ""
			if e.Space().Labels(effect.Parameter) != nil {
				label = e.Space().Format(effect.Parameter, value)
			}
			outputs, inputs = append(outputs, effect.Output), append(inputs, e.Parameters[effect.Parameter].Name)
			values, labels = append(values, value), append(labels, label)
			numbers.Append([]float64{effect.Mean[i], effect.Lower[i], effect.Upper[i]})
		}
	}
	sheet := table.Sheet{{Name: "output", Text: outputs}, {Name: "input", Text: inputs}, {Name: "value", Numbers: values}, {Name: "label", Text: labels}}
	return withNumbers(sheet, numbers, "mean", "lower", "upper")
}

// withNumbers adds the columns of a matrix to a sheet.
func withNumbers(sheet table.Sheet, numbers rows.Matrix, names ...string) table.Sheet {
	for j, name := range names {
		sheet = append(sheet, table.Column{Name: name, Numbers: numbers.Column(j)})
	}
	return sheet
}
