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

// FromSALib reads a SALib parameter file.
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
		if columns > salibDistribution || slices.Contains(salibDistributions, word) {
			if problem := parameters[r].setSALibDistribution(word); problem != "" {
				faults.Nest("", t.Fault(r, columns-1, "the distribution %.20q %s", word, problem))
			}
		}
	}
	return parameters, faults.Err()
}

var salibDistributions = []string{"unif", "logunif", "norm", "lognorm", "triang", "weibull", "truncnorm"}

// setSALibDistribution gives the two numbers in Min and Max the meaning that
// they have in a distribution of SALib's, or says why it cannot.
func (p *Parameter) setSALibDistribution(word string) (problem string) {
	first, second := p.Min, p.Max
	switch word {
	case "unif", "NA", "":
	case "logunif":
		p.Scale = "log"
	case "norm":
		p.Prior = &Prior{Normal: &Normal{Mean: first, SD: second}}
	case "lognorm":
		p.Prior = &Prior{LogNormal: &LogNormal{Mu: first, Sigma: second}}
	case "weibull":
		p.Prior = &Prior{Weibull: &Weibull{Shape: first, Scale: second}}
	case "triang":
		if *first <= 0 || *second < 0 || *second > 1 {
			return "starts at 0, and takes its upper end and then its peak as a share of that, from 0 to 1"
		}
		p.Prior = &Prior{Triangular: &Triangular{Lower: new(0.0), Mode: new(*first * *second), Upper: first}}
	case "truncnorm":
		return "needs four numbers, and a row holds two; list the parameters in the spec, with a normal prior, min and max"
	default:
		return "is not unif, logunif, norm, lognorm, triang or weibull"
	}
	if p.Prior != nil {
		p.Min, p.Max = nil, nil
	}
	return ""
}
