package external

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// ErrNotExternal means that a job has no runs for anyone else to make.
var ErrNotExternal = errors.New("the job's model is not external, so it has no runs to answer")

// Protocol translates between a job's numbers and what its program reads and
// writes. It is safe for concurrent use.
type Protocol struct {
	space      *space.Space
	parameters []string
	// keys has each parameter's name as JSON, with its colon.
	keys    []string
	outputs []output
	// columns names every number that a run puts out.
	columns []string
	// labels holds each column's choices, if it has any.
	labels [][]string
}

// output is the place of a number or a series among the columns.
type output struct {
	name, key string
	lo, hi    int
	series    bool
}

// NewProtocol returns the protocol of a spec that has been checked.
func NewProtocol(parameters []space.Parameter, model *sim.Model) (*Protocol, error) {
	if model == nil || !model.External {
		return nil, ErrNotExternal
	}
	s, err := space.New(parameters, nil)
	if err != nil {
		return nil, err
	}
	p := &Protocol{space: s, parameters: s.Names(), keys: lists.Map(s.Names(), keyOf)}
	for i, o := range model.Outputs {
		lo := len(p.columns)
		for _, column := range sim.Columns(o.Name, i, o.Length) {
			p.columns, p.labels = append(p.columns, column.Name), append(p.labels, o.Choices)
		}
		p.outputs = append(p.outputs, output{o.Name, keyOf(o.Name), lo, len(p.columns), o.Length > 0})
	}
	return p, nil
}

// Run is one point at which the model is wanted.
type Run struct {
	// ID is the run's number within its job.
	ID   int
	Seed int32
	// Point has a value for every parameter, as in [sim.Batch].
	Point []float64
	// By lists the parameters whose derivatives are wanted.
	By []int
}

// Wanted returns the parameters whose derivatives a batch asks for.
func (p *Protocol) Wanted(batch *sim.Batch) []int {
	switch {
	case batch.Derivatives == sim.NoDerivatives:
		return nil
	case batch.By != nil:
		return batch.By
	}
	return slices.DeleteFunc(slices.Clone(p.space.Free()), p.space.Discrete)
}

// Runs returns the runs of a batch.
func (p *Protocol) Runs(batch *sim.Batch) []Run {
	by := p.Wanted(batch)
	runs := make([]Run, batch.Points.Rows)
	for i := range runs {
		runs[i] = Run{batch.First + i, batch.Seeds[i], batch.Points.Row(i), by}
	}
	return runs
}

// Spare returns how many calls a batch may make beyond one for each run.
func Spare(batch *sim.Batch) int {
	if batch.MaxCalls == 0 {
		return math.MaxInt32
	}
	return batch.MaxCalls - batch.Points.Rows
}

// AppendRun appends a run as a job.Run on one line. It keeps the parameters
// in the spec's order, which a map would not.
func (p *Protocol) AppendRun(dst []byte, run Run) []byte {
	dst = strconv.AppendInt(append(dst, `{"id":`...), int64(run.ID), 10)
	dst = strconv.AppendInt(append(dst, `,"seed":`...), int64(run.Seed), 10)
	dst = append(dst, `,"parameters":{`...)
	for i := range p.parameters {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, p.keys[i]...)
		dst = p.appendValue(dst, i, run.Point[i])
	}
	return append(p.appendDerivatives(append(dst, '}'), run.By), '}')
}

// appendValue appends a value of parameter i.
func (p *Protocol) appendValue(dst []byte, i int, value float64) []byte {
	if p.space.Labels(i) != nil {
		return appendJSON(dst, p.space.Format(i, value))
	}
	return append(dst, p.space.Format(i, value)...)
}

// appendDerivatives appends the field that asks for derivatives, if any are wanted.
func (p *Protocol) appendDerivatives(dst []byte, by []int) []byte {
	if len(by) == 0 {
		return dst
	}
	names := make([]string, len(by))
	for j, i := range by {
		names[j] = p.parameters[i]
	}
	return appendJSON(append(dst, `,"derivatives":`...), names)
}

func keyOf(name string) string { return string(appendJSON(nil, name)) + ":" }

func appendJSON[T string | []string](dst []byte, text T) []byte {
	encoded, _ := json.Marshal(text) // text always encodes
	return append(dst, encoded...)
}
