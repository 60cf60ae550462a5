package emulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Version is the format of emulator.json, which docs/formats.md specifies.
// Version 1 has only the plain exact process, and reads as one without the rest.
const Version = 2

// The limits on the data.
const (
	// MaxObservations bounds an exact fit of one output, whose memory is quadratic
	// in its observations, and whose time is cubic.
	MaxObservations = 10_000
	MaxRows         = 1_000_000
	// MaxCells bounds the rows times the coordinates and the values of each.
	MaxCells        = 40_000_000
	MaxSeriesLength = 10_000
	MaxInputs       = 100
	MaxLabels       = 100
	MaxOutputs      = 200
)

// Bytes estimates the most memory that fitting some data uses, once so many more
// observations of each output have joined it.
func (options Options) Bytes(data Data, more, dim, cores int) int64 {
	const perCell, sampled = 100, 2048 // a number, its copies and its text; points of the region
	outputs, processes, values := slices.Clone(data.Outputs), len(data.Outputs), 0
	for _, s := range data.Series {
		outputs, processes, values = append(outputs, s.Values[0]), processes+min(len(s.Values), mostComponents), values+len(s.Values)
	}
	var n, many int
	for _, o := range outputs {
		observations := o.Observations() + more
		if !options.FitsExactly(o) && len(known(o.Values)) > mostExact {
			observations, many = mostExact, data.Points.Rows*(60*dim+150+100*processes)
		}
		n = max(n, min(observations, MaxObservations))
	}
	block, series := min(n, blockSize), values*(24*data.Points.Rows+perCell*(mostComponents+min(data.Points.Rows, 200)))
	blocks := min((n+blockSize-1)/blockSize, maxBlocks)
	matrices := blocks + min(blocks, cores)
	if options.Kernel.Type == "" {
		matrices += 2 // of the forms that are compared
	}
	return int64(many + series + 8*(n*n+matrices*block*block) + perCell*(n*processes+sampled)*(dim+8))
}

// Read parses emulator.json. openChart is called only if it holds a proposal.
func Read(data []byte, openChart func(proposal []byte) (gp.Chart, error)) (*Emulator, error) {
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("the emulator is damaged: %w", err)
	}
	if head.Version < 1 || head.Version > Version {
		return nil, fmt.Errorf("the emulator has format %d, and this release reads formats 1 to %d", head.Version, Version)
	}
	e := &Emulator{Inputs: new(Inputs)}
	err := json.Unmarshal(data, e)
	if err == nil {
		err = e.open(openChart)
	}
	if err != nil {
		return nil, fmt.Errorf("the emulator is damaged: %w", err)
	}
	return e, nil
}

// open checks what was read, so that no file can make a prediction panic.
func (e *Emulator) open(openChart func([]byte) (gp.Chart, error)) (err error) {
	if e.space, err = space.New(e.Parameters, nil); err != nil {
		return err
	}
	if e.Scaling == nil || len(e.Outputs)+len(e.Series) == 0 || slices.Contains(e.Outputs, nil) || slices.Contains(e.Series, nil) {
		return errors.New("it lacks its scaling or its outputs")
	}
	// The stored scaling is for other readers: it follows from the parameters.
	method := e.Scaling.Method
	if e.Proposal != nil {
		method = gp.Bounds
	}
	if e.Scaling, err = gp.NewScaling(gp.SpaceAxes(e.space), method); err != nil {
		return err
	}
	if e.Proposal != nil {
		chart, err := openChart(e.Proposal)
		if err != nil {
			return err
		}
		e.Scaling.UseChart(chart)
	}
	for _, s := range e.Series {
		if err := s.check(); err != nil {
			return fmt.Errorf("series %s: %w", s.Name, err)
		}
	}
	for _, p := range e.processes() {
		if err = p.check(e.Inputs); err == nil && p.Local != nil {
			err = p.Local.check(p, e.Inputs, e.Rows)
		}
		if err != nil {
			return fmt.Errorf("output %s: %w", p.Name, err)
		}
	}
	return nil
}

func (p *Process) check(in *Inputs) error {
	_, continuous := in.continuous()
	runs, kinds, dim := p.Observed.Rows, 1+len(p.Slopes), in.Scaling.Dim()
	shaped := func(c cells, cols int) bool { return c.Rows == runs && c.Cols == cols }
	switch {
	case !shaped(p.Coordinates, dim) || !shaped(p.Observed, kinds) || p.Errors.Rows > 0 && !shaped(p.Errors, kinds) || p.Counts != nil && len(p.Counts) != runs:
		return errors.New("its lists differ in length")
	case p.count() == 0 || p.count() > MaxObservations:
		return fmt.Errorf("it has %d observations", p.count())
	case slices.ContainsFunc(p.Slopes, func(c int) bool { return !slices.Contains(continuous, c) }):
		return errors.New("it has a derivative along a coordinate that has none")
	case p.Degrees != 0 && p.Degrees <= 2 || p.Calibration < 0 || p.Scale <= 0:
		return errors.New("its degrees, calibration or scale are out of range")
	case !slices.Contains([]Transform{"", Identity, Log}, p.Transform):
		return fmt.Errorf("it has the unknown transform %q", p.Transform)
	case slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Coordinate < 0 || g.Coordinate >= dim }):
		return errors.New("it has a gap in a coordinate that does not exist")
	case len(p.Rivals) > mostRivals || slices.ContainsFunc(p.Rivals, func(r Rival) bool { return len(r.Weights) != p.count() || r.Share < 0 }):
		return errors.New("its rivals do not match its runs")
	}
	err := p.checkCovariance(p.Covariance, in)
	for _, rival := range p.Rivals {
		err = cmp.Or(err, p.checkCovariance(rival.Covariance, in))
	}
	return err
}

func (r *Runs) checkCovariance(c Covariance, in *Inputs) error {
	dim := in.Scaling.Dim()
	outside := func(first, count int) bool { return first < 0 || count < 1 || first > dim-count }
	switch {
	case len(c.Warps) != dim || len(c.Noise) != 1+len(r.Slopes) || c.NoiseTrend != nil && len(c.NoiseTrend) != dim:
		return errors.New("its lists differ in length")
	case slices.ContainsFunc(c.Ripples, func(r Ripple) bool { return outside(r.Coordinate, 1) }),
		slices.ContainsFunc(c.Embeddings, func(e Embedding) bool { return outside(e.First, len(e.Positions)) }):
		return errors.New("it warps a coordinate that does not exist")
	}
	_, err := gp.NewKernel(c.Kernel, in.Scaling.Widths())
	if len(r.Slopes) > 0 {
		err = cmp.Or(err, c.Kernel.CheckDifferentiable())
	}
	return err
}
