package strict

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Fields returns a struct's fields by their JSON names, with those of the
// structs that it embeds.
func Fields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = f
		}
	}
	return fields
}

// mapping fills a struct or a map.
func (d *decoder) mapping(n *yaml.Node, v reflect.Value, path string) {
	var fields map[string]reflect.StructField
	if v.Kind() == reflect.Struct {
		fields = Fields(v.Type())
	} else if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	seen := map[string]bool{}
	for i := 0; i < len(n.Content) && len(d.faults) < maxFaults; i += 2 {
		name, item := resolve(n.Content[i]).Value, resolve(n.Content[i+1])
		at := fault.Join(path, fault.Clip(name))
		if whole, pieces := splitExpression(n, i); pieces > 0 {
			d.faults.Add(at, "YAML splits this expression at its comma; quote it: %q", fault.Clip(whole))
			i += 2 * pieces
			continue
		}
		field, known := fields[name]
		switch {
		case seen[name]:
			d.faults.Add(at, "is given twice")
		case v.Kind() == reflect.Map:
			element := reflect.New(v.Type().Elem()).Elem()
			d.value(item, element, at)
			v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), element)
		case !known:
			d.unknown(at, name, slices.Sorted(maps.Keys(fields)))
		default:
			// A list tagged mapping:"other" hands a mapping on to that field, and
			// a map hands on those of its entries that are mappings.
			if other := field.Tag.Get("mapping"); other != "" && item.Kind == yaml.MappingNode {
				if field.Type.Kind() != reflect.Map {
					field = fields[other]
				} else if plain, nested := splitEntries(item); len(nested.Content) > 0 {
					d.value(nested, v.FieldByIndex(fields[other].Index), at)
					item = plain
				}
			}
			d.value(item, v.FieldByIndex(field.Index), at)
		}
		seen[name] = true
	}
}

// splitEntries parts the entries of a mapping that are mappings from the others.
func splitEntries(n *yaml.Node) (plain, nested *yaml.Node) {
	plain, nested = &yaml.Node{Kind: n.Kind, Style: n.Style}, &yaml.Node{Kind: n.Kind}
	for entry := range slices.Chunk(n.Content, 2) {
		if resolve(entry[1]).Kind == yaml.MappingNode {
			nested.Content = append(nested.Content, entry...)
		} else {
			plain.Content = append(plain.Content, entry...)
		}
	}
	return plain, nested
}

func (d *decoder) unknown(path, name string, known []string) {
	hint := fault.Suggest(name, known)
	switch {
	case strings.Contains(name, "\u00a0"):
		hint = "; it has a no-break space, so " + retype
	case name != "" && strings.Trim(name, "0123456789") == "": // {runs: 10,000} has the key 000
		hint = "; write a number with no comma, and with a point for decimals"
	case hint == "":
		hint = "; the fields here are " + strings.Join(known, ", ")
	}
	d.faults.Add(path, "is not a known field%s", hint)
}

// splitExpression recognises {value: f(a, b)}, which YAML reads as the value
// "f(a" and a key "b)". It returns the expression that begins in entry i, and
// how many further entries it was split into.
func splitExpression(mapping *yaml.Node, i int) (whole string, pieces int) {
	if mapping.Style != yaml.FlowStyle || mapping.Content[i+1].Style != 0 {
		return "", 0
	}
	depth := func(text string) int { return strings.Count(text, "(") - strings.Count(text, ")") }
	parts := []string{mapping.Content[i+1].Value}
	open := depth(parts[0])
	for j := i + 2; open > 0 && j < len(mapping.Content) && isNull(mapping.Content[j+1]); j += 2 {
		parts = append(parts, mapping.Content[j].Value)
		open += depth(mapping.Content[j].Value)
	}
	return strings.Join(parts, ", "), len(parts) - 1
}
