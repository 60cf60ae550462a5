package runs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Reader reads runs from a user's table, or from one that a job wrote.
type Reader struct {
	// Table has the rows that give every input.
	Table *table.Table
	// Notes say what was left out.
	Notes []string
	// caseMatters is set if two inputs or outputs differ only in case, so that
	// dy/dK cannot stand for dy/dk.
	caseMatters bool
}

// NewReader leaves out the rows of t that lack one of the inputs. parameters
// describes those that are known.
func NewReader(t *table.Table, inputs []string, parameters []space.Parameter) (*Reader, error) {
	lacking := make([]bool, t.Len())
	for _, name := range inputs {
		column, err := t.Find(name)
		if err != nil {
			continue
		}
		if extent, err := t.Extent(column); err == nil && !extent.Gaps {
			continue
		}
		// In a choice, "none" and "NA" are labels like any other.
		text, labels := t.IsText(column), labelsOf(name, parameters)
		for row, cell := range t.Text(column) {
			lacking[row] = lacking[row] || cell == "" || !text && t.Missing(row, column) && !slices.Contains(labels, cell)
		}
	}
	r := &Reader{Table: t}
	if first := slices.Index(lacking, true); first >= 0 {
		r.Table = t.Keep(func(row int) bool { return !lacking[row] })
		r.Note("Rows that lack an input were left out: %d in all, from row %d on.", t.Len()-r.Table.Len(), t.Line(first))
	}
	if r.Table.Len() == 0 {
		return r, fault.New("", "has no row with a value for every input")
	}
	return r, nil
}

func labelsOf(name string, parameters []space.Parameter) []string {
	if i := slices.IndexFunc(parameters, func(p space.Parameter) bool { return p.Name == name }); i >= 0 {
		return parameters[i].Choices
	}
	return nil
}

// Note adds to the Notes.
func (r *Reader) Note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Wanted says which columns to read, besides the parameters.
type Wanted struct {
	Outputs []string
	// Choices holds the labels of those outputs that have them, by name.
	Choices map[string][]string
	// Errors asks for standard errors, and By for the derivatives by the
	// parameters at those positions. Both are read where the table has them.
	Errors bool
	By     []int
	// Seed gives a seed to each run that has none that a model could take.
	Seed int64
}

// Read returns the runs. An output that is blank or infinite is not known.
func (r *Reader) Read(s *space.Space, want Wanted) (*Table, error) {
	var faults fault.List
	names := slices.Concat(s.Names(), want.Outputs)
	folded := map[string]bool{}
	for _, name := range names {
		folded[strings.ToLower(name)] = true
	}
	r.caseMatters = len(folded) < len(names)
	if len(want.By) > 0 {
		r.noteStrayDerivatives()
	}
	points, err := s.Read(r.Table)
	faults.Nest("", err)
	runs := &Table{Points: points, Failures: make([]string, r.Table.Len())}
	runs.Seeds, _ = Seeds(r.Table, want.Seed) // no run is made again, so any seed will do
	for _, name := range want.Outputs {
		output, err := r.readOutput(name, s.Names(), want)
		faults.Nest("", err)
		runs.Outputs = append(runs.Outputs, output)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	if column, err := r.Table.Find(FailureColumn); err == nil && !slices.Contains(names, r.Table.Names()[column]) {
		for row, reason := range r.Table.Text(column) {
			if reason != "" && slices.ContainsFunc(runs.Outputs, func(o Output) bool { return math.IsNaN(o.Values[row]) }) {
				runs.Failures[row] = reason
			}
		}
	}
	return runs, nil
}

func (r *Reader) readOutput(name string, inputs []string, want Wanted) (Output, error) {
	column, err := r.Table.Find(name)
	if err != nil {
		return Output{}, err
	}
	if choices := want.Choices[name]; choices != nil {
		indices, err := LabelIndices(r.Table, column, choices)
		return Output{Name: name, Values: indices, Choices: choices}, err
	}
	var faults fault.List
	read := func(name string) (e Estimates) {
		e.Values, err = r.numbers(name, math.Inf(-1))
		if faults.Nest("", err); want.Errors {
			e.Errors, err = r.numbers(name+table.ErrorSuffix, 0)
			faults.Nest("", err)
		}
		return e
	}
	written := r.Table.Names()[column]
	output := Output{Name: name, Estimates: read(written)}
	for _, parameter := range want.By {
		if e := read(table.DerivativeColumn(written, inputs[parameter])); AnyKnown(e.Values) {
			output.Derivatives = append(output.Derivatives, Derivative{parameter, e})
		}
	}
	return output, faults.Err()
}

// LabelIndices returns the place of each of a column's cells among some labels,
// or NaN where it is missing.
func LabelIndices(t *table.Table, column int, labels []string) ([]float64, error) {
	places := map[string]float64{}
	for i, label := range labels {
		if x, ok := table.ParseNumber(label); ok && !slices.Contains(labels, table.FormatNumber(x)) {
			places[table.FormatNumber(x)] = float64(i) // the choice 1.0 is written 1
		}
		places[label] = float64(i)
	}
	indices := slices.Repeat([]float64{math.NaN()}, t.Len())
	var err error
	for row, cell := range t.Text(column) {
		if place, ok := places[cell]; ok {
			indices[row] = place
		} else if err == nil && !t.Missing(row, column) {
			err = t.Fault(row, column, "is not among the choices: %s", strings.Join(labels, ", "))
		}
	}
	return indices, err
}

// AnyKnown reports whether some value is not NaN.
func AnyKnown(values []float64) bool {
	return slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) })
}

// numbers returns a column's numbers, or nil if there is no such column.
func (r *Reader) numbers(name string, least float64) ([]float64, error) {
	if !r.Table.Has(name) { // Find would take long to word its error, for each of thousands of columns
		return nil, nil
	}
	column, _ := r.Table.Find(name)
	if r.caseMatters && r.Table.Names()[column] != name {
		return nil, nil
	}
	values, err := r.Table.Numbers(column)
	if row := slices.IndexFunc(values, func(x float64) bool { return x < least }); row >= 0 {
		return nil, r.Table.Fault(row, column, "a standard error cannot be negative")
	}
	if first := slices.IndexFunc(values, func(x float64) bool { return math.IsInf(x, 0) }); first >= 0 {
		r.Note("%s is infinite in row %d. Infinite values were taken as not known.", name, r.Table.Line(first))
		values = slices.Clone(values)
		for row, x := range values {
			if math.IsInf(x, 0) {
				values[row] = math.NaN()
			}
		}
	}
	return values, err
}

// Seeds takes each row's seed from the table, or else from the job's seed. With
// an error it still returns a seed for every row.
func Seeds(t *table.Table, jobSeed int64) ([]int32, error) {
	seeds := random.RunSeeds(jobSeed, 0, t.Len())
	if !t.Has(table.SeedColumn) {
		return seeds, nil
	}
	column, err := t.Find(table.SeedColumn)
	if err != nil {
		return seeds, err
	}
	given, err := t.Numbers(column)
	for i, seed := range given {
		if seed >= 0 && seed <= math.MaxInt32 && seed == math.Trunc(seed) {
			seeds[i] = int32(seed)
		} else if err == nil && !math.IsNaN(seed) {
			err = fmt.Errorf("row %d, column \"seed\": %v is not a whole number from 0 to %d", t.Line(i), seed, math.MaxInt32)
		}
	}
	return seeds, err
}
