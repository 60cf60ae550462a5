package kind

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Inputs reads what a spec refers to. Either function returns a fault.List for
// a reference that the user got wrong; any other error is passed on as it is.
// A nil function allows only tables written in the spec.
type Inputs struct {
	Table table.Opener
	// Job finds the files of a finished job.
	Job func(ctx context.Context, id string) (job.Files, error)
	// Previous, if not nil, is the result of this same job under a smaller
	// budget. An exploration goes on from its runs.
	Previous job.Files
	// Accepted is set for a job that was taken before, perhaps by a release with fewer checks.
	Accepted bool
}

// Table reads the table that a field names, or records why not and returns nil.
func (p *Planner) Table(ctx context.Context, field string, source table.Source, o table.Options) *table.Table {
	t, err := table.Open(ctx, p.openTable, source, o)
	if !p.OK(field, err) {
		return nil
	}
	return t
}

func (p *Planner) openTable(ctx context.Context, source table.Source) ([]byte, error) {
	if source.CSV != "" {
		return []byte(source.CSV), nil
	}
	if p.Inputs.Table == nil {
		return nil, fault.New("", "only a table written in the spec, as {csv: ...}, can be read here")
	}
	data, err := p.Inputs.Table(ctx, source)
	p.tables += int64(len(data))
	return data, p.watch(err)
}

// Reference names an earlier job.
type Reference struct {
	Job string `json:"job" doc:"Its id or, for gamut run, its folder."`
}

// Earlier finds the job that a field names, or records why not and returns nil.
func (p *Planner) Earlier(ctx context.Context, field, id string) job.Files {
	if p.Inputs.Job == nil {
		p.Faults.Add(field, "no earlier job can be read here")
		return nil
	}
	files, err := p.Inputs.Job(ctx, id)
	if !p.OK(field, p.watch(err)) {
		return nil
	}
	return func(name string) ([]byte, error) {
		data, err := files(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return data, p.watch(err)
	}
}

// watch keeps an outage from being taken for a fault in the spec.
func (p *Planner) watch(err error) error {
	if _, isFault := errors.AsType[fault.List](err); !isFault {
		p.outage = cmp.Or(p.outage, err)
	}
	return err
}

// Data opens the spec's table of runs, or records why not and returns nil.
func (p *Planner) Data(ctx context.Context, source table.Source, inputs, outputs []string) *runs.Reader {
	t := p.Table(ctx, "data", source, table.Options{Want: slices.Concat(inputs, outputs)})
	if t == nil {
		return nil
	}
	reader, err := runs.NewReader(t, inputs, p.Parameters)
	if !p.OK("data", err) {
		return nil
	}
	return reader
}
