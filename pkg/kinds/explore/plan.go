package explore

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The default budgets, in rows. An external model's runs are taken to be expensive.
const (
	defaultExploreRows  = 10_000
	defaultExternalRows = 1000
)

// planner plans a job of this kind.
type planner struct {
	*kind.Planner
	spec *Spec
}

func plan(ctx context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{shared, spec}
	previous := p.previousExploration(ctx)
	p.readExploreSettings()
	if spec.From != nil && previous == nil || !p.NeedModel() {
		return nil
	}
	if p.Space.Dim() == 0 {
		p.Faults.Add("parameters", "there is nothing to explore: give at least one a range, a prior or choices")
		return nil
	}
	problem := explore.Problem{
		Space: p.Space, Outputs: p.modelOutputs(), Traits: p.Traits, Method: spec.Method, Seed: *spec.Seed,
		Replicates: spec.Replicates, Aggregates: spec.Aggregate, Clusters: spec.Clusters,
		Flow: spec.Flow, Optimiser: spec.Optimiser, Pathwise: spec.Pathwise,
	}
	p.OK("", problem.Normalise())
	spec.Method, spec.Flow, spec.Optimiser = problem.Method, problem.Flow, problem.Optimiser
	if problem.Method == explore.Pathwise || spec.Pathwise != (explore.PathwiseSpec{}) {
		spec.Pathwise = problem.Pathwise
		p.checkPathwise(problem.Method)
	}
	outputs := describeOutputs(spec.Aggregate.Of(problem.Outputs))
	p.checkColumnNames(outputs)
	problem.Catalogue = p.readCatalogue(outputs)
	left := p.readEarlier(ctx, &problem.Earlier, previous, outputs)
	if !p.readExploreBudget(&problem) {
		return nil
	}
	p.Runs, p.Samples = problem.MostRuns(), spec.Samples
	if problem.Catalogue.Replay != nil {
		p.Runs += behaviour.MostReplays(spec.Samples)
	}
	if spec.From == nil && spec.Budget.Runs < p.Runs {
		p.LearningRuns = spec.Budget.Runs
	}
	rows := int64(p.Runs/spec.Replicates + problem.Earlier.Rows.Len())
	p.Rows = int(rows)
	p.Bytes = (rows*int64(3*p.Space.Len()+len(outputs.columns())+4) + int64(p.Runs/4*len(p.Traits.Outputs))) * kind.BytesPerCell

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		d.Budget.Runs -= problem.Earlier.Spent
		exploration, err := explore.New(problem)
		if err != nil {
			return nil, err
		}
		stop, err := d.Experiment(ctx, exploration, model)
		if err != nil {
			return nil, err
		}
		report, err := exploration.Report(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
		if stop != driver.Cancelled {
			stop = cmp.Or(report.Stop, driver.OutOfRuns)
		}
		return p.explored(report, &Result{
			Stopped: stop, Notes: append(left, report.Notes...),
			Runs: problem.Earlier.Spent + d.Runs() - report.ReportRuns, ReportRuns: report.ReportRuns, ReplayedRuns: report.Replayed,
			Findings: report.Findings, Outputs: outputs,
		})
	}
}

// readExploreSettings checks the fields that do not depend on the model.
func (p planner) readExploreSettings() {
	spec := p.spec
	if spec.Method != "" {
		fault.OneOf(&p.Faults, "method", spec.Method, explore.Auto, explore.Reweight, explore.Pathwise)
	}
	spec.Replicates = p.Replicates(spec.Replicates)
	if spec.Replicates > 1 {
		p.RefuseLabels("a statistic of replicates")
	}
	p.OK("aggregate", spec.Aggregate.Validate())
	if spec.Replicates > 1 && len(spec.Aggregate) == 0 {
		spec.Aggregate = explore.Aggregates{"mean"}
	} else if spec.Replicates == 1 && len(spec.Aggregate) > 0 {
		p.Faults.Add("aggregate", "needs replicates of 2 or more")
	}
	if spec.Clusters < 0 || spec.Clusters > behaviour.MaxClusters {
		p.Faults.Add("clusters", "must be from 1 to %d", behaviour.MaxClusters)
	}
	if spec.Samples != 0 && spec.Samples < explore.LeastSamples {
		p.Faults.Add("samples", "must be at least %d", explore.LeastSamples)
	}
}

func (p planner) checkPathwise(method explore.Method) {
	switch {
	case method == explore.Reweight || method == explore.Auto && !p.Traits.Smooth:
		p.Faults.Add("pathwise", "would not be used; set method: pathwise")
	case p.spec.Replicates > 1:
		p.Faults.Add("method", "pathwise follows single runs, so it takes no replicates; use reweight")
	case !slices.ContainsFunc(p.Space.Free(), func(i int) bool { return !p.Space.Discrete(i) }):
		p.Faults.Add("method", "pathwise needs a continuous parameter; use reweight")
	case !p.Traits.Smooth && !p.Traits.Offers(sim.StraightThrough) && !p.Traits.External:
		p.Faults.Add("method", "pathwise needs a model whose runs change smoothly with its parameters, and this one jumps; use reweight")
	}
}

