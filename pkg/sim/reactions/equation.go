package reactions

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Term is a state on one side of a reaction.
type Term struct {
	// Coefficient is an expression, and "1" if none was written.
	Coefficient, State string
}

// Equation is what a reaction takes and what it makes.
type Equation struct{ Reactants, Products []Term }

// term is a coefficient (a number, a name or an expression in brackets), and a name.
var term = regexp.MustCompile(`^(?:(\d+\.?\d*|\.\d+|\(.*\))\s*\*?|(\S+?)(?:\s*\*|\s))?\s*([^\s*()]+)$`)

var typeset = strings.NewReplacer("→", "->", "⟶", "->", "-->", "->")

// ParseEquation reads text such as "S + I -> 2 I".
func ParseEquation(text string) (e Equation, err error) {
	sides := split(typeset.Replace(text), "->")
	switch {
	case strings.HasSuffix(sides[0], "<") || strings.Contains(text, "<=>") || strings.ContainsAny(text, "⇌↔"):
		return e, errors.New("goes both ways; write each direction as a reaction with its own rate")
	case len(sides) != 2:
		return e, errors.New("needs one arrow, as in S + I -> 2 I")
	}
	if e.Reactants, err = parseSide(sides[0]); err != nil {
		return e, err
	}
	if e.Products, err = parseSide(sides[1]); err == nil && len(e.Reactants)+len(e.Products) == 0 {
		err = errors.New("takes nothing and makes nothing")
	}
	return e, err
}

func parseSide(text string) (terms []Term, err error) {
	if text = strings.TrimSpace(text); text == "" || text == "0" || text == "∅" {
		return nil, nil
	}
	for _, part := range split(text, "+") {
		found := term.FindStringSubmatch(strings.TrimSpace(part))
		if found == nil || !autodiff.IsName(found[3]) {
			return nil, fmt.Errorf("expected a state, or a number and a state as in 2 I, found %.40q", strings.TrimSpace(part))
		}
		t := Term{found[1] + found[2], found[3]}
		if t.Coefficient == "" {
			t.Coefficient = "1"
		}
		terms = append(terms, t)
	}
	return terms, nil
}

// split cuts text at each separator that is outside brackets.
func split(text, separator string) (parts []string) {
	depth, start := 0, 0
	for i, mark := range text {
		switch {
		case mark == '(':
			depth++
		case mark == ')':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], separator):
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
	}
	return append(parts, text[start:])
}

// String returns the text that [ParseEquation] reads.
func (e Equation) String() string {
	side := func(terms []Term) string {
		texts := make([]string, len(terms))
		for i, t := range terms {
			texts[i] = "(" + t.Coefficient + ") " + t.State
		}
		return strings.Join(texts, " + ")
	}
	return side(e.Reactants) + " -> " + side(e.Products)
}
