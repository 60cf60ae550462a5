package api_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim/models"
)

func TestOpenAPIIsCurrent(t *testing.T) {
	text := testkit.Must(api.OpenAPI())
	if !bytes.Equal(text, testkit.Must(os.ReadFile("../openapi.yaml"))) {
		t.Error("openapi.yaml is out of date: run go generate ./api")
	}
	var doc struct {
		Components struct{ Schemas map[string]any }
	}
	if err := yaml.Unmarshal(text, &doc); err != nil {
		t.Fatal(err)
	}
	for _, reference := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllSubmatch(text, -1) {
		if doc.Components.Schemas[string(reference[1])] == nil {
			t.Errorf("%s leads nowhere", reference[0])
		}
	}
}

func TestTheSchemaFitsSpecs(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:spec", testkit.Must(jsonschema.UnmarshalJSON(bytes.NewReader(testkit.Must(api.SpecSchema()))))); err != nil {
		t.Fatal(err)
	}
	schema := testkit.Must(compiler.Compile("urn:spec"))
	fits := map[string]bool{
		"{kind: design, derivatives: true, kernel: {theta: 1, trend_covariance: [[1]]}}": true,
		"{kind: design, derivatives: [a], kernel: {theta: [1, 2], trend_covariance: 2}}": true,
		"{kind: design, parameters: {file: salib.txt}}":                                  true,
		"{kind: design, parameters: [{name: a, choices: [1, two]}]}":                     true,
		"{kind: design, derivatives: 3}":                                                 false,
		"{kind: design, kernel: {theta: big}}":                                           false,
		"{kind: design, sise: 3}":                                                        false,
		"{kind: desing}":                                                                 false,
	}
	for _, file := range testkit.Must(filepath.Glob("../examples/*.yaml")) {
		fits[string(testkit.Must(os.ReadFile(file)))] = true
	}
	for _, model := range models.List() {
		fits["kind: explore\n"+model.Text] = true
	}
	for text, want := range fits {
		var spec map[string]any
		if err := yaml.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		delete(spec, "summary")
		value := testkit.Must(jsonschema.UnmarshalJSON(bytes.NewReader(testkit.Must(json.Marshal(spec)))))
		if err := schema.Validate(value); (err == nil) != want {
			t.Errorf("%s\ngave %v", text, err)
		}
	}
}
