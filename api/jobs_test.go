package api_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const smallDesign = `
kind: design
size: 3
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
candidates: {grid: 4}
`

func TestFilesAreThoseOfTheEngine(t *testing.T) {
	s := apitest.Start(t)
	id := s.Run(t, smallDesign)
	want, err := engine.Run(t.Context(), []byte(smallDesign), engine.Inputs{}, engine.Env{})
	if err != nil {
		t.Fatal(err)
	}
	files, err := s.Client.FileList(t.Context(), id)
	if err != nil || len(files) < len(want.Files) {
		t.Fatalf("got the files %v, %v", files, err)
	}
	for name, data := range want.Files {
		if got, err := s.Client.File(t.Context(), id, name); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s differs: %v\n%s", name, err, got)
		}
	}
}
