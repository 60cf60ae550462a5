package strict

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Document is text that has been parsed, so that its top fields can decide what
// to decode it into.
type Document struct {
	root *yaml.Node
	size int
}

// Parse reads one document. Its error is a [fault.List].
func Parse(data []byte) (*Document, error) {
	root, err := parse(data)
	if err != nil {
		return nil, fault.New("", "%s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return &Document{root, len(data)}, nil
}

// Keys lists the top fields, as far as a list of their faults could go.
func (doc *Document) Keys() (keys []string) {
	for i := 0; doc.root.Kind == yaml.MappingNode && i < min(len(doc.root.Content), 4*maxFaults); i += 2 {
		keys = append(keys, resolve(doc.root.Content[i]).Value)
	}
	return keys
}

func (doc *Document) field(key string) *yaml.Node {
	if i := slices.Index(doc.Keys(), key); i >= 0 {
		return resolve(doc.root.Content[2*i+1])
	}
	return &yaml.Node{Kind: yaml.ScalarNode}
}

// Text returns a top field's text, if it is a scalar.
func (doc *Document) Text(key string) string { return doc.field(key).Value }

// Gives reports whether a top field is there, and is not null, empty text or 0.
func (doc *Document) Gives(key string) bool {
	n := doc.field(key)
	x, isNumber := number(n)
	return n.Kind != yaml.ScalarNode || !isNull(n) && n.Value != "" && (!isNumber || x != 0)
}

// Delete removes a top field.
func (doc *Document) Delete(key string) {
	if i := slices.Index(doc.Keys(), key); i >= 0 {
		doc.root.Content = slices.Delete(doc.root.Content, 2*i, 2*i+2)
	}
}
