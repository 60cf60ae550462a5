package external

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Reply is an answer as JSON has it.
type Reply = job.Reply

// AppendReply appends an answer as a [Reply], the form that is sent and stored.
func (p *Protocol) AppendReply(dst []byte, a Answer) []byte {
	dst = strconv.AppendInt(append(dst, `{"id":`...), int64(a.ID), 10)
	if a.DerivativesError != "" {
		dst = appendJSON(append(dst, `,"derivatives_error":`...), a.DerivativesError)
	}
	if a.Error != "" {
		return append(appendJSON(append(dst, `,"error":`...), a.Error), '}')
	}
	dst = append(dst, `,"outputs":{`...)
	for _, o := range p.outputs {
		dst = append(dst, o.key...)
		if labels := p.labels[o.lo]; labels != nil {
			dst = append(appendJSON(dst, labels[int(a.Outputs[o.lo])]), ',')
		} else {
			dst = append(o.appendValue(dst, a.Outputs, 1), ',')
		}
	}
	if dst = closeList(dst, '}'); a.Jacobian == nil {
		return append(dst, '}')
	}
	dst = append(dst, `,"derivatives":{`...)
	for _, o := range p.outputs {
		dst = append(append(dst, o.key...), '{')
		for i, key := range p.keys {
			if o.knows(a.Jacobian[i:], len(p.keys)) {
				dst = append(o.appendValue(append(dst, key...), a.Jacobian[i:], len(p.keys)), ',')
			}
		}
		dst = append(closeList(dst, '}'), ',')
	}
	return append(closeList(dst, '}'), '}')
}

// knows reports whether any of the output's part of columns, which lie stride apart, is known.
func (o output) knows(columns []float64, stride int) bool {
	for c := o.lo; c < o.hi; c++ {
		if numeric.Finite(columns[c*stride]) {
			return true
		}
	}
	return false
}

// appendValue appends that part, as a number or a list.
func (o output) appendValue(dst []byte, columns []float64, stride int) []byte {
	if !o.series {
		return appendNumber(dst, columns[o.lo*stride])
	}
	dst = append(dst, '[')
	for c := o.lo; c < o.hi; c++ {
		dst = append(appendNumber(dst, columns[c*stride]), ',')
	}
	return closeList(dst, ']')
}

func appendNumber(dst []byte, x float64) []byte {
	if !numeric.Finite(x) {
		return append(dst, "null"...)
	}
	return strconv.AppendFloat(dst, x, 'g', -1, 64)
}

// object is a reply as a program wrote it, which is often looser than a [Reply].
type object = map[string]any

// newDecoder reads JSON that [nullify] has been over.
func newDecoder(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // 1e999 is a failed run, not broken JSON
	return decoder
}

// nullify puts null for the bare NaN and Infinity that many languages write
// into JSON, and that no decoder of it takes.
func nullify(text []byte) []byte {
	var out []byte
	copied, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"', c == '\n':
			quoted = c == '"' && !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c|' ' == 'n' || c|' ' == 'i'):
			for _, word := range []string{"nan", "infinity", "inf"} {
				if end := i + len(word); end <= len(text) && bytes.EqualFold(text[i:end], []byte(word)) {
					out = append(append(out, bytes.TrimRight(text[copied:i], "+-")...), "null"...)
					copied, i = end, end-1
					break
				}
			}
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// idOf returns the id of a reply, if it has one that is a run's number.
func idOf(reply object) (int, bool) {
	var id [1]float64
	if readNumbers(id[:], reply["id"]) != nil {
		return 0, false
	}
	return runNumber(id[0])
}

func runNumber(x float64) (int, bool) { return int(x), x >= 0 && x < 1<<53 && x == math.Trunc(x) }

// outputsOf finds a reply's outputs: under "outputs", or beside its id.
func (p *Protocol) outputsOf(reply object) (outputs any, found bool) {
	named := func(name string) bool {
		return slices.ContainsFunc(p.outputs, func(o output) bool { return o.name == name })
	}
	if inner, has := reply["outputs"]; has {
		if _, nested := inner.(object); nested || !named("outputs") {
			return inner, true
		}
	}
	for _, o := range p.outputs {
		if _, has := reply[o.name]; has {
			return reply, true
		}
	}
	return nil, false
}

