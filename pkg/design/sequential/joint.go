package sequential

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// joint is the [design.Covariance] of several independent outputs, whose
// observations at a site follow one another.
type joint []*emulator.Prior

func (j joint) Len() (sites int) {
	for _, output := range j {
		sites = max(sites, output.Noise.Rows)
	}
	return sites
}

func (j joint) Width() (width int) {
	for _, output := range j {
		width += output.Noise.Cols
	}
	return width
}

// unobserved is a variance of noise, relative to the signal's, that leaves an
// observation with nothing to say. It stands for one that is missing.
const unobserved = 1e12

// place returns where an output has a site, and the noise on one kind of
// observation there. An output with fewer runs than another observes nothing at
// the sites past its last.
func place(output *emulator.Prior, site, kind int) (point int, noise float64) {
	variance := *output.Kernel.Spec().Variance
	if site >= output.Noise.Rows {
		return 0, unobserved * variance
	}
	return site, min(output.Noise.At(site, kind), unobserved*variance)
}

func (j joint) Panel(sites []int) design.Panel {
	p := jointPanel{joint: j, sites: sites}
	points := make([]int, len(sites))
	for _, output := range j {
		for i, site := range sites {
			points[i], _ = place(output, site, 0)
		}
		p.listed = append(p.listed, output.Points.Pick(points))
	}
	return p
}

type jointPanel struct {
	joint
	sites  []int
	listed []gp.Points // for each output
}

func (p jointPanel) Rows(dst linalg.Matrix, site int) {
	n, first := len(p.sites), 0
	for a := range dst.Rows {
		clear(dst.Row(a))
	}
	own := slices.Index(p.sites, site)
	for i, output := range p.joint {
		next := first + output.Noise.Cols
		block := dst.Slice(first, next, first*n, next*n)
		point, _ := place(output, site, 0)
		output.Kernel.Block(block, output.Points.Point(point), p.listed[i], output.Slopes)
		for kind := 0; own >= 0 && kind < block.Rows; kind++ {
			block.Row(kind)[kind*n+own] = noisy(output, site, kind, block.At(kind, kind*n+own))
		}
		first = next
	}
}

func (p jointPanel) Own(dst linalg.Matrix) {
	for entry := range dst.Rows {
		clear(dst.Row(entry))
	}
	width, first := p.Width(), 0
	for i, output := range p.joint {
		block := linalg.New(output.Noise.Cols, output.Noise.Cols)
		for j, site := range p.sites {
			if j == 0 || !output.Kernel.Stationary() {
				output.Kernel.Own(block, p.listed[i].Point(j), output.Slopes)
			}
			for a := range block.Rows {
				for b := range a {
					dst.Set((first+a)*width+first+b, j, block.At(a, b))
				}
				dst.Set((first+a)*(width+1), j, noisy(output, site, a, block.At(a, a)))
			}
		}
		first += block.Rows
	}
}

// noisy returns the variance of an observation, given that of its signal.
func noisy(output *emulator.Prior, site, kind int, signal float64) float64 {
	_, noise := place(output, site, kind)
	return signal*(1+output.Jitter) + noise
}
