package engine_test

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/pkg/engine"
)

func TestABadRangeDoesNotHideTheModelsFaults(t *testing.T) {
	_, err := engine.Read(t.Context(), []byte(`{kind: explore, parameters: [{name: alpha, min: 1, max: 0}],
model: {outputs: [{name: y, value: alpha}, {name: z, value: "sin(alhpa)"}]}}`), engine.Inputs{})
	if err == nil {
		t.Fatal("the spec was accepted")
	}
	if lines := strings.Split(err.Error(), "\n"); len(lines) != 2 || !strings.HasPrefix(lines[0], "parameters[0].max") || !strings.HasPrefix(lines[1], "model.outputs[1].value") {
		t.Errorf("got %v", err)
	}
}
