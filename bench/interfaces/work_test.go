//go:build linux

package main

import (
	"bytes"
	"io/fs"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/sim/sbml"
)

// The study takes minutes, so an input that has gone stale should show up here.
func TestTheInputsAreValid(t *testing.T) {
	for _, name := range testkit.Must(fs.Glob(inputs, "inputs/*.yaml")) {
		spec := bytes.ReplaceAll(testkit.Must(inputs.ReadFile(name)), []byte("$N"), []byte("100"))
		if _, err := kinds.All.Parse(spec); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := sbml.Read([]byte(cascade(3))); err != nil {
		t.Error(err)
	}
}
