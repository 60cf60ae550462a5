package kind

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Derivatives names the inputs to differentiate by. In a spec it is true,
// false or a list of names.
type Derivatives struct {
	// Given tells an explicit false from a field left out.
	Given  bool
	All    bool
	Inputs []string
}

// Any reports whether any derivative is wanted.
func (d Derivatives) Any() bool { return d.All || len(d.Inputs) > 0 }

// Of returns the positions in s of the parameters to differentiate by.
func (d Derivatives) Of(s *space.Space) ([]int, error) {
	if d.All {
		return slices.DeleteFunc(slices.Clone(s.Free()), s.Discrete), nil
	}
	var (
		positions []int
		faults    fault.List
	)
	for i, name := range d.Inputs {
		at := slices.Index(s.Names(), name)
		switch field := fault.Index("", i); {
		case at < 0:
			faults.Add(field, "%q is not a parameter%s", name, fault.Suggest(name, s.Names()))
		case s.Discrete(at):
			faults.Add(field, "%q takes separate values, so it has no derivative", name)
		case slices.Contains(positions, at):
			faults.Add(field, "%q is listed twice", name)
		default:
			positions = append(positions, at)
		}
	}
	return positions, faults.Err()
}

// MarshalJSON writes the list of inputs, or else a boolean.
func (d Derivatives) MarshalJSON() ([]byte, error) {
	if len(d.Inputs) > 0 {
		return json.Marshal(d.Inputs)
	}
	return json.Marshal(d.All)
}

// UnmarshalJSON reads a boolean or a list of inputs.
func (d *Derivatives) UnmarshalJSON(data []byte) error {
	*d = Derivatives{Given: true}
	if json.Unmarshal(data, &d.All) == nil || json.Unmarshal(data, &d.Inputs) == nil {
		return nil
	}
	return errors.New("must be true, false or a list of inputs")
}
