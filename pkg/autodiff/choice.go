package autodiff

import (
	"slices"
	"strings"
)

// ParseChoice is [Scope.Parse] for an expression that picks one of some labels,
// such as x > 1 ? "high" : "low". The node's value is the label's index.
func (s *Scope) ParseChoice(text string, labels []string) (Node, error) {
	tree, err := parse(text)
	if err == nil {
		err = s.numberLabels(tree, labels)
	}
	if err != nil {
		return Zero, err
	}
	return s.lower(tree)
}

// numberLabels lowers the ends of every branch, which must be labels.
func (s *Scope) numberLabels(e *syntax, labels []string) error {
	if len(e.args) == 3 && (e.text == "?" || e.isCall && e.text == "if") {
		if err := s.numberLabels(e.args[1], labels); err != nil {
			return err
		}
		return s.numberLabels(e.args[2], labels)
	}
	text := e.text
	if e.kind == label {
		text = text[1 : len(text)-1]
	} else if e.kind != number {
		return e.errorf(`an output with choices must pick one of them in quotes, as in x > 1 ? "a" : "b"`)
	}
	index := slices.Index(labels, text)
	if index < 0 {
		return e.errorf("%.40q is not among the choices, which are %.200s", text, strings.Join(labels, ", "))
	}
	s.lowered[e] = s.graph.Const(float64(index))
	return nil
}
