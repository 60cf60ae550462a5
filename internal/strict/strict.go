// Package strict reads YAML or JSON into a struct by its json tags, and lists
// every unknown field and every value of the wrong type under its path.
package strict

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// The walk follows the target's type, which bounds its depth. These bound the
// rest, which aliases could otherwise multiply.
const (
	maxValues = 500_000
	maxFaults = 100
)

// Decode reads one document into the struct that target points to. It fills
// in all that it can, even when it returns a [fault.List].
//
// A scalar read into a string keeps its text as written, so that the name y,
// the label 007 and the expression 1e-3 arrive unchanged.
func Decode(data []byte, target any) error {
	document, err := Parse(data)
	if err != nil {
		return err
	}
	return document.Decode(target)
}

// Decode is the function [Decode], for a document that has been parsed.
func (doc *Document) Decode(target any) error {
	d := decoder{textLeft: 16*doc.size + 1<<20}
	d.value(doc.root, reflect.ValueOf(target).Elem(), "")
	if d.values > maxValues || d.textLeft < 0 {
		return fault.New("", "the document holds more than %d values, or its aliases repeat too much text", maxValues)
	}
	return d.faults.Err()
}

type decoder struct {
	faults   fault.List
	values   int
	textLeft int
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (d *decoder) value(n *yaml.Node, v reflect.Value, path string) {
	n = resolve(n)
	d.values++
	d.textLeft -= len(n.Value)
	if isNull(n) || d.values > maxValues || d.textLeft < 0 || len(d.faults) >= maxFaults {
		return
	}
	if custom, ok := reflect.TypeAssert[json.Unmarshaler](v.Addr()); ok {
		d.faults.Nest(path, unmarshal(n, custom))
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), path)
	case reflect.Struct, reflect.Map:
		if d.expect(n, yaml.MappingNode, path, "a mapping of names to values") {
			d.mapping(n, v, path)
		}
	case reflect.Slice:
		if d.expect(n, yaml.SequenceNode, path, "a list") {
			v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
			for i, item := range n.Content {
				d.value(item, v.Index(i), fault.Index(path, i))
			}
		}
	default:
		d.scalar(n, v, path)
	}
}

// unmarshal serves the types that take one of several shapes.
func unmarshal(n *yaml.Node, custom json.Unmarshaler) error {
	if holdsMapping(n, map[*yaml.Node]bool{}) {
		// None takes a mapping, and YAML would compare all its keys in pairs.
		return custom.UnmarshalJSON([]byte("{}"))
	}
	var generic any
	if err := n.Decode(&generic); err != nil {
		return err
	}
	text, err := json.Marshal(generic)
	if err != nil {
		return errors.New("must hold finite numbers and text only")
	}
	return custom.UnmarshalJSON(text)
}

func holdsMapping(n *yaml.Node, seen map[*yaml.Node]bool) bool {
	if n = resolve(n); n.Kind != yaml.SequenceNode || seen[n] {
		return n.Kind == yaml.MappingNode
	}
	seen[n] = true
	return slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return holdsMapping(item, seen) })
}

func (d *decoder) expect(n *yaml.Node, kind yaml.Kind, path, want string) bool {
	if n.Kind != kind {
		d.wrong(n, path, want)
	}
	return n.Kind == kind
}

func (d *decoder) wrong(n *yaml.Node, path, want string) {
	found := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list"}[n.Kind]
	if found == "" {
		found = strconv.Quote(fault.Clip(n.Value))
	}
	d.faults.Add(path, "must be %s, not %s", want, found)
}

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, path string) {
	switch {
	case v.Kind() == reflect.String:
		if d.expect(n, yaml.ScalarNode, path, "text") {
			v.SetString(n.Value)
		}
	case v.Kind() == reflect.Bool:
		if n.Decode(v.Addr().Interface()) != nil {
			d.wrong(n, path, "true or false")
		}
	case v.CanFloat():
		if x, ok := number(n); ok {
			v.SetFloat(x)
		} else {
			d.wrong(n, path, "a finite number")
		}
	default:
		if i, ok := integer(n); ok && !v.OverflowInt(i) {
			v.SetInt(i)
		} else {
			d.wrong(n, path, "a whole number")
		}
	}
}

// number reads decimal text, so that 010 is ten and not YAML's octal eight.
func number(n *yaml.Node) (float64, bool) {
	x, err := strconv.ParseFloat(n.Value, 64)
	return x, err == nil && numeric.Finite(x)
}

// integer also takes 1e4 and 10_000.
func integer(n *yaml.Node) (int64, bool) {
	if i, err := strconv.ParseInt(n.Value, 10, 64); err == nil {
		return i, true
	}
	x, ok := number(n)
	return int64(x), ok && x == math.Trunc(x) && math.Abs(x) <= 1<<53
}
