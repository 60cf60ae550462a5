package models_test

import (
	"testing"

	"github.com/gamut-sim/gamut/pkg/sim/models"
)

func TestAModelThatWasWhollyReplacedIsNotNamed(t *testing.T) {
	for _, first := range models.List() {
		filled := read(t, "model: {builtin: "+first.Name+"}")
		if got := filled.expand(t).Model.Builtin; got != first.Name {
			t.Errorf("%s, filled in, is named %q", first.Name, got)
		}
	}
	for was, now := range map[string]string{"seir": "lotka-volterra", "lotka-volterra": "seir", "sir": "voter", "borehole": "seir"} {
		filled := read(t, "model: {builtin: "+was+"}")
		filled.Model.Builtin = now
		if got := filled.expand(t).Model.Builtin; got != "" {
			t.Errorf("%s runs under the name %s", was, got)
		}
	}
	for text, want := range map[string]string{
		`{builtin: seir, outputs: [{name: z, value: "1 -\nS"}]}`:                                                          "seir",
		`{builtin: seir, outputs: [{name: z, value: "1>S"}]}`:                                                             "seir",
		`{builtin: lotka-volterra, states: [{name: x, initial: 1, rate: "-y"}], outputs: [{name: z, value: x}]}`:          "lotka-volterra",
		`{builtin: lotka-volterra, states: [{name: x, initial: 1, rate: "-y"}, {name: y, initial: 0, rate: x}]}`:          "",
		`{builtin: lotka-volterra, states: [{name: u, initial: 1, rate: "-u"}], outputs: [{name: x2, value: "peak(u)"}]}`: "",
	} {
		if got := read(t, "model: "+text).Model.Builtin; got != want {
			t.Errorf("%s is named %q, want %q", text, got, want)
		}
	}
}
