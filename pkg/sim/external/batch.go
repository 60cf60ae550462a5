package external

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Form is how runs and answers are put on lines. The batch form is the plain
// one with a list, an item for each run, in place of every value:
//
//	{"id": [7, 8], "seed": [123, 456], "parameters": {"a": [0.25, 0.5]}}
//	{"id": [7, 8], "outputs": {"y": [1.5, null]}, "error": [null, "diverged"]}
type Form int

// The forms. Packed is the batch form with its parameters' numbers in binary.
const (
	Plain Form = iota
	Batch
	Packed
)

// form is a protocol in one of its forms.
type form struct {
	*Protocol
	Form
}

func (f form) batched() bool { return f.Form != Plain }

// longestBatch bounds the line that answers a batch.
const longestBatch = 1 << 30

func (f form) longestLine() int {
	if f.batched() {
		return longestBatch
	}
	return longestAnswer
}

// runsPerTask is about how many values one goroutine encodes at a time.
const runsPerTask = 512

// appendLine appends the line that asks for runs, which all want the same derivatives.
func (f form) appendLine(dst []byte, runs []Run) []byte {
	if !f.batched() {
		return append(f.AppendRun(dst, runs[0]), '\n')
	}
	columns := make([][]byte, len(f.parameters))
	parallel.Each(len(columns), runsPerTask/max(len(runs), 1), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if f.Form == Packed && f.space.Labels(i) == nil {
				columns[i] = appendPacked(nil, lists.Map(runs, func(run Run) float64 { return run.Point[i] }))
			} else {
				columns[i] = appendList(nil, runs, func(dst []byte, run Run) []byte { return f.appendValue(dst, i, run.Point[i]) })
			}
		}
	})
	dst = appendList(append(dst, `{"id":`...), runs, func(dst []byte, run Run) []byte { return strconv.AppendInt(dst, int64(run.ID), 10) })
	dst = appendList(append(dst, `,"seed":`...), runs, func(dst []byte, run Run) []byte { return strconv.AppendInt(dst, int64(run.Seed), 10) })
	dst = append(dst, `,"parameters":{`...)
	for i, key := range f.keys {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(dst, key...), columns[i]...)
	}
	if dst = append(dst, '}'); len(runs) > 0 {
		dst = f.appendDerivatives(dst, runs[0].By)
	}
	return append(dst, "}\n"...)
}

// appendList appends a list with an item for each run.
func appendList[T any](dst []byte, runs []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(slices.Grow(dst, len(runs)*len("-0.12345678901234567,")), '[')
	for _, run := range runs {
		dst = append(appendItem(dst, run), ',')
	}
	return closeList(dst, ']')
}

// closeList ends a list or an object whose items each have a comma after them.
func closeList(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte{','}), bracket)
}

// firstID returns the id of the first run that a reply answers.
func (f form) firstID(reply object) (int, bool) {
	if ids, isList := reply["id"].([]any); f.batched() && isList && len(ids) > 0 {
		reply = object{"id": ids[0]}
	}
	return idOf(reply)
}

// readAnswers is [Protocol.read] for the reply to a line.
func (f form) readAnswers(runs []Run, reply object) ([]Answer, error) {
	if !f.batched() {
		answer, err := f.read(runs[0].ID, reply)
		return []Answer{answer}, err
	}
	s := splitter{runs: len(runs)}
	one := f.split(&s, reply)
	if s.err != nil {
		return nil, s.err
	}
	answers := make([]Answer, len(runs))
	for i, run := range runs {
		s.pick(i)
		if id, ok := idOf(one); !ok || id != run.ID {
			return nil, errors.New("the answer must repeat the batch's ids, in their order")
		}
		var err error
		if answers[i], err = f.read(run.ID, one); err != nil {
			answers[i] = failed(run.ID, err.Error())
		}
	}
	return answers, nil
}

// split returns the reply in which s shows one run of a batch at a time.
func (p *Protocol) split(s *splitter, reply object) object {
	one := object{}
	s.bind(one, "id", "id", reply["id"])
	for _, key := range []string{"error", "derivatives_error"} {
		if _, isList := reply[key].([]any); isList {
			s.bind(one, key, key, reply[key])
		} else {
			one[key] = reply[key] // it speaks for all
		}
	}
	outputs, isNamed := reply["outputs"].(object)
	if !isNamed {
		return one
	}
	derivatives, _ := reply["derivatives"].(object)
	values, slopes := object{}, object{}
	for _, o := range p.outputs {
		if value, has := outputs[o.name]; has {
			s.bind(values, o.name, o.name, value)
		}
		if byParameter, has := derivatives[o.name].(object); has {
			own := object{}
			for name, value := range byParameter {
				s.bind(own, name, table.DerivativeColumn(o.name, name), value)
			}
			slopes[o.name] = own
		}
	}
	if one["outputs"] = values; len(slopes) > 0 {
		one["derivatives"] = slopes
	}
	return one
}

// splitter fills the fields of one run's reply from the lists of a batch's.
type splitter struct {
	runs   int
	fields []listField
	err    error
}

type listField struct {
	into  object
	key   string
	items []any
}

// bind ties into[key] to a list with an item for each run. A batch of one may
// have the item alone, as R and MATLAB write it.
func (s *splitter) bind(into object, key, subject string, value any) {
	items, isList := value.([]any)
	if numbers, isPacked := unpack(value); isPacked {
		items = deal(numbers, s.runs)
	} else if !isList || s.runs == 1 && len(items) != 1 {
		items = []any{value}
	}
	if len(items) != s.runs && s.err == nil {
		s.err = fmt.Errorf("%s has %s, and the batch has %d runs", subject, english.Plural(len(items), "value", ""), s.runs)
	}
	s.fields = append(s.fields, listField{into, key, items})
}

func (s *splitter) pick(run int) {
	for _, field := range s.fields {
		field.into[field.key] = field.items[run]
	}
}
