package space

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

const (
	// MaxParameters is the most parameters that a space may have.
	MaxParameters = 1000
	// maxChoices is the most choices that a parameter may have.
	maxChoices = 10_000
	// maxInteger keeps whole numbers, and the halves between them, exact.
	maxInteger = 1e15
)

// CheckName returns what is wrong with the name of a parameter or an output. Any
// text that a header can hold will do, even if expressions cannot refer to it.
func CheckName(name string) error {
	switch {
	case name == "":
		return fault.New("", "is required")
	case name == table.SeedColumn:
		return fault.New("", "%q is the column that holds each run's random seed; choose another name", name)
	case !isPlain(name):
		return fault.New("", "%q has a control character, or a space at an end", name)
	}
	return nil
}

// checkNewName is [CheckName] for a parameter that follows others.
func checkNewName(name string, earlier []string) error {
	err := CheckName(name)
	if twin := slices.Index(earlier, name); err == nil && twin >= 0 {
		return fault.New("", "%q is also the name of parameters[%d]", name, twin)
	}
	return err
}

func isPlain(text string) bool {
	return strings.TrimSpace(text) == text && !strings.ContainsFunc(text, unicode.IsControl)
}

// compile checks all of p but its name, and fills in its defaults.
func (p *Parameter) compile() (axis, error) {
	ranged := p.Min != nil || p.Max != nil
	switch {
	case p.Choices != nil && (ranged || p.Value != nil), ranged && p.Value != nil:
		return axis{}, fault.New("", "takes only one of a range (min and max), choices and a value")
	case p.Prior != nil && p.Value != nil:
		return axis{}, fault.New("", "takes only one of a prior and a value")
	case p.Choices != nil:
		return p.compileChoices()
	case p.Value != nil:
		return p.compileValue()
	case p.Prior != nil:
		return p.compilePrior()
	case ranged:
		return p.compileRange()
	}
	return axis{}, fault.New("", "needs min and max, a prior, choices, or a value")
}

func (p *Parameter) compileRange() (axis, error) {
	p.Scale, p.Type = cmp.Or(p.Scale, "linear"), cmp.Or(p.Type, "real")
	faults := p.checkKind()
	p.checkNumber(&faults, "min", p.Min)
	p.checkNumber(&faults, "max", p.Max)
	if p.Min == nil || p.Max == nil {
		return axis{}, faults
	}
	switch least, most := *p.Min, *p.Max; {
	case least > most:
		faults.Add("max", "is %v, which is below min, %v", most, least)
	case least == most:
		faults.Add("max", "equals min; to fix the parameter, write value: %v in place of both", least)
	case len(faults) == 0 && math.IsInf(most-least, 0):
		faults.Add("max", "is too far from min to compute with")
	}
	return newAxis(*p.Min, *p.Max, p.Scale == "log", p.Type == "integer"), faults.Err()
}

func (p *Parameter) compileValue() (axis, error) {
	faults := p.checkKind()
	p.checkNumber(&faults, "value", p.Value)
	return newAxis(*p.Value, *p.Value, false, p.Type == "integer"), faults.Err()
}

func (p *Parameter) checkKind() (faults fault.List) {
	fault.OneOf(&faults, "scale", cmp.Or(p.Scale, "linear"), "linear", "log")
	fault.OneOf(&faults, "type", cmp.Or(p.Type, "real"), "real", "integer")
	return faults
}

func (p *Parameter) checkNumber(faults *fault.List, field string, x *float64) {
	switch {
	case x == nil:
		faults.Add(field, "is required, as a range has two ends")
	case !numeric.Finite(*x):
		faults.Add(field, "must be a finite number")
	case p.Scale == "log" && *x <= 0:
		faults.Add(field, "is %v, but must be above 0 on a log scale; give the value itself, not its logarithm", *x)
	case p.Type == "integer" && (*x != math.Floor(*x) || math.Abs(*x) > maxInteger):
		faults.Add(field, "is %v, but an integer parameter needs a whole number within ±%g", *x, maxInteger)
	}
}

func (p *Parameter) compileChoices() (axis, error) {
	if len(p.Choices) == 0 || len(p.Choices) > maxChoices {
		return axis{}, fault.New("choices", "must list from 1 to %d values", maxChoices)
	}
	var faults fault.List
	if p.Scale != "" {
		faults.Add("scale", "does not apply to choices")
	}
	if p.Type != "" {
		faults.Add("type", "does not apply to choices")
	}
	a := newAxis(0, float64(len(p.Choices)-1), false, true)
	if a.numbers = asNumbers(p.Choices); a.numbers == nil {
		a.labels = p.Choices
	}
	if p.Prior != nil {
		var err error
		a.prior, err = p.Prior.weigh(len(p.Choices))
		faults.Nest("prior", err)
	}
	seen := map[string]int{}
	for i, choice := range p.Choices {
		if a.numbers != nil {
			choice = table.FormatNumber(a.numbers[i])
		}
		if twin, repeated := seen[choice]; repeated {
			faults.Add(fault.Index("choices", i), "%q repeats choices[%d]", choice, twin)
		} else if choice == "" || !isPlain(choice) {
			faults.Add(fault.Index("choices", i), "%q is empty, or has a control character or a space at an end", choice)
		}
		seen[choice] = i
	}
	return a, faults.Err()
}

// asNumbers returns nil unless every choice is a finite number.
func asNumbers(choices []string) []float64 {
	numbers := make([]float64, len(choices))
	for i, choice := range choices {
		x, ok := table.ParseNumber(choice)
		if !ok || !numeric.Finite(x) {
			return nil
		}
		numbers[i] = x
	}
	return numbers
}
