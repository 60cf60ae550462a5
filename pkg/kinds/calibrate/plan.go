package calibrate

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// The default budgets. With a likelihood, a job stops once it has enough draws.
const (
	defaultLikelihoodRuns = 300_000
	defaultSimulatedSets  = 10_000
	defaultExternalRuns   = 1000
	defaultSamples        = 4000
)

// The limits.
const (
	maxParameters   = 200
	maxObservations = 100_000
	maxSamples      = 1_000_000
	maxRuns         = 20_000_000
)

// planner plans a job of this kind.
type planner struct {
	*kind.Planner
	spec *Spec
}

func plan(_ context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{shared, spec}
	if spec.Samples = cmp.Or(spec.Samples, defaultSamples); spec.Samples < 2 || spec.Samples > maxSamples {
		p.Faults.Add("samples", "must be from 2 to %d", maxSamples)
	}
	if spec.LogLikelihood == "" && spec.Observed == nil {
		p.Faults.Add("observed", "is required, such as {file: cases.csv}, unless log_likelihood names an output")
	} else if spec.LogLikelihood != "" && (spec.Observed != nil || len(spec.Noise) > 0) {
		p.Faults.Add("log_likelihood", "takes the place of observed and noise; give one or the other")
	}
	if !p.NeedModel() || len(p.Faults) > 0 {
		return nil
	}
	if dim := p.Space.Dim(); dim == 0 || dim > maxParameters {
		p.Faults.Add("parameters", "has %d that are free, and calibration takes from 1 to %d", dim, maxParameters)
	}
	problem := infer.Problem{
		Space: p.Space, Samples: spec.Samples, Seed: *spec.Seed,
		Stochastic: p.Traits.Stochastic, External: p.Traits.External, Derivatives: p.Traits.Smooth || p.Traits.External,
	}
	if spec.LogLikelihood != "" {
		problem.LogLikelihood = p.logLikelihoodColumn()
	} else {
		problem.Series = p.series()
	}
	if len(p.Faults) > 0 {
		return nil
	}
	p.readBudget(&problem)

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		calibration := infer.New(problem)
		stop, err := d.Experiment(ctx, calibration, model)
		if err != nil {
			return nil, err
		}
		found, err := calibration.Finish()
		if err != nil {
			return nil, err
		}
		return p.output(context.WithoutCancel(ctx), problem, found, stop, d.Runs())
	}
}

func (p planner) logLikelihoodColumn() int {
	name := p.spec.LogLikelihood
	at := slices.IndexFunc(p.Traits.Outputs, func(c sim.Column) bool { return c.Name == name })
	if at < 0 || p.Model.Outputs[p.Traits.Outputs[at].Output].Choices != nil {
		p.Faults.Add("log_likelihood", "%q is no output that is a single number%s", name, fault.Suggest(name, outputNames(p.Model)))
	}
	return at
}

// series gathers the data of each observed quantity, and gives it its noise.
func (p planner) series() (all []infer.Series) {
	o, places := p.spec.observed, map[string]int{}
	for i, c := range p.Traits.Outputs {
		places[c.Name] = i
	}
	var names, given []string
	for _, c := range o.given {
		given = append(given, c.name)
	}
	for _, c := range o.columns {
		columns, times, err := o.locate(c, p.Model, p.Traits.Outputs, places)
		if !p.OK("observed", err) {
			continue
		}
		name := c.name
		if place, single := places[name]; single && c.path == "" {
			name = p.Model.Outputs[p.Traits.Outputs[place].Output].Name
		}
		at := slices.Index(names, name)
		if at < 0 {
			at, names, all = len(all), append(names, name), append(all, infer.Series{Name: name})
			if noise, has := p.spec.Noise[name]; has {
				p.OK(fault.Join("noise", name), noise.apply(&all[at], p.Space, given))
			}
		}
		p.OK("observed", o.addData(&all[at], c, columns, times, p.spec.Noise[name].words()))
	}
	for _, key := range slices.Sorted(maps.Keys(p.spec.Noise)) {
		if !slices.Contains(names, key) && len(p.Faults) == 0 {
			p.Faults.Add(fault.Join("noise", key), "%q is not observed%s", key, fault.Suggest(key, names))
		}
	}
	for _, s := range all {
		slices.SortStableFunc(s.Data, func(a, b infer.Datum) int { return cmp.Or(a.Repeat-b.Repeat, cmp.Compare(a.Time, b.Time)) })
	}
	return all
}

// addData adds a column's observations to their series, whose noise reads some names.
func (o *observations) addData(s *infer.Series, c column, columns []int, times []float64, read []string) error {
	repeats := map[float64]int{}
	for row, value := range c.values {
		d := infer.Datum{Value: value, Time: times[row], Column: columns[row], Repeat: row}
		if o.times != nil || columns[0] != columns[len(columns)-1] {
			d.Repeat = repeats[d.Time]
			repeats[d.Time]++
		}
		switch {
		case math.IsNaN(value):
			continue
		case math.IsInf(value, 0):
			return o.table.Fault(row, c.place, "is infinite")
		case s.Family != nil && s.Family.Counts && (value < 0 || value != math.Round(value)):
			return o.table.Fault(row, c.place, "is %v, and this noise gives only whole numbers from 0 up", value)
		case s.Family != nil && s.Family.Positive && value <= 0:
			return o.table.Fault(row, c.place, "is %v, and lognormal noise gives only numbers above 0", value)
		}
		for _, given := range o.given {
			if d.Given = append(d.Given, given.values[row]); math.IsNaN(given.values[row]) && slices.Contains(read, given.name) {
				return o.table.Fault(row, given.place, "is blank, and the noise of %s needs it", s.Name)
			}
		}
		s.Data = append(s.Data, d)
	}
	return nil
}

// readBudget fills in the budget, checks that it is enough, and sizes the job.
func (p planner) readBudget(problem *infer.Problem) {
	observations, perPoint := len(problem.Observed()), 1
	runs := defaultLikelihoodRuns
	if problem.Stochastic && observations > 0 {
		perPoint = problem.Repeats()
		runs = max(defaultSimulatedSets*min(perPoint, 10), defaultExternalRuns*perPoint)
	} else if problem.External {
		runs = defaultExternalRuns
	}
	p.spec.Budget.Runs = cmp.Or(p.spec.Budget.Runs, runs)
	problem.Runs = p.spec.Budget.Runs
	if least := 2 * perPoint * problem.LeastPoints(); problem.Runs < least || problem.Runs > maxRuns {
		p.Faults.Add("budget.runs", "is %d, and this calibration takes from %d to %d", problem.Runs, least, maxRuns)
	}
	if observations > maxObservations {
		p.Faults.Add("observed", "has %d numbers, and the limit is %d", observations, maxObservations)
	}
	p.Runs, p.Samples = problem.Runs, problem.Samples
	p.Rows = problem.Samples
	problem.Outputs = len(p.Traits.Outputs)
	p.Bytes = problem.Bytes() + int64(problem.Samples*p.Space.Len()+8*observations)*kind.BytesPerCell
}
