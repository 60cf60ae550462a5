package driver

import (
	"math"
	"reflect"
	"testing"
)

// optionals has every shape of value that gob alone would change.
type optionals struct {
	Number, Unset *float64
	Count         *int
	Flag          *bool
	Text          *string
	Twice         **int
	List          *[]int
	Negative      float64
	Empty, None   []int
	NoEntries     map[string]int
	Next          *optionals
	Nested        []optionals
	ByName        map[string]optionals
	Lists         [2][]float64
}

func (o *optionals) State() any         { return o }
func (o *optionals) Progress() Progress { return Progress{} }

func TestACheckpointKeepsEveryZero(t *testing.T) {
	zeros := func() optionals {
		return optionals{
			Number: new(0.0), Count: new(0), Flag: new(false), Text: new(""), Twice: new(new(0)), List: new([]int{}),
			Negative: math.Copysign(0, -1), Empty: []int{}, NoEntries: map[string]int{}, Next: new(optionals), Lists: [2][]float64{{}, nil},
		}
	}
	saved := zeros()
	saved.Next, saved.Nested, saved.ByName = new(zeros()), []optionals{{}, zeros()}, map[string]optionals{"a": zeros(), "": {}}
	d, loaded := Driver{Checkpoints: new(memory)}, optionals{Unset: new(1.0)}
	if err := d.save(t.Context(), &saved); err != nil {
		t.Fatal(err)
	}
	if err := d.resume(t.Context(), &loaded); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(loaded, saved) || !math.Signbit(loaded.ByName["a"].Negative) {
		t.Errorf("saved\n%+v\nand loaded\n%+v", saved, loaded)
	}
}
