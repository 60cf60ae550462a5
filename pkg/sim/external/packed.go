package external

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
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
