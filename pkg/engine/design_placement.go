package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// placement is a choice among points, under a kernel.
type placement struct {
	*candidateSet
	process design.Process
	kept    rows.Matrix
	// derivatives names the inputs of process.Slopes.
	derivatives []string
}

// readPlacement reads a design's candidates, kept points, kernel and derivatives.
func (p *planner) readPlacement(ctx context.Context) designSource {
	spec, before := p.Spec, len(p.faults)
	spec.Kernel = cmp.Or(spec.Kernel, new(gp.KernelSpec))
	set := p.readCandidates(ctx)
	if set == nil {
		// The kernel may have faults of its own.
		p.ok("kernel", spec.Kernel.Check(len(spec.Kernel.Theta)))
		return nil
	}
	place := &placement{candidateSet: set, kept: p.readKept(ctx, set)}
	if set.free && spec.Criterion == design.MutualInformation {
		p.faults.Add("criterion", "mutual information is with the candidates left over, so it needs candidates, such as {grid: 20}")
	}
	scaling, err := gp.NewScaling(set.axes, spec.Scaling)
	if !p.ok("scaling", err) {
		return nil
	}
	spec.Scaling, place.process.Scaling = scaling.Method, scaling
	if set.chart != nil {
		scaling.UseChart(set.chart)
	}
	p.ok("kernel", spec.Kernel.Check(len(scaling.Widths())))
	place.derivatives, place.process.Slopes = p.readSlopes(scaling)
	if len(p.faults) > before {
		return nil
	}
	if spec.Kernel.Type == "" && spec.Criterion == design.MutualInformation {
		// Without noise, close candidates would tell all about each other.
		spec.Kernel.Nugget = cmp.Or(spec.Kernel.Nugget, new(0.01**cmp.Or(spec.Kernel.Variance, new(1.0))))
	}
	if len(spec.Kernel.Theta) == 0 || spec.Kernel.Type == "" {
		sample, err := set.sample(ctx)
		if !p.ok("candidates", err) {
			return nil
		}
		sample.Extend(place.kept)
		design.Suit(spec.Kernel, scaling, sample, spec.Size+place.kept.Rows)
	}
	spec.Kernel.Normalise()
	if place.process.Kernel, err = gp.NewKernel(*spec.Kernel, scaling.Widths()); !p.ok("kernel", err) {
		return nil
	}
	return place
}

// readSlopes returns the inputs to differentiate by, and their coordinates.
func (p *planner) readSlopes(scaling *gp.Scaling) (names []string, slopes []int) {
	spec := p.Spec
	if !spec.Derivatives.Any() {
		return nil, nil
	}
	if names = spec.Derivatives.Inputs; spec.Derivatives.All {
		names = scaling.Continuous()
	}
	if len(names) == 0 {
		p.faults.Add("derivatives", "no input has one: integers, choices, latitude and longitude have none")
	}
	if spec.Kernel != nil {
		p.ok("kernel", spec.Kernel.CheckDifferentiable())
	}
	slopes, err := scaling.Slopes(names)
	p.ok("derivatives", err)
	return names, slopes
}

// readKept returns the points of the spec's keep table, if it has one.
func (p *planner) readKept(ctx context.Context, set *candidateSet) rows.Matrix {
	if p.Spec.Keep == nil {
		return rows.Matrix{}
	}
	headerless := set.table != nil && !set.table.HasHeader()
	t := p.table(ctx, "keep", *p.Spec.Keep, table.Options{Want: set.names, Headerless: headerless, Prefix: unnamedPrefix})
	if t == nil {
		return rows.Matrix{}
	}
	points, err := set.read(t)
	if p.ok("keep", err) {
		p.ok("keep", checkPlaces(t, points, set.axes))
	}
	return points
}

// checkPlaces refuses a point that has no coordinates. One outside its range
// still has them.
func checkPlaces(t *table.Table, points rows.Matrix, axes []gp.Axis) error {
	for _, a := range axes {
		if row := slices.IndexFunc(points.Column(a.Column), func(x float64) bool { return a.Log && x <= 0 }); row >= 0 {
			return fmt.Errorf("row %d, column %q: a parameter on a log scale must be above 0", t.Line(row), a.Name)
		}
	}
	return nil
}

func (s *placement) shape() design.Shape {
	return design.Shape{Candidates: s.count, Kept: s.kept.Rows, Width: 1 + len(s.process.Slopes), Free: s.free}
}

func (s *placement) bytes() int64 {
	return int64(s.count) * int64(8*(3*len(s.names)+2*s.process.Scaling.Dim()+6))
}

func (s *placement) problem(ctx context.Context) (design.Problem, error) {
	points, err := s.points(ctx)
	if err != nil {
		return design.Problem{}, err
	}
	place := design.Placement{Process: s.process, Candidates: points, Kept: s.kept}
	if s.free {
		place.Box, err = s.space.Box()
	}
	problem, _ := place.Problem()
	return problem, err
}

func (s *placement) rankAdvice() string {
	if s.process.Kernel.Spec().Type == gp.Brownian {
		return "the brownian kernel has no variance where an input is at its least, so ask for fewer points or give more candidates"
	}
	return "ask for fewer points, raise kernel.theta or leave it out, or give a kernel.nugget"
}

func (s *placement) describe(ctx context.Context, r *designReport) error {
	sites, added := r.problem.Covariance.(*design.Sites), r.chosen.Sites
	r.Kernel, r.Scaling, r.Derivatives = new(s.process.Kernel.Spec()), s.process.Scaling, s.derivatives
	for _, a := range s.axes {
		r.Inputs = append(r.Inputs, a.Name)
	}
	r.added, r.kept = s.withOtherColumns(s.sheet(sites.Points.Pick(added)), added), s.sheet(s.kept)
	r.LeastDistance = ifFinite(sites.LeastDistance(r.observed))
	if s.free {
		r.Candidates = 0
	} else {
		r.Indices = s.indices(added)
	}
	if s.table != nil && len(s.rows) < s.table.Len() {
		r.note("%d rows of the candidate table are outside the parameters' ranges or constraints, and were left out.", s.table.Len()-len(s.rows))
	}
	if len(s.derivatives) > 0 {
		values, err := design.Observe(ctx, sites.Values(), r.observed)
		if err != nil {
			return err
		}
		entropy := design.GaussianEntropy(len(r.observed), values.LogDet(len(r.observed)))
		r.ValuesEntropy, r.DerivativesEntropy = &entropy, new(r.Entropy-entropy)
	}
	probes, err := s.probes(ctx, sites, r.probes())
	if err != nil {
		return err
	}
	before, after, err := r.posterior.VariancesAt(ctx, probes)
	r.setVariance(s.sheet(probes), before, after)
	return err
}

// probes returns up to n points that stand for all those that could be chosen.
// In one or two free dimensions they are a grid, which is easiest to draw.
func (s *placement) probes(ctx context.Context, sites *design.Sites, n int) (rows.Matrix, error) {
	const finestGrid = 200
	if !s.free {
		return sites.Points.Pick(design.Sample(sites.Len()-s.kept.Rows, n)), nil
	}
	levels := min(int(math.Pow(float64(n), 1/float64(s.space.Dim()))), finestGrid)
	if s.space.Dim() <= 2 && design.GridSize(s.space, levels) <= float64(n) {
		if grid := design.Grid(s.space, levels); grid.Rows >= levels {
			return grid, nil
		}
	}
	return s.sobol(ctx, n)
}
