package kind

import "github.com/gamut-sim/gamut/pkg/sim"

// Formulas measures the text of a spec's model and constraints, tables apart.
type Formulas struct {
	Bytes int
	// Nesting is the most brackets that are open at once.
	Nesting int
}

// Formulas takes time in proportion to the text, and compiles none of it.
func (c *Common) Formulas() (f Formulas) {
	for _, text := range sim.Texts(c.Model, c.Constraints) {
		f.Bytes += len(text)
		open := 0
		for _, mark := range text {
			switch mark {
			case '(':
				open++
			case ')':
				open--
			}
			f.Nesting = max(f.Nesting, open)
		}
	}
	return f
}
