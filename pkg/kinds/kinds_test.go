package kinds_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestEveryKindReadsRunsByTheSameRules(t *testing.T) {
	const header, clean = "X1,y,error;", "0.1,1,;0.3,2,;0.5,4,;0.9,3,"
	const untidy = clean + ";,7,;0.7,,crashed;0.8,Inf,"
	for name, rest := range map[string]string{
		"explore": "budget: {runs: 100}\nsamples: 20\n" + kindtest.Formula(1, "x1"),
		"design":  "size: 1\n" + kindtest.UnitParameters(1),
		"emulate": kindtest.UnitParameters(1),
	} {
		b := kindtest.New(t)
		out := b.Run(name, "kind: %s\ndata: %s\n%s", name, kindtest.Inline(header+untidy), rest)
		notes := strings.Join(out.Result.Head().Notes, "\n")
		for _, want := range []string{"1 in all, from row 6 on", "y is infinite in row 8"} {
			if !strings.Contains(notes, want) {
				t.Errorf("%s does not note %q: %s", name, want, notes)
			}
		}
		if written, ok := out.Files[job.RunsFile]; ok && !bytes.Contains(written, []byte(",crashed\n")) {
			t.Errorf("%s lost the reason for a failure:\n%.300s", name, written)
		}
	}
}

func TestAFieldOfAnotherKindIsNamed(t *testing.T) {
	b := kindtest.New(t)
	b.Refuses("{kind: design, replicates: 2}", "replicates: belongs to explore and simulate jobs, not to design")
	b.Refuses("{kind: emulate, model: {builtin: sir}}", "model: belongs to explore, design, simulate, ")
	b.Refuses("{kind: design, warp: false}", "warp: needs a model or data")
	b.Refuses("{knd: design, size: 2}", `knd: is not a known field; did you mean "kind"?`)
	// A generated client may write every field that it knows.
	b.Run("empty", "kind: design\nsize: 2\nsamples: 0\nmodel: null\n%s", kindtest.UnitParameters(1))
}
