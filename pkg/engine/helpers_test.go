package engine

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// bench runs jobs that refer to each other by name: {job: NAME} is an earlier
// job, and {dataset: NAME} a table, which is a job's runs.csv if it has one.
type bench struct {
	testing.TB
	jobs   map[string]*Output
	tables map[string][]byte
}

func newBench(t testing.TB) *bench { return &bench{t, map[string]*Output{}, map[string][]byte{}} }

func (b *bench) inputs() Inputs {
	return Inputs{
		Table: func(_ context.Context, s table.Source) ([]byte, error) { return b.tables[s.Dataset], nil },
		Job:   func(_ context.Context, id string) (job.Files, error) { return b.jobs[id].File, nil },
	}
}

func (b *bench) run(name, format string, args ...any) *Output {
	b.Helper()
	out, err := Run(b.Context(), fmt.Appendf(nil, format, args...), b.inputs(), Env{})
	if err != nil {
		b.Fatal(err)
	}
	b.jobs[name], b.tables[name] = out, out.Files[job.RunsFile]
	return out
}

func (b *bench) column(csv []byte, name string) []float64 {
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

func (b *bench) predict(out *Output, points []byte) []byte {
	b.Helper()
	sheet, err := Predict(b.Context(), out.File, points, true)
	if err != nil {
		b.Fatal(err)
	}
	return sheet.CSV()
}

// relativeError returns an emulator's error on fresh runs over their standard
// deviation, as the root mean square over some outputs.
func (b *bench) relativeError(out *Output, fresh []byte, outputs ...string) (sum float64) {
	b.Helper()
	predicted := b.predict(out, fresh)
	for _, name := range outputs {
		truth := b.column(fresh, name)
		distance := floats.Distance(b.column(predicted, name), truth, 2)
		sum += distance * distance / float64(len(truth)) / stat.PopVariance(truth, nil)
	}
	return math.Sqrt(sum / float64(len(outputs)))
}

// formula returns the parameters and model of a function y of x1, x2, … in [0,1].
func formula(dim int, value string) string {
	return unitParameters(dim) + fmt.Sprintf("model: {outputs: [{name: y, value: %q}]}\n", value)
}

// unitParameters returns the parameters x1, x2, … in [0,1].
func unitParameters(dim int) string {
	parameters := make([]string, dim)
	for i := range parameters {
		parameters[i] = fmt.Sprintf("{name: x%d, min: 0, max: 1}", i+1)
	}
	return fmt.Sprintf("parameters: [%s]\n", strings.Join(parameters, ", "))
}
