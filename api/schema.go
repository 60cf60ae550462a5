package api

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/table"
)

// SpecSchema returns the JSON Schema of specs, for editors. It is a guide: only
// the engine says whether a spec is right.
func SpecSchema() ([]byte, error) {
	types := newSchemas("#/$defs/")
	types.correct()
	return json.MarshalIndent(map[string]any{
		"$schema": "https://json-schema.org/draft/2020-12/schema",
		"title":   "A Gamut job spec",
		"$ref":    types.prefix + specs.name,
		"$defs":   types.Map(),
	}, "", "  ")
}

// schemas derives JSON Schemas from Go types and their tags.
type schemas struct {
	huma.Registry
	prefix string
	// inSpec holds the types that are part of a spec, by name.
	inSpec map[string]*huma.Schema
}

func newSchemas(prefix string) schemas {
	s := schemas{Registry: huma.NewMapRegistry(prefix, schemaName), prefix: prefix}
	s.of(specs)
	s.inSpec = maps.Clone(s.Map())
	s.RegisterTypeAlias(reflect.TypeFor[table.Sheet](), reflect.TypeFor[[]map[string]any]())
	return s
}

// byKind is a value that has a struct for each kind of job.
type byKind struct {
	name string
	of   func(*kind.Kind) any
}

var (
	specs   = byKind{"Spec", func(k *kind.Kind) any { return k.NewSpec() }}
	results = byKind{"Result", func(k *kind.Kind) any { return k.NewResult() }}
)

func (s schemas) of(value any) *huma.Schema {
	union, ok := value.(byKind)
	if !ok {
		return s.Schema(reflect.TypeOf(value), true, "")
	}
	choice := &huma.Schema{Discriminator: &huma.Discriminator{PropertyName: "kind", Mapping: map[string]string{}}}
	for _, name := range kinds.All.Names() {
		k := kinds.All.Named(name)
		member := s.of(union.of(k))
		choice.OneOf, choice.Discriminator.Mapping[string(name)] = append(choice.OneOf, member), member.Ref
		properties := s.SchemaFromRef(member.Ref).Properties
		properties["kind"].Enum, properties["kind"].Extensions = []any{name}, map[string]any{"const": name}
		if k.NoModel {
			delete(properties, "model")
		}
	}
	s.Map()[union.name] = choice
	return &huma.Schema{Ref: s.prefix + union.name}
}

// schemaName puts the package before a name from outside pkg/job, as in SimModel.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	pkg := path.Base(indirect(t).PkgPath())
	if k := kinds.All.Of(reflect.New(indirect(t)).Interface()); k != nil {
		pkg = string(k.Name)
	}
	if pkg != "job" && pkg != "." && !strings.EqualFold(pkg, name) {
		name = strings.ToUpper(pkg[:1]) + pkg[1:] + name
	}
	return name
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// correct mends what Go's types alone do not tell.
func (s schemas) correct() {
	for name, schema := range s.Map() {
		t := s.TypeFromRef(s.prefix + name)
		if t == nil { // a choice among kinds
			continue
		}
		if len(shapesOf(t)) > 0 {
			delete(s.Map(), name)
			continue
		}
		_, inSpec := s.inSpec[name]
		if !inSpec {
			schema.AdditionalProperties = nil // a later release may answer with more
		}
		for _, field := range reflect.VisibleFields(t) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			property := schema.Properties[key]
			if property == nil {
				continue
			}
			if inSpec {
				loosen(property)
			}
			if field.Type == reflect.TypeFor[job.Kind]() && property.Enum == nil {
				property.Enum = oneOf(kinds.All.Names()).Enum
			}
			if other := field.Tag.Get("schema"); other != "" { // raw JSON, of a type that its package cannot import
				*property = huma.Schema{Description: property.Description, Ref: s.prefix + other}
			} else if shapes := shapesOf(field.Type); len(shapes) > 0 {
				*property = huma.Schema{Description: property.Description, AnyOf: shapes}
			}
		}
		for _, field := range reflect.VisibleFields(t) {
			// A list tagged so, or a map's entry, also takes a mapping on behalf of another field.
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if other := field.Tag.Get("mapping"); other != "" && field.Type.Kind() == reflect.Map {
				entries := func(name string) *huma.Schema { return schema.Properties[name].AdditionalProperties.(*huma.Schema) }
				schema.Properties[key].AdditionalProperties = &huma.Schema{AnyOf: []*huma.Schema{entries(key), entries(other)}}
			} else if other != "" {
				list := *schema.Properties[key]
				*schema.Properties[key] = huma.Schema{Description: list.Description, AnyOf: []*huma.Schema{&list, schema.Properties[other]}}
			}
		}
	}
}

// loosen lets free text in a spec be any scalar, as in initial: 0.5.
func loosen(s *huma.Schema) {
	s.Nullable = false
	if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
		loosen(values)
	}
	if s.Items != nil {
		loosen(s.Items)
	}
	if s.Type == "string" && s.Enum == nil {
		s.Type, s.Extensions = "", map[string]any{"type": []string{"string", "number", "boolean"}}
	}
}

// shapes are the forms that a type with its own JSON decoding may take.
var shapes = []struct {
	sample string
	schema *huma.Schema
}{
	{`true`, &huma.Schema{Type: "boolean"}},
	{`1`, &huma.Schema{Type: "number"}},
	{`"a"`, &huma.Schema{Type: "string"}},
	{`[1]`, listOf(&huma.Schema{Type: "number"})},
	{`["a"]`, listOf(&huma.Schema{Type: "string"})},
	{`[[1]]`, listOf(listOf(&huma.Schema{Type: "number"}))},
}

func listOf(items *huma.Schema) *huma.Schema { return &huma.Schema{Type: "array", Items: items} }

// shapesOf asks a type that decodes itself which shapes it takes, so that its
// schema cannot drift from its code.
func shapesOf(t reflect.Type) (taken []*huma.Schema) {
	for _, shape := range shapes {
		custom, ok := reflect.TypeAssert[json.Unmarshaler](reflect.New(indirect(t)))
		if ok && custom.UnmarshalJSON([]byte(shape.sample)) == nil {
			taken = append(taken, shape.schema)
		}
	}
	return taken
}
