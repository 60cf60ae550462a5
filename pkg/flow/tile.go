package flow

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// tile is the working space in which up to [lanes] points cross the flow. It
// stays in a core's own cache from the first layer to the last.
type tile struct {
	values  []row // one for each coordinate
	volume  *row  // ln det of the layers crossed, in the direction from z to x
	sizes   []row
	records []*record // one for each layer
	base    *densityScratch
}

// backward holds the derivatives of a loss on their way back through a tile.
type backward struct {
	values  []row
	volume  *row
	ordered []row // values, in the order of the layer at hand
	params  []row
	bin     *simd32.Bin
	hidden  []row
}

func (f *Flow) mostMoved() (most int) {
	for i := range f.layers {
		most = max(most, f.layers[i].moved())
	}
	return most
}

// newTile returns working space. Unless it is to be differentiated, the layers
// share one record.
func (f *Flow) newTile(differentiable bool) *tile {
	t := &tile{values: make([]row, f.arch.Dim), volume: new(row), sizes: make([]row, f.arch.knots()), base: densityScratches.Get().(*densityScratch)}
	for i := range f.layers {
		switch l := &f.layers[i]; {
		case differentiable:
			t.records = append(t.records, l.newRecord(l.moved()))
		case i == 0:
			t.records = append(t.records, l.newRecord(f.mostMoved()))
		default:
			t.records = append(t.records, t.records[0])
		}
	}
	return t
}

func (l *layer) newRecord(moved int) *record {
	r := &record{u: make([]row, len(l.order)), params: make([]row, moved*l.stride), activations: activations{nil}}
	for range l.network[1:] {
		r.activations = append(r.activations, make([]row, l.network.width()))
	}
	if l.hasSpline() {
		r.bins, r.splined = make([]simd32.Bin, moved), make([]row, moved)
	}
	return r
}

func (f *Flow) newBackward() *backward {
	a := f.arch
	return &backward{
		values: make([]row, a.Dim), volume: new(row), ordered: make([]row, a.Dim),
		params: make([]row, f.mostMoved()*(affineParams+a.knots())), bin: new(simd32.Bin), hidden: make([]row, 2*a.Hidden),
	}
}

func tiles(points int) int { return (points + lanes - 1) / lanes }

// tileOf returns the rows of m that make up tile i.
func tileOf(m rows.Matrix, i int) rows.Matrix { return m.Slice(i*lanes, min((i+1)*lanes, m.Rows)) }

// scaling is the map v ↦ shift + scale·v on each coordinate. It is applied in
// float64 as points enter and leave a tile.
type scaling struct{ shift, scale []float64 }

func identityScaling(dim int) scaling {
	s := scaling{make([]float64, dim), make([]float64, dim)}
	for j := range dim {
		s.scale[j] = 1
	}
	return s
}

// load sets dst to the points that s maps to those of m, and its spare lanes to 0.
func (s scaling) load(dst []row, m rows.Matrix) {
	for j := range dst {
		column, shift, factor := &dst[j], s.shift[j], 1/s.scale[j]
		for lane := range column[:m.Rows] {
			column[lane] = float32((m.Data[lane*m.Cols+j] - shift) * factor)
		}
		clear(column[m.Rows:])
	}
}

// store sets the rows of m to the points of src, mapped by s.
func (s scaling) store(m rows.Matrix, src []row) {
	for j := range src {
		shift, scale := s.shift[j], s.scale[j]
		for lane, v := range src[j][:m.Rows] {
			m.Data[lane*m.Cols+j] = shift + scale*float64(v)
		}
	}
}

// push takes a tile's values through the layers, from the base outwards.
func (f *Flow) push(t *tile) {
	*t.volume = row{}
	for i := range f.layers {
		f.layers[i].push(simd32.Flat(f.weights), t, t.records[i])
	}
}

// pull takes them back to the base.
func (f *Flow) pull(t *tile) {
	*t.volume = row{}
	for i := range slices.Backward(f.layers) {
		f.layers[i].pull(simd32.Flat(f.weights), t, t.records[i])
	}
}
