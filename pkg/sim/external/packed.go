package external

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// A batch's list of numbers may be packed as {"float64": BASE64}, of little-endian
// numbers. Writing and reading digits is otherwise most of the cost of a cheap run.
const packedKey = "float64"

func appendPacked(dst []byte, numbers []float64) []byte {
	dst = append(dst, `{"`+packedKey+`":"`...)
	return append(base64.StdEncoding.AppendEncode(dst, numeric.Pack(numbers)), `"}`...)
}

// unpack returns the numbers of a value, if it is a packed list.
func unpack(value any) (numbers []float64, ok bool) {
	fields, _ := value.(object)
	text, isText := fields[packedKey].(string)
	packed, err := base64.StdEncoding.DecodeString(text)
	return numeric.Unpack(packed), isText && err == nil && len(packed)%8 == 0
}

// deal shares numbers evenly among runs if it can, and else gives each its own item.
func deal(numbers []float64, runs int) []any {
	items := lists.Map(numbers, func(x float64) any { return x })
	if len(items) <= runs || len(items)%runs != 0 {
		return items
	}
	return lists.Map(slices.Collect(slices.Chunk(items, len(items)/runs)), func(series []any) any { return series })
}

// AppendBatch appends runs, which all want the same derivatives, as a line in the packed form.
func (p *Protocol) AppendBatch(dst []byte, runs []Run) []byte {
	return form{p, Packed}.appendLine(dst, runs)
}

// AppendAnswers appends answers as the reply to a batch, with their numbers packed.
func (p *Protocol) AppendAnswers(dst []byte, answers []Answer) []byte {
	if len(answers) == 1 {
		return p.AppendReply(dst, answers[0])
	}
	dst = appendList(append(dst, `{"id":`...), answers, func(dst []byte, a Answer) []byte { return strconv.AppendInt(dst, int64(a.ID), 10) })
	texts := func(key string, of func(Answer) string) {
		if slices.ContainsFunc(answers, func(a Answer) bool { return of(a) != "" }) {
			dst = appendJSON(append(append(dst, ','), keyOf(key)...), lists.Map(answers, of))
		}
	}
	texts("error", func(a Answer) string { return a.Error })
	texts("derivatives_error", func(a Answer) string { return a.DerivativesError })

	outputs := gather(answers, len(p.columns), func(a Answer) []float64 { return a.Outputs })
	dst = append(dst, `,"outputs":{`...)
	for _, o := range p.outputs {
		dst = append(p.appendOutput(append(dst, o.key...), o, o.among(outputs, 0, 1)), ',')
	}
	if dst = closeList(dst, '}'); !slices.ContainsFunc(answers, func(a Answer) bool { return a.Jacobian != nil }) {
		return append(dst, '}')
	}
	jacobians := gather(answers, len(p.columns)*len(p.keys), func(a Answer) []float64 { return a.Jacobian })
	dst = append(dst, `,"derivatives":{`...)
	for _, o := range p.outputs {
		dst = append(append(dst, o.key...), '{')
		for i, key := range p.keys {
			if slopes := o.among(jacobians, i, len(p.keys)); slices.ContainsFunc(slopes, numeric.Finite) {
				dst = append(appendPacked(append(dst, key...), slopes), ',')
			}
		}
		dst = append(closeList(dst, '}'), ',')
	}
	return append(closeList(dst, '}'), '}')
}

// appendOutput writes labels as text, since one may look like another's place.
func (p *Protocol) appendOutput(dst []byte, o output, values []float64) []byte {
	labels := p.labels[o.lo]
	if labels == nil {
		return appendPacked(dst, values)
	}
	return appendList(dst, values, func(dst []byte, place float64) []byte {
		if !numeric.Finite(place) {
			return append(dst, "null"...)
		}
		return appendJSON(dst, labels[int(place)])
	})
}

// among returns the output's part of each row, whose columns lie stride apart from first.
func (o output) among(m rows.Matrix, first, stride int) []float64 {
	values := make([]float64, 0, m.Rows*(o.hi-o.lo))
	for row := range m.Rows {
		for c := o.lo; c < o.hi; c++ {
			values = append(values, m.At(row, first+c*stride))
		}
	}
	return values
}

// ReadBatch undoes [Protocol.AppendBatch].
func (p *Protocol) ReadBatch(line []byte) ([]Run, error) {
	var batch struct {
		ID          []int
		Seed        []int32
		Parameters  object
		Derivatives []string
	}
	if err := json.Unmarshal(line, &batch); err != nil {
		return nil, err
	}
	n, width := len(batch.ID), len(p.parameters)
	if len(batch.Seed) != n {
		return nil, fmt.Errorf("%d runs have %d seeds", n, len(batch.Seed))
	}
	points := make([]float64, n*width)
	var by []int
	for i, name := range p.parameters {
		values, _ := unpack(batch.Parameters[name])
		labels := p.space.Labels(i)
		if labels != nil {
			items, _ := batch.Parameters[name].([]any)
			values = lists.Map(items, func(item any) float64 {
				label, _ := item.(string)
				return float64(slices.Index(labels, label))
			})
		}
		if len(values) != n || labels != nil && slices.Contains(values, -1) {
			return nil, fmt.Errorf("the runs lack values of the parameter %q that its spec allows", name)
		}
		for row, value := range values {
			points[row*width+i] = value
		}
		if slices.Contains(batch.Derivatives, name) {
			by = append(by, i)
		}
	}
	runs := make([]Run, n)
	for row := range runs {
		runs[row] = Run{batch.ID[row], batch.Seed[row], points[row*width:][:width:width], by}
	}
	return runs, nil
}
