// Package kindtest runs whole jobs for the tests of each kind.
package kindtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Bench runs jobs that refer to each other by name: {job: NAME} is an earlier
// job, and {dataset: NAME} a table, which is a job's runs.csv if it has one.
type Bench struct {
	testing.TB
	Jobs   map[string]*engine.Output
	Tables map[string][]byte
}

// New returns a bench with no jobs.
func New(t testing.TB) *Bench { return &Bench{t, map[string]*engine.Output{}, map[string][]byte{}} }

// Inputs reads the bench's jobs and tables.
func (b *Bench) Inputs() engine.Inputs {
	return engine.Inputs{
		Table: func(_ context.Context, s table.Source) ([]byte, error) { return b.Tables[s.Dataset], nil },
		Job:   func(_ context.Context, id string) (job.Files, error) { return b.Jobs[id].File, nil },
	}
}

// Run runs a spec, and keeps its output under a name.
func (b *Bench) Run(name, format string, args ...any) *engine.Output {
	b.Helper()
	out, err := engine.Run(b.Context(), fmt.Appendf(nil, format, args...), b.Inputs(), engine.Env{})
	if err != nil {
		b.Fatal(err)
	}
	b.Jobs[name], b.Tables[name] = out, out.Files[job.RunsFile]
	return out
}

// Column returns the numbers in a column of a table.
func (b *Bench) Column(csv []byte, name string) []float64 {
	b.Helper()
	t, err := table.Read(csv, table.Options{})
	if err != nil {
		b.Fatal(err)
	}
	column, err := t.Find(name)
	if err != nil {
		b.Fatal(err)
	}
	values, err := t.Numbers(column)
	if err != nil {
		b.Fatal(err)
	}
	return values
}

// Predict applies a job's emulator to some points, with gradients.
func (b *Bench) Predict(out *engine.Output, points []byte) []byte {
	b.Helper()
	sheet, err := emulate.Predict(b.Context(), out.File, points, true)
	if err != nil {
		b.Fatal(err)
	}
	return sheet.CSV()
}

// RelativeError returns an emulator's error on fresh runs over their standard
// deviation, as the root mean square over some outputs.
func (b *Bench) RelativeError(out *engine.Output, fresh []byte, outputs ...string) (sum float64) {
	b.Helper()
	predicted := b.Predict(out, fresh)
	for _, name := range outputs {
		truth := b.Column(fresh, name)
		distance := floats.Distance(b.Column(predicted, name), truth, 2)
		sum += distance * distance / float64(len(truth)) / stat.PopVariance(truth, nil)
	}
	return math.Sqrt(sum / float64(len(outputs)))
}

// Formula returns the parameters and model of a function y of x1, x2, … in [0,1].
func Formula(dim int, value string) string {
	return UnitParameters(dim) + fmt.Sprintf("model: {outputs: [{name: y, value: %q}]}\n", value)
}

// UnitParameters returns the parameters x1, x2, … in [0,1].
func UnitParameters(dim int) string {
	parameters := make([]string, dim)
	for i := range parameters {
		parameters[i] = fmt.Sprintf("{name: x%d, min: 0, max: 1}", i+1)
	}
	return fmt.Sprintf("parameters: [%s]\n", strings.Join(parameters, ", "))
}

// Between fails the test unless got lies in a range.
func (b *Bench) Between(what string, got, low, high float64) {
	b.Helper()
	if !(got >= low && got <= high) {
		b.Errorf("%s is %g, want %g to %g", what, got, low, high)
	}
}

// UnitCube returns the parameters x1, x2, … in [0,1] and a model with outputs y1, y2, ….
func UnitCube(dim int, values ...string) string {
	outputs := make([]string, len(values))
	for i, value := range values {
		outputs[i] = fmt.Sprintf("{name: y%d, value: %q}", i+1, value)
	}
	return UnitParameters(dim) + fmt.Sprintf("model: {outputs: [%s]}\n", strings.Join(outputs, ", "))
}

// Inline returns a table for a spec, from rows that end in semicolons.
func Inline(rows string) string { return fmt.Sprintf("{csv: %q}", strings.ReplaceAll(rows, ";", "\n")) }

// Refuses fails the test unless a spec is refused with these words.
func (b *Bench) Refuses(spec, want string) {
	b.Helper()
	_, err := engine.Read(b.Context(), []byte(spec), b.Inputs())
	if _, ok := errors.AsType[fault.List](err); !ok || !strings.Contains(err.Error(), want) {
		b.Errorf("%.200s\ngot %v, want a fault with %q", spec, err, want)
	}
}

// Checkpoint keeps the latest checkpoint in memory.
type Checkpoint struct{ Data []byte }

// Load implements [driver.Store].
func (c *Checkpoint) Load(context.Context) ([]byte, error) { return c.Data, nil }

// Save implements [driver.Store].
func (c *Checkpoint) Save(_ context.Context, data []byte) error {
	c.Data = bytes.Clone(data)
	return nil
}
