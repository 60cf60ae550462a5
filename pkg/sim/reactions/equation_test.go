package reactions_test

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/sim/reactions"
)

func TestParseEquation(t *testing.T) {
	for text, want := range map[string]string{
		"S + I -> 2 I":           "(1) S + (1) I -> (2) I",
		"2A→3*B2":                "(2) A -> (3) B2",
		"-> X":                   " -> (1) X",
		"X --> ∅":                "(1) X -> ",
		"gene -> gene + burst P": "(1) gene -> (1) gene + (burst) P",
		"0 -> (n + 1)*α + .5 k1": " -> ((n + 1)) α + (.5) k1",
		"A = B":                  "needs one arrow",
		"A -> B -> C":            "needs one arrow",
		"A <-> B":                "goes both ways",
		"->":                     "takes nothing",
		"A + -> B":               "expected a state",
		"A -> 2":                 "expected a state",
		"A -> B C D":             "expected a state",
	} {
		e, err := reactions.ParseEquation(text)
		if err == nil && e.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %q and %v, want %q", text, e, err, want)
		}
	}
}
