package strict

import (
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Plain reads a document of no known type into values that JSON can hold. Keys,
// dates and labels such as 007 stay text.
func Plain(data []byte) (map[string]any, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	keepText(doc.root)
	var fields map[string]any
	err = doc.root.Decode(&fields)
	return fields, fault.Under("", err)
}

var zeroPadded = regexp.MustCompile(`^0\d+$`)

func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.ShortTag() != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.ShortTag() == "!!timestamp" || zeroPadded.MatchString(child.Value)) {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}
