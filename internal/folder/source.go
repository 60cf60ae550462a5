package folder

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Source is a spec on this machine.
type Source struct {
	Text []byte
	// Base is the folder to which the spec's paths are relative.
	Base string
	// Accepted is as in [engine.Inputs].
	Accepted bool
}

// Resolve returns where a path in the spec leads.
func (s Source) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Base, path)
}

// Table is a [table.Opener] of the files that the spec names.
func (s Source) Table(_ context.Context, source table.Source) ([]byte, error) {
	if source.File == "" {
		return nil, fault.New("dataset", "names a table in a service; use gamut submit, or give the table as {file: PATH}")
	}
	return ReadFile(s.Resolve(source.File))
}

// inputs reads the tables and the result folders that the spec names.
func (s Source) inputs() engine.Inputs {
	return engine.Inputs{
		Table: s.Table, Accepted: s.Accepted,
		Job: func(_ context.Context, dir string) (job.Files, error) { return Result(s.Resolve(dir)) },
	}
}

// Plan checks the spec, and returns with its plan the Job that stands for it.
func (s Source) Plan(ctx context.Context) (*engine.Plan, *Job, error) {
	read := digests{}
	plan, err := engine.Read(ctx, s.Text, read.watch(s.inputs()))
	if err != nil {
		return nil, nil, err
	}
	j := &Job{Kind: plan.Kind, Budget: plan.Budget, Derived: plan.Derived, Inputs: read.wait()}
	fields, err := json.Marshal(plan.Spec)
	if err == nil {
		err = json.Unmarshal(fields, &j.Spec)
	}
	delete(j.Spec, "budget")
	delete(j.Spec, "name") // a job that is renamed is the same job
	return plan, j, err
}

// Replan plans a spec that [Source.Plan] has accepted under another budget.
// previous is its result under a smaller one, or nil.
func (s Source) Replan(ctx context.Context, budget driver.Budget, previous job.Files) (*engine.Plan, error) {
	spec, err := kinds.All.Parse(s.Text)
	if err != nil {
		return nil, err
	}
	inputs := s.inputs()
	spec.Shared().Budget, inputs.Previous = budget, previous
	return engine.Prepare(ctx, spec, inputs)
}

// digests holds the SHA-256 of files, by their names in a spec. Each is worked
// out while the file is being parsed.
type digests map[string]func() string

func (d digests) wait() map[string]string {
	sums := make(map[string]string, len(d))
	for name, sum := range d {
		sums[name] = sum()
	}
	return sums
}

// watch returns inputs that note all that is read through them.
func (d digests) watch(in engine.Inputs) engine.Inputs {
	note := func(name string, data []byte) {
		d[name] = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(data)) })
		go d[name]()
	}
	return engine.Inputs{
		Accepted: in.Accepted,
		Table: func(ctx context.Context, source table.Source) ([]byte, error) {
			data, err := in.Table(ctx, source)
			note(source.File, data)
			return data, err
		},
		Job: func(ctx context.Context, dir string) (job.Files, error) {
			files, err := in.Job(ctx, dir)
			if err != nil {
				return nil, err
			}
			return func(name string) ([]byte, error) {
				data, err := files(name)
				note(dir+"/"+name, data)
				return data, err
			}, nil
		},
	}
}

// ReadFile reads a file that the user named, so that a failure is a
// [fault.List], with a guess at the name if it is misspelt.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // without them there is just no guess
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return nil, fault.New("", "there is no file %s%s", path, fault.Suggest(filepath.Base(path), names))
	}
	return data, fault.Under("", err)
}
