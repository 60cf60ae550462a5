package explore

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
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// previousExploration returns the files of the exploration to go on from, or
// nil. A spec with no model of its own takes that exploration's.
func (p planner) previousExploration(ctx context.Context) job.Files {
	const field = "from.job"
	spec := p.spec
	if spec.From == nil {
		return p.Inputs.Previous
	}
	files := p.Earlier(ctx, field, spec.From.Job)
	if files == nil {
		return nil
	}
	old := new(Spec)
	if _, err := explorationResult(files); !p.OK(field, err) || !p.OK(field, files.Decode(job.SpecFile, old)) {
		return nil
	}
	if spec.Model == nil && len(spec.Parameters)+len(spec.Constraints)+len(spec.Aggregate)+spec.Replicates == 0 {
		spec.Model, spec.Parameters, spec.Constraints = old.Model, old.Parameters, old.Constraints
		spec.Replicates, spec.Aggregate = old.Replicates, old.Aggregate
		p.ReadModel(ctx)
	}
	if spec.Behaviours == nil {
		spec.Behaviours = old.Behaviours
	}
	if !bytes.Equal(subject(spec), subject(old)) {
		p.Faults.Add(field, "explored another model, other parameters or other replicates; leave those out to go on with them, or give its %s as data", job.RunsFile)
	}
	if p.Inputs.Previous != nil { // which already holds that job's runs
		return p.Inputs.Previous
	}
	return files
}

// subject is what two explorations must share for the runs of one to be runs of the other.
func subject(s *Spec) []byte {
	aggregate := s.Aggregate
	if len(aggregate) == 0 {
		aggregate = explore.Aggregates{"mean"}
	}
	text, _ := json.Marshal([]any{s.Model, s.Parameters, s.Constraints, max(s.Replicates, 1), aggregate}) // all were read from JSON or YAML
	return text
}

// readEarlier gathers the runs made before, and returns notes on any left out.
func (p planner) readEarlier(ctx context.Context, earlier *explore.Earlier, previous job.Files, outputs exploredOutputs) (notes []string) {
	columns := outputs.wanted()
	if previous != nil {
		p.OK("from.job", p.readPrevious(earlier, previous, columns))
	}
	if p.spec.Data == nil || p.Inputs.Previous != nil { // whose runs include the data
		return nil
	}
	reader := p.Data(ctx, *p.spec.Data, p.Space.Names(), columns.Outputs)
	if reader == nil {
		return nil
	}
	columns.Seed = *p.spec.Seed + 1
	given, err := readRows(reader, p.Space, columns)
	if !p.OK("data", err) {
		return nil
	}
	feasible := p.Space.Feasible(given.Points)
	usable := given.Filter(func(row int) bool { return feasible[row] && p.Space.Inside(given.Points.Row(row)) })
	earlier.Rows.Extend(usable)
	if usable.Len() == 0 {
		p.Faults.Add("data", "has no row within the parameters' ranges and constraints")
	} else if usable.Len() < given.Len() {
		reader.Note("%d rows of data lie outside the parameters' ranges or constraints, and were left out.", given.Len()-usable.Len())
	}
	return reader.Notes
}

func (p planner) readPrevious(earlier *explore.Earlier, files job.Files, columns runs.Wanted) error {
	result, err := explorationResult(files)
	if err != nil {
		return err
	}
	earlier.Spent, earlier.Failed = result.Runs, result.FailedRuns
	if earlier.Rows, _, err = readRunsFile(files, job.RunsFile, p.Space, columns); err != nil || !p.Traits.External {
		return err
	}
	// An external model's uniform runs are expensive, so they serve the new report too.
	earlier.Uniform, _, err = readRunsFile(files, UniformFile, p.Space, columns)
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

func explorationResult(files job.Files) (*Result, error) {
	var head job.Outcome
	if err := files.Decode(job.ResultFile, &head); err != nil {
		return nil, err
	} else if head.Kind != kindName {
		return nil, fault.New("", "is a %s job, not an exploration", head.Kind)
	}
	result := new(Result)
	return result, files.Decode(job.ResultFile, result)
}

func readRunsFile(files job.Files, name string, s *space.Space, columns runs.Wanted) (explore.Rows, *table.Table, error) {
	data, err := files(name)
	if err != nil {
		return explore.Rows{}, nil, err
	}
	t, err := table.Read(data, table.Options{Want: s.Names()})
	if err != nil {
		return explore.Rows{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	read, err := readRows(&runs.Reader{Table: t}, s, columns)
	return read, t, err
}

// readRows reads a table of runs. One that lacks an output is a run that failed.
func readRows(reader *runs.Reader, s *space.Space, columns runs.Wanted) (explore.Rows, error) {
	t, err := reader.Read(s, columns)
	if err != nil {
		return explore.Rows{}, err
	}
	outputs := rows.New(t.Points.Rows, len(t.Outputs))
	for j, o := range t.Outputs {
		for i, y := range o.Values {
			outputs.Row(i)[j] = y
		}
	}
	return explore.NewRows(t.Points, outputs, t.Seeds, t.Failures), nil
}
