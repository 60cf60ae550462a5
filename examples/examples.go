// Package examples holds the example specs. Each opens with a one-line comment
// that says what it shows.
package examples

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// SIR is the example that gamut demo runs.
//
//go:embed sir.yaml
var SIR string

// Example is a spec to start from.
type Example struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Text    string `json:"text"`
}

// List returns every example, in the order of their file names.
func List() []Example {
	paths, _ := fs.Glob(files, "*.yaml") // embedded files cannot fail to read
	list := make([]Example, len(paths))
	for i, path := range paths {
		text, _ := files.ReadFile(path)
		first, _, _ := strings.Cut(string(text), "\n")
		list[i] = Example{strings.TrimSuffix(path, ".yaml"), strings.Trim(first, "# \r"), string(text)}
	}
	return list
}
