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

// Version is the format of emulator.json, which docs/emulating.md specifies.
// Version 1 lacks transforms, rivals and gaps, and reads as one that has none.
const Version = 2

// The limits on the data. Memory is quadratic in the observations of one
// output, and time cubic.
const (
	MaxObservations = 10_000
	MaxInputs       = 100
	MaxLabels       = 100
	MaxOutputs      = 200
)

// Bytes estimates the most memory that fitting uses, for so many observations
// of each output.
func Bytes(observations, outputs, dim, cores int) int64 {
	const perCell, sampled = 100, 2048 // a number, its copies and its text; points of the region
	n, block := int64(observations), int64(min(observations, blockSize))
	return 8*(n*n+int64(maxBlocks+cores)*block*block) + perCell*(n*int64(outputs)+sampled)*int64(dim+8)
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
	if e.Scaling == nil || len(e.Outputs) == 0 || slices.Contains(e.Outputs, nil) {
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
	for _, p := range e.Outputs {
		if err := p.check(e.Inputs); err != nil {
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
	case !shaped(p.Coordinates, dim) || !shaped(p.Observed, kinds) || p.Errors.Rows > 0 && !shaped(p.Errors, kinds):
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
	if len(c.Warps) != in.Scaling.Dim() || len(c.Noise) != 1+len(r.Slopes) {
		return errors.New("its lists differ in length")
	}
	_, err := gp.NewKernel(c.Kernel, in.Scaling.Widths())
	if len(r.Slopes) > 0 {
		err = cmp.Or(err, c.Kernel.CheckDifferentiable())
	}
	return err
}
