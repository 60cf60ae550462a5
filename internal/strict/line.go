package strict

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/pkg/fault"
)

var syntaxLine = regexp.MustCompile(`^line (\d+):`)

// Lines returns the line of the document that each fault is on, from 1. A field
// that is missing takes the line of its nearest parent, or 0 if it has none.
func Lines(data []byte, faults fault.List) []int {
	lines := make([]int, len(faults))
	root, err := parse(data)
	for i, f := range faults {
		if err == nil {
			lines[i] = lineOf(root, f.Field)
		} else if match := syntaxLine.FindStringSubmatch(f.Message); match != nil {
			lines[i], _ = strconv.Atoi(match[1])
		}
	}
	return lines
}

func lineOf(n *yaml.Node, path string) (line int) {
	for path != "" {
		mark, value, rest := descend(resolve(n), path)
		if mark == nil {
			break
		}
		line, n, path = mark.Line, value, strings.TrimPrefix(rest, ".")
	}
	return line
}

// descend takes the first step of path. mark is the key or item that it names.
func descend(n *yaml.Node, path string) (mark, value *yaml.Node, rest string) {
	if n.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(n.Content) {
			return n.Content[i], n.Content[i], rest
		}
		return nil, nil, ""
	}
	// A key may hold a dot, so the longest wins; of two alike, the repeat does.
	for i := 0; i+1 < len(n.Content); i += 2 {
		after, ok := strings.CutPrefix(path, fault.Clip(resolve(n.Content[i]).Value))
		whole := ok && len(after) < len(path) && (after == "" || after[0] == '.' || after[0] == '[')
		if whole && (mark == nil || len(after) <= len(rest)) {
			mark, value, rest = n.Content[i], n.Content[i+1], after
		}
	}
	return mark, value, rest
}
