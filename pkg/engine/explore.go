package engine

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
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The default budgets, in rows. An external model's runs are taken to be dear.
const (
	defaultExploreRows  = 10_000
	defaultExternalRows = 1000
)

func (p *planner) explore(ctx context.Context) runner {
	spec := p.Spec
	previous := p.previousExploration(ctx)
	p.readExploreSettings()
	if spec.From != nil && previous == nil || !p.needModel() {
		return nil
	}
	if p.Space.Dim() == 0 {
		p.faults.Add("parameters", "there is nothing to explore: give at least one a range or choices")
		return nil
	}
	problem := explore.Problem{
		Space: p.Space, Outputs: p.modelOutputs(), Traits: p.Traits, Method: explore.Method(spec.Method), Seed: *spec.Seed,
		Replicates: spec.Replicates, Aggregates: spec.Aggregate, Clusters: spec.Clusters,
	}
	p.ok("flow", spec.Flow.Normalise(p.Space.Dim()))
	p.ok("optimiser", spec.Optimiser.Normalise(problem.Method))
	if problem.Method == explore.Pathwise || spec.Pathwise != (explore.PathwiseSpec{}) {
		p.readPathwise(problem.Method)
	}
	problem.Flow, problem.Optimiser, problem.Pathwise = spec.Flow, spec.Optimiser, spec.Pathwise
	outputs := describeOutputs(spec.Aggregate.Of(problem.Outputs))
	p.checkColumnNames(outputs)
	left := p.readEarlier(ctx, &problem.Earlier, previous, outputs)
	if !p.readExploreBudget(&problem) {
		return nil
	}
	p.Runs = problem.MostRuns()
	rows := int64(p.Runs/spec.Replicates + problem.Earlier.Rows.Len())
	p.Bytes = (rows*int64(2*p.Space.Len()+len(outputs.columns())+4) + int64(p.Runs/4*len(p.Traits.Outputs))) * bytesPerCell

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*Output, error) {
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
		return p.explored(report, &job.ExploreResult{
			Outcome: job.Outcome{Stopped: stop, Notes: append(left, report.Notes...)},
			Runs:    problem.Earlier.Spent + d.Runs() - report.ReportRuns, ReportRuns: report.ReportRuns,
			Findings: report.Findings, Outputs: outputs,
		})
	}
}

// readExploreSettings checks the fields that do not depend on the model.
func (p *planner) readExploreSettings() {
	spec := p.Spec
	spec.Method = cmp.Or(spec.Method, string(explore.Auto))
	fault.OneOf(&p.faults, "method", explore.Method(spec.Method), explore.Auto, explore.Reweight, explore.Pathwise)
	p.readReplicates()
	p.ok("aggregate", spec.Aggregate.Validate())
	if spec.Replicates > 1 && len(spec.Aggregate) == 0 {
		spec.Aggregate = explore.Aggregates{"mean"}
	} else if spec.Replicates == 1 && len(spec.Aggregate) > 0 {
		p.faults.Add("aggregate", "needs replicates of 2 or more")
	}
	if spec.Clusters < 0 || spec.Clusters > behaviour.MaxClusters {
		p.faults.Add("clusters", "must be from 1 to %d", behaviour.MaxClusters)
	}
	if spec.Samples != 0 && spec.Samples < explore.LeastSamples {
		p.faults.Add("samples", "must be at least %d", explore.LeastSamples)
	}
}

func (p *planner) readPathwise(method explore.Method) {
	p.ok("pathwise", p.Spec.Pathwise.Normalise(p.Traits))
	switch {
	case method == explore.Reweight || method == explore.Auto && !p.Traits.Smooth:
		p.faults.Add("pathwise", "would not be used; set method: pathwise")
	case p.Spec.Replicates > 1:
		p.faults.Add("method", "pathwise follows single runs, so it takes no replicates; use reweight")
	case !slices.ContainsFunc(p.Space.Free(), func(i int) bool { return !p.Space.Discrete(i) }):
		p.faults.Add("method", "pathwise needs a continuous parameter; use reweight")
	case !p.Traits.Smooth && !p.Traits.Agents && !p.Traits.External:
		p.faults.Add("method", "pathwise needs a model whose runs change smoothly with its parameters, and this one jumps; use reweight")
	}
}

