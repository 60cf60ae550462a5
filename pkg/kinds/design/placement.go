package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// placement is a choice among points, under a kernel.
type placement struct {
	*CandidateSet
	process                 design.Process
	kept, region, forbidden rows.Matrix
	// unknown is set if the kernel only describes the design, and does not choose it.
	unknown bool
	// derivatives names the inputs of process.Slopes.
	derivatives []string
}

// readPlacement reads a design's candidates, kept points, kernel and derivatives.
func (p Planner) readPlacement(ctx context.Context) designSource {
	spec, before := p.Design, len(p.Faults)
	kernel := cmp.Or(spec.Kernel, new(gp.KernelSpec))
	set := p.ReadCandidates(ctx)
	if set == nil {
		// The kernel may have faults of its own.
		p.OK("kernel", kernel.Check(len(kernel.Theta)))
		return nil
	}
	place := &placement{CandidateSet: set, kept: p.ReadKept(ctx, set), region: p.readPoints(ctx, set, "region", spec.Region)}
	if spec.Region != nil && place.region.Rows == 0 && len(p.Faults) == before {
		p.Faults.Add("region", "has no rows")
	}
	if place.forbidden = p.readPoints(ctx, set, "forbid", spec.Forbid); set.Free && spec.Forbid != nil {
		p.Faults.Add("forbid", "needs candidates; keep free points out of a region with constraints")
	}
	if set.Free && spec.Criterion == design.MutualInformation {
		p.Faults.Add("criterion", "mutual information is with the candidates left over, so it needs candidates, such as {grid: 20}")
	}
	scaling, err := gp.NewScaling(set.axes, spec.Scaling)
	if !p.OK("scaling", err) {
		return nil
	}
	spec.Scaling, place.process.Scaling = scaling.Method, scaling
	if set.Chart != nil {
		scaling.UseChart(set.Chart)
	}
	p.OK("kernel", kernel.Check(len(scaling.Widths())))
	place.derivatives, place.process.Slopes = p.ReadSlopes(scaling)
	if len(p.Faults) > before {
		return nil
	}
	named := !reflect.ValueOf(*kernel).IsZero()
	// On a map all directions count alike, so there variance has the default kernel.
	onMap := scaling.Method == gp.Common || scaling.Method == gp.Earth
	spec.Criterion = cmp.Or(spec.Criterion, place.defaultCriterion(spec, named, onMap))
	place.unknown = !named && (spec.Criterion == design.Projection || spec.Criterion == design.Variance && !onMap)
	if place.unknown {
		kernel = &gp.KernelSpec{Nugget: new(1e-8)} // so that it can describe any points
	} else {
		spec.Kernel = kernel
	}
	if kernel.Type == "" && spec.Criterion == design.MutualInformation {
		// Without noise, close candidates would tell all about each other.
		kernel.Nugget = cmp.Or(kernel.Nugget, new(0.01**cmp.Or(kernel.Variance, new(1.0))))
	}
	if len(kernel.Theta) == 0 || kernel.Type == "" {
		sample, err := set.sample(ctx)
		if !p.OK("candidates", err) {
			return nil
		}
		sample.Extend(place.kept)
		design.DefaultKernel(kernel, scaling, sample, spec.Size+place.kept.Rows)
	}
	kernel.Normalise()
	if place.process.Kernel, err = gp.NewKernel(*kernel, scaling.Widths()); !p.OK("kernel", err) {
		return nil
	}
	return place
}

// defaultCriterion is entropy under a named kernel, and where a proof is asked
// for. With one input it is entropy too, which spaces the points evenly. With
// two or three, variance spends many on the border and can miss a peak inside.
func (s *placement) defaultCriterion(spec *Spec, named, onMap bool) design.Criterion {
	if named || spec.Method == design.Exact || len(s.axes) == 1 {
		return design.Entropy
	}
	if len(s.axes) <= 3 && !onMap {
		return design.Projection
	}
	return design.Shape{Kept: s.kept.Rows, Size: spec.Size, Stages: len(spec.Stages)}.DefaultCriterion()
}

// ReadSlopes returns the inputs to differentiate by, and their coordinates.
func (p Planner) ReadSlopes(scaling *gp.Scaling) (names []string, slopes []int) {
	spec := p.Design
	if !spec.Derivatives.Any() {
		return nil, nil
	}
	if names = spec.Derivatives.Inputs; spec.Derivatives.All {
		names = scaling.Continuous()
	}
	if len(names) == 0 {
		p.Faults.Add("derivatives", "no input has one: integers, choices, latitude and longitude have none")
	}
	if spec.Kernel != nil {
		p.OK("kernel", spec.Kernel.CheckDifferentiable())
	}
	slopes, err := scaling.Slopes(names)
	p.OK("derivatives", err)
	return names, slopes
}

// ReadKept returns the points of the spec's keep table, if it has one.
func (p Planner) ReadKept(ctx context.Context, set *CandidateSet) rows.Matrix {
	return p.readPoints(ctx, set, "keep", p.Design.Keep)
}

