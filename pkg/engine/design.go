package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// designSource is what a design is chosen from: points and a kernel, or a matrix.
type designSource interface {
	// shape gives the problem's size, but for what the spec adds to it.
	shape() design.Shape
	// bytes estimates the memory of the covariance.
	bytes() int64
	// problem sets the covariance, the kept sites and the candidates.
	problem(ctx context.Context) (design.Problem, error)
	// describe adds to a report what is particular to the source.
	describe(ctx context.Context, r *designReport) error
	// rankAdvice says how to make room for more points.
	rankAdvice() string
}

func (p *planner) design(ctx context.Context) runner {
	spec := p.Spec
	if spec.Model != nil || spec.Data != nil {
		return p.sequential(ctx)
	}
	p.refuseSequentialFields()
	sized := p.readDesignSettings()
	var source designSource
	if spec.Covariance != nil {
		source = p.readCovariance(ctx)
	} else {
		source = p.readPlacement(ctx)
	}
	if source == nil || !sized {
		return nil
	}
	shape, method := source.shape(), design.Method(spec.Method)
	shape.Size, shape.Criterion = spec.Size, spec.Criterion
	if !p.ok("", shape.Check(method, spec.Budget.Seconds > 0)) {
		return nil
	}
	p.Bytes = source.bytes() + shape.Bytes(method, parallel.Workers())
	if shape.Quick() {
		p.ok("", p.tryDesign(ctx, source))
	}
	return func(ctx context.Context, d *driver.Driver, _ sim.Simulator) (*Output, error) {
		problem, err := p.designProblem(ctx, source)
		if err != nil {
			return nil, err
		}
		chosen, stop, err := design.Solve(ctx, d, problem)
		if err != nil {
			return nil, explainDesign(err, source)
		}
		// A cancelled search still has a design to report.
		return p.designed(context.WithoutCancel(ctx), source, problem, chosen, stop)
	}
}

// readDesignSettings checks the size, stages, method and criterion, and
// reports whether they are sound.
func (p *planner) readDesignSettings() bool {
	spec, before := p.Spec, len(p.faults)
	total := 0
	for i, size := range spec.Stages {
		if size < 1 || size > design.MaxDesign {
			p.faults.Add(fault.Index("stages", i), "must be from 1 to %d", design.MaxDesign)
		}
		total += size
	}
	switch spec.Size = cmp.Or(spec.Size, total); {
	case len(p.faults) > before:
	case spec.Size == 0:
		p.faults.Add("size", "is required: the number of points to add")
	case spec.Size < 0 || spec.Size > design.MaxDesign:
		p.faults.Add("size", "must be from 1 to %d", design.MaxDesign)
	case len(spec.Stages) > 0 && total != spec.Size:
		p.faults.Add("stages", "add up to %d, but size is %d", total, spec.Size)
	}
	spec.Method, spec.Criterion = cmp.Or(spec.Method, string(design.Auto)), cmp.Or(spec.Criterion, design.Entropy)
	fault.OneOf(&p.faults, "method", design.Method(spec.Method), design.Auto, design.Greedy, design.Exchange, design.Exact)
	fault.OneOf(&p.faults, "criterion", spec.Criterion, design.Entropy, design.MutualInformation)
	return len(p.faults) == before
}

// designProblem poses the spec's problem, and checks it again now that the
// distinct candidates are known.
func (p *Plan) designProblem(ctx context.Context, source designSource) (design.Problem, error) {
	spec := p.Spec
	problem, err := source.problem(ctx)
	if err != nil {
		return problem, err
	}
	problem.Method, problem.Criterion = design.Method(spec.Method), spec.Criterion
	problem.Seed, problem.Seconds = *spec.Seed, spec.Budget.Seconds
	if problem.Stages = spec.Stages; len(spec.Stages) == 0 {
		problem.Stages = []int{spec.Size}
	}
	return problem, problem.Shape().Check(problem.Method, problem.Seconds > 0)
}

// tryDesign makes the greedy design, to refuse at once what could only fail.
func (p *Plan) tryDesign(ctx context.Context, source designSource) error {
	problem, err := p.designProblem(ctx, source)
	if err != nil {
		return err
	}
	return explainDesign(design.Try(ctx, problem), source)
}

// explainDesign turns a failure that the user can mend into a fault.
func explainDesign(err error, source designSource) error {
	if _, ok := errors.AsType[*design.RankError](err); ok {
		return fault.New("size", "%v; %s", err, source.rankAdvice())
	}
	if errors.Is(err, design.ErrDetermined) {
		return fault.New("criterion", "%v; add a nugget to the variances, such as 1%% of them", err)
	}
	return err
}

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
	t := p.table(ctx, "keep", *p.Spec.Keep, table.Options{Want: set.names, Headerless: set.table != nil && !set.table.HasHeader()})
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
		place.Box = s.space
	}
	problem, _ := place.Problem()
	return problem, nil
}

func (s *placement) rankAdvice() string {
	if s.process.Kernel.Spec().Type == gp.Brownian {
		return "the brownian kernel has no variance where an input is at its least, so ask for fewer points or give more candidates"
	}
	return "ask for fewer points, raise kernel.theta or leave it out, or give a kernel.nugget"
}
