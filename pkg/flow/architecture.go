package flow

import (
	"math/bits"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Masks says which coordinates a layer's network may read to move each one.
type Masks string

// The kinds of masks.
const (
	// Coupling moves about half of the coordinates given the rest. Drawing and
	// the density each take one pass of the network.
	Coupling Masks = "coupling"
	// Autoregressive moves each coordinate given those before it. Drawing
	// takes one pass, and the density one for each coordinate.
	Autoregressive Masks = "autoregressive"
)

// Architecture is the shape of a flow. It has no defaults.
type Architecture struct {
	Dim    int   `json:"dim" doc:"Number of coordinates."`
	Masks  Masks `json:"masks" enum:"coupling,autoregressive" doc:"Which coordinates a layer reads to move each one."`
	Layers int   `json:"layers" doc:"Number of layers. With none, the flow is its base."`
	Hidden int   `json:"hidden" doc:"Width of each layer's network. Multiples of 4 are quickest."`
	Blocks int   `json:"blocks" doc:"Residual blocks in each layer's network."`
	Bins   int   `json:"bins" doc:"Bins of the spline that each layer applies before its affine map; 0 for no spline."`
}

// Limits that keep a flow's memory and time within reason.
const (
	MaxDim     = 1024
	maxWeights = 2_000_000
)

// Validate returns a [fault.List] of what is wrong, or nil.
func (a Architecture) Validate() error {
	var faults fault.List
	within := func(field string, v, least, most int) {
		if v < least || v > most {
			faults.Add(field, "must be from %d to %d, not %d", least, most, v)
		}
	}
	within("dim", a.Dim, 1, MaxDim)
	if a.Masks != Coupling && a.Masks != Autoregressive {
		faults.Add("masks", "must be %s or %s, not %q", Coupling, Autoregressive, a.Masks)
	}
	within("layers", a.Layers, 0, 32)
	within("hidden", a.Hidden, 4, 512)
	within("blocks", a.Blocks, 0, 8)
	within("bins", a.Bins, 0, 32)
	if faults == nil && a.Weights() > maxWeights {
		faults.Add("", "has %d weights, and the limit is %d: use fewer or smaller layers", a.Weights(), maxWeights)
	}
	return faults.Err()
}

// Weights counts the networks' weights and biases, masked ones included.
func (a Architecture) Weights() int {
	_, count := a.layOut()
	return count
}

// knots is the number of parameters of one coordinate's spline.
func (a Architecture) knots() int {
	if a.Bins == 0 {
		return 0
	}
	return 3*a.Bins + 1
}

// layOut returns the layers, and the length of the vector of all their weights.
func (a Architecture) layOut() (layers []layer, weights int) {
	next := func(in, out int) linear {
		m := linear{in: in, out: out, start: weights}
		weights += (in + 1) * out
		return m
	}
	layers = make([]layer, a.Layers)
	for i := range layers {
		l := layer{stride: affineParams + a.knots()}
		inputs := a.Dim
		if a.Masks == Coupling {
			l.order, l.kept = couplingOrder(a.Dim, i)
			inputs = l.kept
		} else {
			l.order, l.sequential = autoregressiveOrder(a.Dim, i), true
		}
		l.network = append(l.network, next(inputs, a.Hidden))
		for range 2 * a.Blocks {
			l.network = append(l.network, next(a.Hidden, a.Hidden))
		}
		l.network = append(l.network, next(a.Hidden, l.moved()*l.stride))
		layers[i] = l
	}
	return layers, weights
}

// autoregressiveOrder reverses the coordinates in every other layer, and
// rotates them after each pair.
func autoregressiveOrder(dim, layer int) []int {
	order := make([]int, dim)
	for i := range order {
		order[i] = (i + layer/2) % dim
	}
	if layer%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// couplingOrder lists the kept coordinates and then the moved ones.
//
// Up to three coordinates move one at a time, in turn, which lets any of them
// follow all the others. With more, each has a binary code, and a layer splits
// them by one digit. The first two layers move everything, the first
// 1 + ⌈log₂ dim⌉ separate every pair, and the next swap the sides of those splits.
func couplingOrder(dim, layer int) (order []int, kept int) {
	moves := func(i int) bool { return i == dim-1-layer%dim }
	if dim > 3 {
		digits := bits.Len(uint(dim - 1))
		digit, side := 0, layer%(2*digits)
		if side > 1 {
			digit, side = 1+(side-2)%(digits-1), (side-2)/(digits-1)
		}
		moves = func(i int) bool { return (i<<digits)/dim>>digit&1 != side }
	}
	var moved []int
	for i := range dim {
		if moves(i) {
			moved = append(moved, i)
		} else {
			order = append(order, i)
		}
	}
	return append(order, moved...), len(order)
}
