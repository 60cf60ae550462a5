package engine_test

import (
	"bytes"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
)

func TestEverySetOfKernelsWritesTheSameFiles(t *testing.T) {
	for name, spec := range resumedJobs {
		t.Run(name, func(t *testing.T) {
			if name == "auto" || name == "rare-few" || name == "emulator" { // plain Go takes seconds over these
				testkit.Study(t)
			}
			var want map[string][]byte
			isatest.Each(t, func(t *testing.T) {
				got := testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{External: program{}})).Files
				if want == nil {
					want = got
				}
				for file, data := range want {
					if !bytes.Equal(got[file], data) {
						t.Errorf("%s is\n%.600s\nand in plain Go\n%.600s", file, got[file], data)
					}
				}
			})
		})
	}
}