// readExploreBudget fills in the budget and the samples, and reports whether
// they leave enough to learn with.
func (p planner) readExploreBudget(problem *explore.Problem) bool {
	spec := p.spec
	rows := defaultExploreRows
	if p.Traits.External {
		rows = defaultExternalRows
	}
	if spec.Budget.Runs > kind.MaxRuns/4 || spec.Samples > kind.MaxRuns/4/spec.Replicates || spec.Replicates > 1<<16 {
		p.Faults.Add("budget.runs", "with the samples and replicates, this is more than the %d runs that an exploration can make", kind.MaxRuns/4)
		return false
	}
	spec.Budget.Runs = cmp.Or(spec.Budget.Runs, problem.Earlier.Spent+max(rows, rows/5*spec.Replicates))
	problem.Runs = spec.Budget.Runs
	if spec.Samples == 0 {
		spec.Samples, p.Derived = problem.DefaultSamples(), []string{"samples"}
	}
	problem.Samples = spec.Samples
	if least := problem.LeastRuns(); problem.Runs < least && problem.Runs > 0 {
		var why string
		if problem.Earlier.Spent > 0 {
			why = fmt.Sprintf(", as it includes the %d already made", problem.Earlier.Spent)
		} else if p.Traits.External {
			why = ", as an external model's samples come out of it"
		}
		p.Faults.Add("budget.runs", "must be at least %d%s", least, why)
	}
	return len(p.Faults) == 0
}

func (p planner) modelOutputs() []entropy.Output {
	outputs := make([]entropy.Output, len(p.spec.Model.Outputs))
	for i, o := range p.spec.Model.Outputs {
		outputs[i] = entropy.Output{Name: o.Name, Log: o.Scale == "log", Min: o.Min, Max: o.Max, Resolution: o.Resolution, Labels: o.Choices}
	}
	for _, column := range p.Traits.Outputs {
		outputs[column.Output].Width++
	}
	return outputs
}

// exploredOutputs are the outputs of an exploration's rows.
type exploredOutputs []runs.OutputColumns

func describeOutputs(outputs []entropy.Output) exploredOutputs {
	described := make(exploredOutputs, len(outputs))
	for i, o := range outputs {
		described[i] = runs.OutputColumns{Name: o.Name, Columns: []string{o.Name}, Log: o.Log, Choices: o.Labels}
		if o.Width > 1 {
			described[i].Columns = make([]string, o.Width)
			for j := range o.Width {
				described[i].Columns[j] = table.SeriesColumn(o.Name, j)
			}
		}
	}
	return described
}

func (outputs exploredOutputs) columns() (names []string) {
	for _, o := range outputs {
		names = append(names, o.Columns...)
	}
	return names
}

// choices returns the labels of the outputs that have them.
func (outputs exploredOutputs) choices() map[string][]string {
	choices := map[string][]string{}
	for _, o := range outputs {
		choices[o.Name] = o.Choices
	}
	return choices
}

// wanted asks for every output's columns.
func (outputs exploredOutputs) wanted() runs.Wanted {
	return runs.Wanted{Outputs: outputs.columns(), Choices: outputs.choices()}
}

// checkColumnNames refuses names that would head two columns of samples.csv.
func (p planner) checkColumnNames(outputs exploredOutputs) {
	taken := map[string]bool{BehaviourColumn: true, runs.WeightColumn: true}
	claim := func(field, name string) {
		if taken[name] {
			p.Faults.Add(field, "%q would name two columns of %s; choose another name", name, SamplesFile)
		}
		taken[name] = true
	}
	for i, name := range p.Space.Names() {
		claim(fault.Index("parameters", i)+".name", name)
	}
	for i, o := range outputs {
		claim(fault.Index("model.outputs", i%len(p.spec.Model.Outputs))+".name", o.Name)
	}
}

func (p planner) explored(report *explore.Report, result *Result) (*kind.Output, error) {
	columns, choices := exploredOutputs(result.Outputs).columns(), exploredOutputs(result.Outputs).choices()
	csv := func(r explore.Labelled) []byte {
		made := runs.Table{Points: r.Points, Seeds: r.Seeds, Failures: r.Failures}
		for j, name := range columns {
			made.Outputs = append(made.Outputs, runs.Output{Name: name, Values: r.Outputs.Column(j), Choices: choices[name]})
		}
		var own []table.Column
		if r.Behaviours != nil {
			ids := slices.Repeat([]float64{math.NaN()}, r.Len())
			for i, id := range r.Behaviours {
				if id > 0 {
					ids[i] = float64(id)
				}
			}
			own = append(own, table.Column{Name: BehaviourColumn, Numbers: ids})
		}
		if r.Weights != nil {
			own = append(own, table.Column{Name: runs.WeightColumn, Numbers: r.Weights})
		}
		return made.Sheet(p.Space, own...).CSV()
	}
	proposal, err := json.Marshal(report.Proposal)
	return &kind.Output{Result: result, Files: map[string][]byte{
		SamplesFile:  csv(report.Samples),
		UniformFile:  csv(report.Uniform),
		job.RunsFile: csv(explore.Labelled{Rows: report.Runs}),
		ProposalFile: proposal,
	}}, err
}