// readExploreBudget fills in the budget and the samples, and reports whether
// they leave enough to learn with.
func (p *planner) readExploreBudget(problem *explore.Problem) bool {
	spec := p.Spec
	rows := defaultExploreRows
	if p.Traits.External {
		rows = defaultExternalRows
	}
	if spec.Budget.Runs > maxRuns/4 || spec.Samples > maxRuns/4/spec.Replicates || spec.Replicates > 1<<16 {
		p.faults.Add("budget.runs", "with the samples and replicates, this is more than the %d runs that an exploration can make", maxRuns/4)
		return false
	}
	spec.Budget.Runs = cmp.Or(spec.Budget.Runs, problem.Earlier.Spent+max(rows, rows/5*spec.Replicates))
	problem.Runs = spec.Budget.Runs
	spec.Samples = cmp.Or(spec.Samples, problem.DefaultSamples())
	problem.Samples = spec.Samples
	if least := problem.LeastRuns(); problem.Runs < least && problem.Runs > 0 {
		var why string
		if problem.Earlier.Spent > 0 {
			why = fmt.Sprintf(", as it includes the %d already made", problem.Earlier.Spent)
		} else if p.Traits.External {
			why = ", as an external model's samples come out of it"
		}
		p.faults.Add("budget.runs", "must be at least %d%s", least, why)
	}
	return len(p.faults) == 0
}

func (p *Plan) modelOutputs() []entropy.Output {
	outputs := make([]entropy.Output, len(p.Spec.Model.Outputs))
	for i, o := range p.Spec.Model.Outputs {
		outputs[i] = entropy.Output{Name: o.Name, Log: o.Scale == "log", Min: o.Min, Max: o.Max}
	}
	for _, column := range p.Traits.Outputs {
		outputs[column.Output].Width++
	}
	return outputs
}

// exploredOutputs are the outputs of an exploration's rows.
type exploredOutputs []job.ExploredOutput

func describeOutputs(outputs []entropy.Output) exploredOutputs {
	described := make(exploredOutputs, len(outputs))
	for i, o := range outputs {
		described[i] = job.ExploredOutput{Name: o.Name, Columns: []string{o.Name}, Log: o.Log}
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

// checkColumnNames refuses names that would head two columns of samples.csv.
func (p *planner) checkColumnNames(outputs exploredOutputs) {
	taken := map[string]bool{job.BehaviourColumn: true}
	claim := func(field, name string) {
		if taken[name] {
			p.faults.Add(field, "%q would name two columns of %s; choose another name", name, job.SamplesFile)
		}
		taken[name] = true
	}
	for i, name := range p.Space.Names() {
		claim(fault.Index("parameters", i)+".name", name)
	}
	for i, o := range outputs {
		claim(fault.Index("model.outputs", i%len(p.Spec.Model.Outputs))+".name", o.Name)
	}
}

func (p *Plan) explored(report *explore.Report, result *job.ExploreResult) (*Output, error) {
	columns := exploredOutputs(result.Outputs).columns()
	csv := func(r explore.Labelled) []byte {
		sheet := p.Space.Sheet(r.Points)
		for j, name := range columns {
			sheet = append(sheet, table.Column{Name: name, Numbers: r.Outputs.Column(j)})
		}
		if r.Behaviours != nil {
			ids := slices.Repeat([]float64{math.NaN()}, r.Len())
			for i, id := range r.Behaviours {
				if id > 0 {
					ids[i] = float64(id)
				}
			}
			sheet = append(sheet, table.Column{Name: job.BehaviourColumn, Numbers: ids})
		}
		return withSeeds(sheet, r.Seeds, r.Failures).CSV()
	}
	proposal, err := json.Marshal(report.Proposal)
	return &Output{Result: result, Files: map[string][]byte{
		job.SamplesFile:  csv(report.Samples),
		job.UniformFile:  csv(report.Uniform),
		job.RunsFile:     csv(explore.Labelled{Rows: report.Runs}),
		job.ProposalFile: proposal,
	}}, err
}
