package flow

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// formatVersion must change with the stored fields, and with anything that
// gives them meaning: the orders, the masks and the elementwise maps. Version 2
// adds components that have a scale and axes in place of a factor, and
// allows more than 256.
const formatVersion = 2

// storedFlow is a flow as JSON and gob hold it. docs/flow.md specifies it.
type storedFlow struct {
	Version      int          `json:"version"`
	Architecture Architecture `json:"architecture"`
	Shift        []float64    `json:"shift"`
	Scale        []float64    `json:"scale"`
	Base         Mixture      `json:"base"`
	// Layers lists, from the base outwards, the maps of each layer's network.
	Layers [][]storedLinear `json:"layers"`
}

type storedLinear struct {
	Weights []float32 `json:"weights"` // row-major, with a row for each output
	Bias    []float32 `json:"bias"`
}

func (f *Flow) stored() storedFlow {
	s := storedFlow{1, f.arch, f.outer.shift, f.outer.scale, f.base, make([][]storedLinear, len(f.layers))}
	if slices.ContainsFunc(f.base, Component.lowRank) {
		s.Version = 2
	}
	weights := simd32.Flat(f.weights)
	for i, l := range f.layers {
		for _, m := range l.network {
			s.Layers[i] = append(s.Layers[i], storedLinear{m.matrix(weights), m.bias(weights)})
		}
	}
	return s
}

// restore replaces f, unless s has faults.
func (f *Flow) restore(s storedFlow) error {
	if s.Version < 1 || s.Version > formatVersion {
		return fault.New("version", "is %d, and this release reads up to %d", s.Version, formatVersion)
	}
	read, err := New(s.Architecture, 0)
	if err != nil {
		return fault.Under("architecture", err)
	}
	var faults fault.List
	faults.Nest("", read.SetOuter(s.Shift, s.Scale))
	faults.Nest("base", read.SetBase(s.Base))
	if len(s.Layers) != len(read.layers) {
		faults.Add("layers", "has %d layers, and needs %d", len(s.Layers), len(read.layers))
		return faults
	}
	for i, maps := range s.Layers {
		faults.Nest(fault.Index("layers", i), read.layers[i].restore(simd32.Flat(read.weights), maps))
	}
	if faults == nil {
		*f = *read
	}
	return faults.Err()
}

func (l *layer) restore(weights []float32, maps []storedLinear) error {
	if len(maps) != len(l.network) {
		return fault.New("", "has %d maps, and needs %d", len(maps), len(l.network))
	}
	var faults fault.List
	for i, m := range l.network {
		field := fault.Index("", i)
		checkNumbers(&faults, field+".weights", maps[i].Weights, m.out*m.in)
		checkNumbers(&faults, field+".bias", maps[i].Bias, m.out)
		copy(m.matrix(weights), maps[i].Weights)
		copy(m.bias(weights), maps[i].Bias)
		for k, allowed := range l.connections(i) {
			if !allowed && weights[k] != 0 {
				faults.Add(fault.Index(field+".weights", k-m.start), "is masked, so must be 0")
				break
			}
		}
	}
	return faults.Err()
}

// MarshalJSON writes the flow exactly.
func (f *Flow) MarshalJSON() ([]byte, error) { return json.Marshal(f.stored()) }

// UnmarshalJSON reads a flow. Its error for one that is inconsistent is a [fault.List].
func (f *Flow) UnmarshalJSON(data []byte) error {
	var s storedFlow
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	return f.restore(s)
}

// GobEncode writes the flow exactly.
func (f *Flow) GobEncode() ([]byte, error) { return encodeGob(f.stored()) }

// GobDecode reads a flow.
func (f *Flow) GobDecode(data []byte) error {
	var s storedFlow
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return err
	}
	return f.restore(s)
}

type storedTrainer struct {
	Optimiser      Optimiser
	Flow           *Flow
	Steps, Skipped int
	First, Second  []float32
}

// GobEncode writes the trainer and its flow exactly, but not a pending
// [Trainer.Push]: repeat that after decoding.
func (t *Trainer) GobEncode() ([]byte, error) {
	n := t.flow.arch.Weights()
	return encodeGob(storedTrainer{
		t.Optimiser, t.flow, t.adam.steps, t.skipped, simd32.Flat(t.adam.first)[:n], simd32.Flat(t.adam.second)[:n],
	})
}

// GobDecode reads a trainer. Its flow is then at [Trainer.Flow].
func (t *Trainer) GobDecode(data []byte) error {
	var s storedTrainer
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return err
	}
	if s.Flow == nil || s.Steps < 0 || len(s.First) != s.Flow.arch.Weights() || len(s.Second) != len(s.First) {
		return errors.New("flow: the stored optimiser does not match its flow")
	}
	*t = *NewTrainer(s.Flow, s.Optimiser)
	t.adam.steps, t.skipped = s.Steps, s.Skipped
	copy(simd32.Flat(t.adam.first), s.First)
	copy(simd32.Flat(t.adam.second), s.Second)
	return nil
}

func encodeGob(v any) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(v)
	return buffer.Bytes(), err
}
