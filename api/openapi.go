package api

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gamut-sim/gamut/pkg/job"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// OpenAPI returns the description of the API, which openapi.yaml is a copy of.
func OpenAPI() ([]byte, error) {
	types := newSchemas("#/components/schemas/")
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Gamut", Version: "1",
			Description: "Explore what a simulator can do, and design where to run it next.",
			License:     &huma.License{Name: "MIT", Identifier: "MIT"},
		},
		Servers: []*huma.Server{{URL: "/", Description: "The service that gave this description."}},
		Components: &huma.Components{
			Schemas: types.Registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {
				Type: "http", Scheme: "bearer",
				Description: "Made by gamut token create. A service on loopback needs none until the first is made.",
			}},
			Responses: map[string]*huma.Response{"Problem": {
				Description: "A refusal, in the form of RFC 9457.",
				Content:     types.media(content{problemType: job.Problem{}}),
			}},
		},
	}
	for _, r := range routes() {
		doc.AddOperation(r.operation(types))
	}
	types.correct()
	return doc.YAML()
}

func (r route) operation(types schemas) *huma.Operation {
	status := cmp.Or(r.status, http.StatusOK)
	op := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.name, Summary: r.summary, Description: r.description,
		Responses: map[string]*huma.Response{
			strconv.Itoa(status): {Description: http.StatusText(status), Content: types.media(r.gives)},
			"4XX":                {Ref: "#/components/responses/Problem"},
			"default":            {Ref: "#/components/responses/Problem"},
		},
	}
	for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: "string"}})
	}
	op.Parameters = append(op.Parameters, r.parameters...)
	if r.takes != nil {
		op.RequestBody = &huma.RequestBody{Required: !r.bodyOptional, Content: types.media(r.takes)}
	}
	if op.Security = []map[string][]string{{}}; r.access == owner {
		op.Security = []map[string][]string{{"token": {}}, {}}
	}
	return op
}

func (s schemas) media(c content) map[string]*huma.MediaType {
	media := map[string]*huma.MediaType{}
	for name, value := range c {
		media[name] = &huma.MediaType{Schema: s.of(value)}
	}
	return media
}