// readPoints returns the points of the table under a field, if there is one.
func (p Planner) readPoints(ctx context.Context, set *CandidateSet, field string, source *table.Source) rows.Matrix {
	if source == nil {
		return rows.Matrix{}
	}
	headerless := set.Table != nil && !set.Table.HasHeader()
	t := p.Table(ctx, field, *source, table.Options{Want: set.Names, Headerless: headerless, Prefix: unnamedPrefix})
	if t == nil {
		return rows.Matrix{}
	}
	points, err := set.read(t)
	if p.OK(field, err) {
		p.OK(field, emulate.CheckPlaces(t, points, set.axes))
	}
	return points
}

func (s *placement) shape() design.Shape {
	return design.Shape{Candidates: s.Count, Kept: s.kept.Rows, Width: 1 + len(s.process.Slopes), Free: s.Free, UnknownKernel: s.unknown}
}

func (s *placement) bytes() int64 {
	// The result's variances are taken at more points, and each core works on a chunk of its own.
	const chunk = 1000
	dim := s.process.Scaling.Dim()
	return 8 * (int64(s.Count+s.region.Rows)*int64(2*len(s.Names)+dim+2) + int64(Sampled+chunk*min(parallel.Workers(), 3))*int64(dim))
}

func (s *placement) problem(ctx context.Context) (design.Problem, error) {
	points, err := s.Points(ctx)
	if err != nil {
		return design.Problem{}, err
	}
	place := design.Placement{Process: s.process, Candidates: points, Kept: s.kept, Region: s.region}
	if s.Free {
		place.Box, err = s.Space.Box()
		// A small region may hold none of the starting points.
		near := s.region.Pick(lists.Sample(s.region.Rows, s.Count))
		place.Candidates.Extend(near.Pick(s.allowed(near)))
	}
	problem, _ := place.Problem()
	if problem.UnknownKernel = s.unknown; s.forbidden.Rows > 0 {
		err = s.forbid(&problem, points)
	}
	return problem, err
}

// forbid takes the forbidden points from the candidates, but not from the region.
// They are matched to nine digits, which a spreadsheet keeps.
func (s *placement) forbid(problem *design.Problem, points rows.Matrix) error {
	key := func(point []float64) string { return fmt.Sprintf("%.9g", point) }
	matched := map[string]bool{}
	for i := range s.forbidden.Rows {
		matched[key(s.forbidden.Row(i))] = false
	}
	var barred []int
	for site := range points.Rows {
		k := key(points.Row(site))
		if _, forbidden := matched[k]; forbidden {
			matched[k], barred = true, append(barred, site)
		}
	}
	for i := range s.forbidden.Rows {
		if k := key(s.forbidden.Row(i)); !matched[k] {
			return fault.New("forbid", "the point %s is none of the candidates", k)
		}
	}
	if problem.Region == nil {
		problem.Region = problem.Candidates
	}
	problem.Candidates = design.Without(problem.Candidates, barred)
	return nil
}

func (s *placement) rankAdvice() string {
	if s.process.Kernel.Spec().Type == gp.Brownian {
		return "the brownian kernel has no variance where an input is at its least, so ask for fewer points or give more candidates"
	}
	return "ask for fewer points, raise kernel.theta or leave it out, or give a kernel.nugget"
}

func (s *placement) describe(ctx context.Context, r *designReport) error {
	sites, added := r.problem.Covariance.(*design.Sites), r.chosen.Sites
	if err := Describe(r.DesignResult, new(s.process.Kernel.Spec()), s.process.Scaling, s.derivatives); err != nil {
		return err
	}
	r.added, r.kept = s.WithOtherColumns(s.sheet(sites.Points.Pick(added)), added), s.sheet(s.kept)
	r.KernelUnknown, r.LeastDistance = s.unknown, ifFinite(sites.LeastDistance(r.observed))
	if s.Free {
		r.Candidates = 0
	} else {
		r.Indices = s.Indices(added)
	}
	if s.Table != nil && len(s.rows) < s.Table.Len() {
		r.Note("%d rows of the candidate table are outside the parameters' ranges or constraints, and were left out.", s.Table.Len()-len(s.rows))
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

// probes returns up to n points that stand for the region, or else for all
// those that could be chosen.
// In one or two free dimensions they are a grid, which is easiest to draw.
func (s *placement) probes(ctx context.Context, sites *design.Sites, n int) (rows.Matrix, error) {
	const finestGrid = 200
	if s.region.Rows > 0 {
		return s.region.Pick(lists.Sample(s.region.Rows, n)), nil
	}
	if !s.Free {
		return sites.Points.Pick(lists.Sample(sites.Len()-s.kept.Rows, n)), nil
	}
	levels := min(int(math.Pow(float64(n), 1/float64(s.Space.Dim()))), finestGrid)
	if s.Space.Dim() <= 2 && design.GridSize(s.Space, levels) <= float64(n) {
		if grid := design.Grid(s.Space, levels); grid.Rows >= levels {
			return grid, nil
		}
	}
	return s.sobol(ctx, n)
}
