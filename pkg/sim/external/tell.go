package external

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// mostFaults keeps a refusal short when every answer has the same fault.
const mostFaults = 10

var byteOrderMark = []byte("\ufeff")

// IsJSON reports whether answers are written in JSON, and not as a table.
func IsJSON(data []byte) bool {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, byteOrderMark))
	return len(data) > 0 && (data[0] == '{' || data[0] == '[')
}

// ReadAnswers reads a list of [Reply] objects, bare or under "runs" as an offer
// has them, such objects one after another, replies to batches, or a table.
// Its error is a fault.List.
func (p *Protocol) ReadAnswers(data []byte) ([]Answer, error) {
	if !IsJSON(data) {
		return p.readTable(data)
	}
	var replies []any
	for decoder := newDecoder(nullify(bytes.TrimPrefix(data, byteOrderMark))); ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.New(fault.Index("", len(replies)), "is not JSON: %v", err)
		}
		if offer, ok := value.(object); ok && offer["id"] == nil && offer["runs"] != nil {
			value = offer["runs"]
		}
		if list, ok := value.([]any); ok {
			replies = append(replies, list...)
		} else {
			replies = append(replies, value)
		}
	}
	var answers []Answer
	var faults fault.List
	for i := 0; i < len(replies) && len(faults) < mostFaults; i++ {
		reply, _ := replies[i].(object)
		read, err := p.readTold(reply)
		answers = append(answers, read...)
		faults.Nest(fault.Index("", i), err)
	}
	return answers, faults.Err()
}

// readTold reads the reply to a run, or to a batch of several.
func (p *Protocol) readTold(reply object) ([]Answer, error) {
	s := splitter{runs: 1}
	if ids, _ := reply["id"].([]any); len(ids) > 1 {
		s.runs = len(ids)
		if reply = p.split(&s, reply); s.err != nil {
			return nil, s.err
		}
	}
	answers := make([]Answer, s.runs)
	for i := range answers {
		s.pick(i)
		id, ok := idOf(reply)
		if !ok {
			return nil, errors.New(`must be an object with the "id" of a run`)
		}
		var err error
		if answers[i], err = p.read(id, reply); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// ownColumn names a column of ours so that it is none of the model's.
func (p *Protocol) ownColumn(name string) string {
	for slices.Contains(p.parameters, name) || slices.Contains(p.columns, name) {
		name = "run_" + name
	}
	return name
}

// Sheet returns runs as a table: id, seed and the parameters.
func (p *Protocol) Sheet(runs []Run) table.Sheet {
	ids, seeds := make([]float64, len(runs)), make([]float64, len(runs))
	points := rows.New(len(runs), len(p.parameters))
	for i, run := range runs {
		ids[i], seeds[i] = float64(run.ID), float64(run.Seed)
		copy(points.Row(i), run.Point)
	}
	return append(table.Sheet{{Name: p.ownColumn("id"), Numbers: ids}, {Name: table.SeedColumn, Numbers: seeds}}, p.space.Sheet(points)...)
}

// readTable reads a row for each answer: id, the outputs, and perhaps error and
// derivatives named like dy/dx. It passes over any other column.
func (p *Protocol) readTable(data []byte) ([]Answer, error) {
	idName, errorName := p.ownColumn("id"), p.ownColumn("error")
	t, err := table.Read(data, table.Options{Want: slices.Concat([]string{idName, errorName, table.SeedColumn}, p.columns, p.parameters)})
	if err != nil {
		return nil, err
	}
	ids, idColumn, err := numbersIn(t, idName)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, t.Len())
	for row := range answers {
		var ok bool
		if answers[row].ID, ok = runNumber(ids[row]); !ok {
			return nil, t.Fault(row, idColumn, "is not the id of a run")
		}
	}
	if column, err := t.Find(errorName); err == nil {
		for row, reason := range t.Text(column) {
			// A number there is an exit code, and no failure if it is 0.
			if code, isCode := table.ParseNumber(reason); !t.Missing(row, column) && (!isCode || code != 0) {
				answers[row] = failed(answers[row].ID, reason)
			}
		}
	}
	// What stands in a failed run's other cells does not matter.
	var succeeded []*Answer
	t = t.Keep(func(row int) bool { return answers[row].Error == "" })
	for row := range answers {
		if answers[row].Error == "" {
			succeeded = append(succeeded, &answers[row])
		}
	}
	if len(succeeded) == 0 {
		return answers, nil
	}
	return answers, p.readCells(t, succeeded)
}

// readCells fills in each row's outputs and derivatives.
func (p *Protocol) readCells(t *table.Table, answers []*Answer) error {
	outputs := rows.New(len(answers), len(p.columns))
	var faults fault.List
	for c := 0; c < len(p.columns) && len(faults) < mostFaults; c++ {
		values, column, err := p.columnIn(t, c)
		if err == nil {
			err = noBlank(t, column, values)
		}
		faults.Nest("", err)
		for row, value := range values {
			outputs.Row(row)[c] = value
		}
	}
	for column, name := range t.Names() {
		if c, parameter, ok := p.derivativeNamed(name); ok {
			values, err := t.Numbers(column)
			faults.Nest("", err)
			for row, value := range values {
				p.setDerivative(answers[row], c, parameter, value)
			}
		}
	}
	for row, answer := range answers {
		answer.Outputs = outputs.Row(row)
		*answer = p.checked(*answer)
	}
	return faults.Err()
}

func numbersIn(t *table.Table, name string) (values []float64, column int, err error) {
	if column, err = t.Find(name); err == nil {
		values, err = t.Numbers(column)
	}
	return values, column, err
}

// noBlank refuses an empty cell, which may as well be a run that is yet to be
// made as one that failed, since a failure cannot be taken back.
func noBlank(t *table.Table, column int, values []float64) error {
	if !slices.ContainsFunc(values, func(x float64) bool { return !numeric.Finite(x) }) {
		return nil
	}
	if row := slices.Index(t.Text(column), ""); row >= 0 {
		return t.Fault(row, column, "is blank: write NaN or an error if the run failed, or leave the row out if it has not been made")
	}
	return nil
}

// derivativeNamed finds the column and the parameter of a name like dy/dx.
func (p *Protocol) derivativeNamed(name string) (column, parameter int, ok bool) {
	for cut := 1; cut+2 < len(name) && name[0]|' ' == 'd'; cut++ {
		if name[cut] != '/' || name[cut+1]|' ' != 'd' {
			continue
		}
		columns, parameters := table.Match(name[1:cut], p.columns), table.Match(name[cut+2:], p.parameters)
		if len(columns) == 1 && len(parameters) == 1 {
			return columns[0], parameters[0], true
		}
	}
	return 0, 0, false
}
