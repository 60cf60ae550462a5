package kind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Output is all that a finished job leaves.
type Output struct {
	Result job.Result
	// Files holds result.json, spec.json and the kind's data files.
	Files map[string][]byte
}

// File is a [job.Files] over the output.
func (o *Output) File(name string) ([]byte, error) {
	data, ok := o.Files[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return data, nil
}

// AddJSON adds a file that people read too.
func (o *Output) AddJSON(name string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // keeps a rule's < and && legible
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	o.Files[name] = text.Bytes()
	return nil
}