// errorOf returns the failure that a reply reports, if any.
func (p *Protocol) errorOf(reply object) string {
	switch reason := reply["error"].(type) {
	case nil:
		return ""
	case string:
		return strings.TrimSpace(reason)
	case []any:
		if len(reason) == 0 {
			return ""
		}
	}
	text, _ := json.Marshal(reply["error"]) // it came from JSON
	if slices.ContainsFunc(p.outputs, func(o output) bool { return o.name == "error" }) || string(text) == "false" || string(text) == "0" {
		return ""
	}
	return string(text)
}

// read returns the answer that a reply gives to a run. An error means that the
// reply does not fit the model; a run that failed is an answer.
func (p *Protocol) read(id int, reply object) (Answer, error) {
	if reason := p.errorOf(reply); reason != "" {
		return failed(id, reason), nil
	}
	answer := Answer{ID: id, Outputs: make([]float64, len(p.columns))}
	outputs, found := p.outputsOf(reply)
	if !found {
		return answer, errors.New(`the answer has neither "outputs" nor "error"`)
	}
	if err := p.readOutputs(answer.Outputs, outputs); err != nil {
		return answer, err
	}
	if err := p.readDerivatives(&answer, reply["derivatives"]); err != nil {
		return answer, err
	}
	if reason, ok := reply["derivatives_error"].(string); ok {
		answer.DerivativesError = oneLine(reason)
	}
	return p.checked(answer), nil
}

func (p *Protocol) readOutputs(dst []float64, outputs any) error {
	named, ok := outputs.(object)
	if !ok {
		return about("outputs", p.readColumns(dst, 0, outputs))
	}
	for _, o := range p.outputs {
		value, has := named[o.name]
		if !has {
			return fmt.Errorf("the answer has no output %q; it has %.200q", o.name, slices.Sorted(maps.Keys(named)))
		}
		if err := p.readColumns(dst[o.lo:o.hi], o.lo, value); err != nil {
			return about(o.name, err)
		}
	}
	return nil
}

var errDerivatives = errors.New(`derivatives must be written like {"y": {"x": 2.5}}`)

func (p *Protocol) readDerivatives(answer *Answer, derivatives any) error {
	byOutput, ok := derivatives.(object)
	if !ok {
		if list, isList := derivatives.([]any); derivatives == nil || isList && isNames(list) {
			return nil // a reply may be its request with outputs added
		}
		return errDerivatives
	}
	for _, o := range p.outputs {
		byParameter, ok := byOutput[o.name].(object)
		if !ok && byOutput[o.name] != nil {
			return errDerivatives
		}
		values := make([]float64, o.hi-o.lo)
		for _, name := range slices.Sorted(maps.Keys(byParameter)) {
			parameter := slices.Index(p.parameters, name)
			if parameter < 0 {
				return fmt.Errorf("there is a derivative by %.60q, which is no parameter%s", name, fault.Suggest(name, p.parameters))
			}
			if err := readNumbers(values, byParameter[name]); err != nil {
				return about(table.DerivativeColumn(o.name, name), err)
			}
			for i, value := range values {
				p.setDerivative(answer, o.lo+i, parameter, value)
			}
		}
	}
	return nil
}

func isNames(list []any) bool {
	return !slices.ContainsFunc(list, func(item any) bool {
		_, isText := item.(string)
		return !isText
	})
}

// readNumbers fills dst from a number or a list. A lone null leaves all unknown.
func readNumbers(dst []float64, value any) error {
	list, isList := value.([]any)
	switch {
	case value == nil:
		list = make([]any, len(dst))
	case !isList:
		list = []any{value}
	}
	if len(list) != len(dst) {
		return fmt.Errorf("has %s, and the spec wants %d", english.Plural(len(list), "value", ""), len(dst))
	}
	for i, item := range list {
		switch item := item.(type) {
		case json.Number:
			dst[i], _ = item.Float64() // infinite if out of range
		case float64:
			dst[i] = item
		case nil:
			dst[i] = math.NaN()
		case bool:
			if dst[i] = 0; item {
				dst[i] = 1
			}
		default:
			text, _ := json.Marshal(item) // it came from JSON
			return fmt.Errorf("is %s, not a number", shorten(string(text), 60))
		}
	}
	return nil
}

func about(subject string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", subject, err)
}
