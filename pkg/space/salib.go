package space

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The columns of a SALib parameter file. The last two are optional.
const (
	salibName = iota
	salibLower
	salibUpper
	_ // the group, which only sensitivity analysis needs
	salibDistribution
)

// FromSALib reads a SALib parameter file. Of SALib's distributions it takes
// unif and logunif; in the others the two numbers are not bounds.
func FromSALib(data []byte) ([]Parameter, error) {
	t, err := table.Read(data, table.Options{Headerless: true})
	if err != nil {
		return nil, err
	}
	columns := len(t.Names())
	if t.Len() == 0 || t.Len() > MaxParameters || columns <= salibUpper || columns > salibDistribution+1 {
		return nil, fault.New("", "a SALib file has 1 to %d rows, each with a name, a lower and an upper bound, and perhaps a group and a distribution", MaxParameters)
	}
	var faults fault.List
	lower, err := t.Numbers(salibLower)
	faults.Nest("", err)
	upper, err := t.Numbers(salibUpper)
	if faults.Nest("", err); len(faults) > 0 {
		return nil, faults
	}
	parameters := make([]Parameter, t.Len())
	for r, name := range t.Text(salibName) {
		parameters[r] = Parameter{Name: name, Min: &lower[r], Max: &upper[r]}
		if gap := slices.IndexFunc([]float64{lower[r], upper[r]}, math.IsNaN); gap >= 0 {
			faults.Nest("", t.Fault(r, salibLower+gap, "the bound is missing"))
		}
	}
	// A distribution is often written without a group, and so in its place.
	for r, word := range t.Text(columns - 1) {
		switch {
		case word == "logunif":
			parameters[r].Scale = "log"
		case slices.Contains([]string{"norm", "lognorm", "truncnorm", "triang", "weibull"}, word),
			columns > salibDistribution && !slices.Contains([]string{"unif", "NA", ""}, word):
			faults.Nest("", t.Fault(r, columns-1, "the distribution %.20q is not a range; give bounds, with unif or logunif", word))
		}
	}
	return parameters, faults.Err()
}
