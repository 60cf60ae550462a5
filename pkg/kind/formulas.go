package kind

import (
	"reflect"

	"github.com/gamut-sim/gamut/pkg/table"
)

// Formulas measures the text of a spec's model and constraints, tables apart.
type Formulas struct {
	Bytes int
	// Nesting is the most brackets that are open at once.
	Nesting int
}

// Formulas takes time in proportion to the text, and compiles none of it.
func (c *Common) Formulas() (f Formulas) {
	f.add(reflect.ValueOf(c.Model))
	f.add(reflect.ValueOf(c.Constraints))
	return f
}

func (f *Formulas) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		f.Bytes += v.Len()
		open := 0
		for _, mark := range v.String() {
			switch mark {
			case '(':
				open++
			case ')':
				open--
			}
			f.Nesting = max(f.Nesting, open)
		}
	case reflect.Pointer:
		f.add(v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			f.add(item)
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[table.Source]() {
			for _, field := range v.Fields() {
				f.add(field)
			}
		}
	}
}
