package sim

import (
	"reflect"
	"strings"
	"unicode"

	"github.com/gamut-sim/gamut/pkg/table"
)

// Texts returns every string within some parts of a spec, except tables and the
// keys of maps. All of its expressions are among them.
func Texts(parts ...any) (texts []string) {
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			texts = append(texts, v.String())
		case reflect.Pointer, reflect.Interface:
			visit(v.Elem())
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(item)
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if field.IsExported() && v.Type() != reflect.TypeFor[table.Source]() {
					visit(value)
				}
			}
		}
	}
	visit(reflect.ValueOf(parts))
	return texts
}

// Mentions counts how often each name occurs in the [Texts] of some parts of a spec.
func Mentions(parts ...any) map[string]int {
	counts := map[string]int{}
	separates := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }
	for _, text := range Texts(parts...) {
		for name := range strings.FieldsFuncSeq(text, separates) {
			counts[name]++
		}
	}
	return counts
}
