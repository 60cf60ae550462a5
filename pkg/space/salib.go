package space

import (
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// FromSALib reads a SALib parameter file.
func FromSALib(data []byte) ([]Parameter, error) {
	var parameters []Parameter
	for line := range strings.Lines(string(data)) {
		f := strings.Fields(line)
		if len(f) != 3 {
			return nil, fault.New("", "a row needs a name, a lower and an upper bound")
		}
		least, ok1 := table.ParseNumber(f[1])
		most, ok2 := table.ParseNumber(f[2])
		if !ok1 || !ok2 {
			return nil, fault.New("", "the bounds of %q are not numbers", f[0])
		}
		parameters = append(parameters, Parameter{Name: f[0], Min: &least, Max: &most})
	}
	return parameters, nil
}
