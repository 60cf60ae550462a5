package web

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

//go:embed docs.html
var docsTemplate string

// description is as much of an OpenAPI document as the docs show.
type description struct {
	Info       struct{ Title, Description string }
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Method, Path         string `yaml:"-"`
	ID                   string `yaml:"operationId"`
	Summary, Description string
	Parameters           []struct {
		Name, In, Description string
		Required              bool
		Schema                *schema
	}
	RequestBody body `yaml:"requestBody"`
	Responses   map[string]body
	Security    []any
}

type body struct {
	Description string
	Content     map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                       string `yaml:"$ref"`
	Type                      types
	Description               string
	Enum, Required            []string
	Default, Minimum, Maximum any
	Items                     *schema
	Properties                map[string]*schema
	AnyOf                     []*schema `yaml:"anyOf"`
	OneOf                     []*schema `yaml:"oneOf"`
	Values                    *schema   `yaml:"-"`
}

// UnmarshalYAML also reads additionalProperties, which is a boolean or a schema.
func (s *schema) UnmarshalYAML(n *yaml.Node) error {
	type plain schema
	var extra struct {
		Values yaml.Node `yaml:"additionalProperties"`
	}
	err := cmp.Or(n.Decode((*plain)(s)), n.Decode(&extra))
	if err == nil && extra.Values.Kind == yaml.MappingNode {
		err = extra.Values.Decode(&s.Values)
	}
	return err
}

// types is one name or a list of them.
type types []string

func (t *types) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*t = types{n.Value}
		return nil
	}
	return n.Decode((*[]string)(t))
}

// NeedsToken reports whether the operation asks for one, on a service that has tokens.
func (o operation) NeedsToken() bool { return len(o.Security) > 1 }

// Name is that of the schema which s refers to.
func (s *schema) Name() string { return path.Base(s.Ref) }

// Requires reports whether a property must be present.
func (s *schema) Requires(name string) bool { return slices.Contains(s.Required, name) }

// Plain names a type that has no parts.
func (s *schema) Plain() string {
	return cmp.Or(strings.Join(s.Type, " or "), "any")
}

// section is the operations on one kind of thing.
type section struct {
	Title, prefix string
	Operations    []operation
}

// Sections groups the operations, each group in the order of its paths.
func (d *description) Sections() []section {
	sections := []section{{Title: "Jobs", prefix: "/v1/jobs"}, {Title: "Datasets", prefix: "/v1/datasets"}, {Title: "Specs", prefix: "/v1"}, {Title: "Service"}}
	for _, route := range slices.Sorted(maps.Keys(d.Paths)) {
		home := &sections[slices.IndexFunc(sections, func(s section) bool { return strings.HasPrefix(route, s.prefix) })]
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			if op, ok := d.Paths[route][strings.ToLower(method)]; ok {
				op.Method, op.Path = method, route
				home.Operations = append(home.Operations, op)
			}
		}
	}
	return sections
}

func renderDocs(describe func() ([]byte, error)) ([]byte, error) {
	text, err := describe()
	if err != nil {
		return nil, err
	}
	var d description
	if err := yaml.Unmarshal(text, &d); err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = template.Must(template.New("docs").Parse(docsTemplate)).Execute(&page, &d)
	return page.Bytes(), err
}
