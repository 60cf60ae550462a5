package flow

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func TestJSONKeepsEveryBit(t *testing.T) {
	eachFlow(t, func(t *testing.T, f *Flow) {
		var read *Flow
		testkit.Must(0, json.Unmarshal(testkit.Must(json.Marshal(f)), &read))
		x := normals(70, f.arch.Dim, 2, 1)
		expectClose(t, "LogDensity", read.LogDensity(x), f.LogDensity(x), 0)
	})
}

func TestDecodedTrainerGoesOnAlike(t *testing.T) {
	testkit.SkipIfShort(t)
	for _, arch := range []Architecture{variety[2], variety[6]} {
		trainer := NewTrainer(bent(arch), Optimiser{Rate: 0.003, WeightDecay: 0.1, MaxNorm: 1})
		exercise(trainer)
		var read struct{ Trainer *Trainer }
		testkit.Must(0, gob.NewDecoder(bytes.NewReader(testkit.Must(encodeGob(struct{ Trainer *Trainer }{trainer})))).Decode(&read))
		expectClose(t, "LogDensity", exercise(read.Trainer), exercise(trainer), 0)
	}
}

func TestDamagedFlowNamesItsFault(t *testing.T) {
	for field, damage := range map[string]func(*storedFlow){
		"version":             func(s *storedFlow) { s.Version = formatVersion + 1 },
		"architecture.hidden": func(s *storedFlow) { s.Architecture.Hidden = 1 << 30 },
		"shift":               func(s *storedFlow) { s.Shift = nil },
		"scale":               func(s *storedFlow) { s.Scale[1] = 0 },
		"base":                func(s *storedFlow) { s.Base = nil },
		"base[0].weight":      func(s *storedFlow) { s.Base[0].Weight = -1 },
		"base[1].factor":      func(s *storedFlow) { s.Base[1].Factor = nil },
		"base[1].factor[0]":   func(s *storedFlow) { s.Base[1].Factor[0] = nil },
		"base[2].factor[1]":   func(s *storedFlow) { s.Base[2].Factor[1][1] = 0 },
		"base[0]":             func(s *storedFlow) { s.Base[0].Scale = s.Scale },
		"base[1].axes[0].direction": func(s *storedFlow) {
			s.Base[1].Factor, s.Base[1].Scale, s.Base[1].Axes = nil, s.Scale, []Axis{{s.Scale, 2}}
		},
		"layers":                  func(s *storedFlow) { s.Layers = s.Layers[1:] },
		"layers[1]":               func(s *storedFlow) { s.Layers[1] = nil },
		"layers[1][2].bias":       func(s *storedFlow) { s.Layers[1][2].Bias = nil },
		"layers[0][0].weights[2]": func(s *storedFlow) { s.Layers[0][0].Weights[2] = 1 },
	} {
		s := bent(paper).stored()
		damage(&s)
		err := json.Unmarshal(testkit.Must(json.Marshal(s)), new(Flow))
		if _, ok := errors.AsType[fault.List](err); !ok || !strings.HasPrefix(err.Error(), field+":") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

// A stored flow must keep its meaning. The points were computed apart from this
// package, in float64, by following docs/flow.md.
func TestStoredFlowsMeanWhatTheDocSays(t *testing.T) {
	for name, want := range map[string][]float64{
		"coupling_v1.json":       {4.616247, -4.667696, 4.283288, -3.208345, 3.654847},
		"autoregressive_v1.json": {-0.491054, -3.724955, 6.427140},
		"turns_v1.json":          {3.710186, -5.439853, 5.060859},
	} {
		var f Flow
		testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile("testdata/"+name)), &f))
		expectClose(t, name, f.Push(rows.Of([]float64{0.5, -4.5, 2, -1, 3}[:len(want)])).Data, want, 1e-5)
	}
}
