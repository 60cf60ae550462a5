package deploy_test

import (
	"slices"
	"strings"
	"testing"
)

// No test builds the image, so a package that .dockerignore hides would go unseen.
func TestBuildContextHoldsEveryPackage(t *testing.T) {
	t.Parallel()
	const module = "github.com/gamut-sim/gamut/"
	allowed := strings.Fields(string(readFile(t, "../.dockerignore")))
	packages := output(t, command(t, "go", "list", "-deps", module+"cmd/gamut"))
	for name := range strings.FieldsSeq(string(packages)) {
		path, ours := strings.CutPrefix(name, module)
		if top, _, _ := strings.Cut(path, "/"); ours && !slices.Contains(allowed, "!"+top) {
			t.Errorf(".dockerignore hides %s", path)
		}
	}
}
