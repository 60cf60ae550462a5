package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// previousExploration returns the files of the exploration to go on from, or
// nil. A spec with no model of its own takes that exploration's.
func (p *planner) previousExploration(ctx context.Context) job.Files {
	const field = "from.job"
	spec := p.Spec
	if spec.From == nil {
		return p.inputs.Previous
	}
	files := p.earlier(ctx, field, spec.From.Job)
	if files == nil {
		return nil
	}
	old, err := files.Spec()
	if err == nil && old.Kind != job.Explore {
		err = fmt.Errorf("is a %s job, not an exploration", old.Kind)
	}
	if !p.ok(field, err) {
		return nil
	}
	if spec.Model == nil && len(spec.Parameters)+len(spec.Constraints)+len(spec.Aggregate)+spec.Replicates == 0 {
		spec.Model, spec.Parameters, spec.Constraints = old.Model, old.Parameters, old.Constraints
		spec.Replicates, spec.Aggregate = old.Replicates, old.Aggregate
		p.readModel(ctx)
	}
	if !bytes.Equal(subject(spec), subject(old)) {
		p.faults.Add(field, "explored another model, other parameters or other replicates; leave those out to go on with them, or give its %s as data", job.RunsFile)
	}
	if p.inputs.Previous != nil { // which already holds that job's runs
		return p.inputs.Previous
	}
	return files
}

// subject is what two explorations must share for the runs of one to be runs of the other.
func subject(s *job.Spec) []byte {
	aggregate := s.Aggregate
	if len(aggregate) == 0 {
		aggregate = explore.Aggregates{"mean"}
	}
	text, _ := json.Marshal([]any{s.Model, s.Parameters, s.Constraints, max(s.Replicates, 1), aggregate}) // all were read from JSON or YAML
	return text
}

// readEarlier gathers the runs made before, and returns a note on any left out.
func (p *planner) readEarlier(ctx context.Context, earlier *explore.Earlier, previous job.Files, outputs exploredOutputs) (notes []string) {
	columns := outputs.columns()
	if previous != nil {
		p.ok("from.job", p.readPrevious(earlier, previous, columns))
	}
	if p.Spec.Data == nil || p.inputs.Previous != nil { // whose runs include the data
		return nil
	}
	t := p.table(ctx, "data", *p.Spec.Data, table.Options{Want: slices.Concat(p.Space.Names(), columns)})
	if t == nil {
		return nil
	}
	given, err := readRuns(t, p.Space, columns, *p.Spec.Seed+1)
	if !p.ok("data", err) {
		return nil
	}
	feasible := p.Space.Feasible(given.Points)
	usable := given.Filter(func(row int) bool { return feasible[row] && p.Space.Inside(given.Points.Row(row)) })
	earlier.Rows.Extend(usable)
	if usable.Len() == 0 {
		p.faults.Add("data", "has no row within the parameters' ranges and constraints")
	} else if usable.Len() < given.Len() {
		notes = []string{fmt.Sprintf("%d rows of data lie outside the parameters' ranges or constraints, and were left out.", given.Len()-usable.Len())}
	}
	return notes
}

func (p *planner) readPrevious(earlier *explore.Earlier, files job.Files, columns []string) error {
	result, err := explorationResult(files)
	if err != nil {
		return err
	}
	earlier.Spent, earlier.Failed = result.Runs, result.FailedRuns
	if earlier.Rows, _, err = readRunsFile(files, job.RunsFile, p.Space, columns); err != nil || !p.Traits.External {
		return err
	}
	// An external model's uniform runs are dear, so they serve the new report too.
	earlier.Uniform, _, err = readRunsFile(files, job.UniformFile, p.Space, columns)
	earlier.Rows = earlier.Rows.Filter(absentFrom(earlier.Uniform, earlier.Rows))
	return err
}

// absentFrom returns a test of whether a row of all is no row of part.
func absentFrom(part, all explore.Rows) func(row int) bool {
	bySeed := make(map[int32]int, part.Len())
	for i, seed := range part.Seeds {
		bySeed[seed] = i
	}
	return func(row int) bool {
		i, found := bySeed[all.Seeds[row]]
		return !found || !slices.Equal(all.Points.Row(row), part.Points.Row(i))
	}
}

func explorationResult(files job.Files) (*job.ExploreResult, error) {
	result, err := files.Result()
	if err != nil {
		return nil, err
	}
	explored, ok := result.(*job.ExploreResult)
	if !ok {
		return nil, fault.New("", "this is a %s job, and only an exploration has a proposal", result.Head().Kind)
	}
	return explored, nil
}

func readRunsFile(files job.Files, name string, s *space.Space, columns []string) (explore.Rows, *table.Table, error) {
	data, err := files(name)
	if err != nil {
		return explore.Rows{}, nil, err
	}
	t, err := table.Read(data, table.Options{Want: s.Names()})
	if err != nil {
		return explore.Rows{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	runs, err := readRuns(t, s, columns, 0)
	return runs, t, err
}

// readRuns reads a table of runs. One with a blank output is a run that failed.
func readRuns(t *table.Table, s *space.Space, columns []string, seed int64) (explore.Rows, error) {
	var faults fault.List
	points, err := s.Read(t)
	faults.Nest("", err)
	seeds, err := readSeeds(t, seed)
	faults.Nest("", err)
	outputs := rows.New(t.Len(), len(columns))
	for j, name := range columns {
		values, err := numbersOf(t, name)
		faults.Nest("", err)
		for i, y := range values {
			outputs.Row(i)[j] = y
		}
	}
	reasons := make([]string, t.Len())
	if column, err := t.Find("error"); err == nil && !slices.Contains(slices.Concat(s.Names(), columns), t.Names()[column]) {
		reasons = t.Text(column)
	}
	if len(faults) > 0 {
		return explore.Rows{}, faults
	}
	return explore.NewRows(points, outputs, seeds, reasons), nil
}

func numbersOf(t *table.Table, name string) ([]float64, error) {
	column, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	return t.Numbers(column)
}
