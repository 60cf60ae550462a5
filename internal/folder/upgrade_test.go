package folder

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

func TestADesignKeepsTheCriterionThatItBeganWith(t *testing.T) {
	const spec = "kind: design\nsize: 40\nparameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]\n"
	released := testkit.Must(os.ReadFile("testdata/v1/job.json"))
	for name, c := range map[string]struct {
		record  []byte
		text    string
		resumed bool
	}{
		"the same text":     {released, spec, true},
		"another seed":      {released, spec + "seed: 2", false},
		"another criterion": {released, spec + "criterion: variance", false},
		"a later record":    {bytes.Replace(released, []byte(`"version":1`), []byte(`"version":2`), 1), spec, false},
	} {
		dir := t.TempDir()
		testkit.Check(t, os.Mkdir(filepath.Join(dir, privateDir), 0o777))
		testkit.Check(t, os.WriteFile(filepath.Join(dir, privateDir, recordFile), c.record, 0o666))
		f, source := testkit.Must(Open(dir)), Source{Text: []byte(c.text)}
		_, j, err := source.Plan(t.Context())
		testkit.Check(t, err)
		begun, _ := f.AsBegun(t.Context(), source, j)
		_, j, err = begun.Plan(t.Context())
		testkit.Check(t, err)
		if _, err := f.Claim(j); (err == nil) != c.resumed {
			t.Errorf("%s gave %v", name, err)
		}
		testkit.Check(t, f.Close())
	}
}
