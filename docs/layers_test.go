package docs_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

const module = "github.com/gamut-sim/gamut/"

// imports returns what each of Gamut's packages imports of the others.
func imports(t *testing.T, field string) map[string][]string {
	listing := testkit.Must(exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output())
	found := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		var own []string
		for word := range strings.FieldsSeq(line) {
			if name, ok := strings.CutPrefix(word, module); ok {
				own = append(own, name)
			}
		}
		found[own[0]] = own[1:]
	}
	return found
}

// The order is that of the table in architecture.md, so the two cannot differ.
func TestImportsGoOneWay(t *testing.T) {
	rank := map[string]int{}
	page := string(testkit.Must(os.ReadFile("architecture.md")))
	for i, row := range regexp.MustCompile("(?m)^\\| (`(?:cmd|api|pkg|internal)\\b[^|]*)").FindAllStringSubmatch(page, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(row[1], -1) {
			rank[name[1]] = i + 1
		}
	}
	rankOf := func(name string) int {
		for name != "." && rank[name] == 0 {
			name = path.Dir(name)
		}
		return rank[name]
	}
	for name, imported := range imports(t, "Imports") {
		if strings.HasSuffix(name, "test") || !strings.HasPrefix(name, "pkg/") && !strings.HasPrefix(name, "internal/") {
			continue
		}
		if rankOf(name) == 0 {
			t.Errorf("architecture.md does not list %s", name)
		}
		for _, other := range imported {
			if rankOf(other) < rankOf(name) {
				t.Errorf("%s imports %s, which stands above it", name, other)
			}
		}
	}
}

func TestTheClientNeedsNoAlgorithm(t *testing.T) {
	if got := imports(t, "Deps")["pkg/client"]; !slices.Equal(got, []string{"pkg/fault", "pkg/job"}) {
		t.Errorf("the client depends on %v", got)
	}
}
