package design

import (
	"cmp"
	"context"
	"errors"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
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

// Planner plans a design. A sequential one shares its settings and candidates.
type Planner struct {
	*kind.Planner
	Design *Spec
}

func plan(ctx context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := Planner{shared, spec}
	sized := p.ReadSettings()
	if spec.Region != nil {
		if spec.Criterion = cmp.Or(spec.Criterion, design.Variance); spec.Criterion != design.Variance {
			p.Faults.Add("region", "needs criterion variance")
		}
	}
	var source designSource
	if spec.Sites != nil && spec.Readings == nil {
		p.Faults.Add("sites", "needs readings")
	}
	if spec.Covariance != nil || spec.Readings != nil {
		source = p.readCovariance(ctx)
	} else {
		source = p.readPlacement(ctx)
	}
	if source == nil || !sized {
		return nil
	}
	shape, method := source.shape(), spec.Method
	shape.Size, shape.Criterion = spec.Size, spec.Criterion
	if !p.OK("", shape.Check(method, spec.Budget.Seconds > 0)) {
		return nil
	}
	p.Rows, p.Bytes = spec.Size, source.bytes()+shape.Bytes(method, parallel.Workers())
	return func(ctx context.Context, d *driver.Driver, _ sim.Simulator) (*kind.Output, error) {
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

// ReadSettings checks the size, stages, method and criterion, and
// reports whether they are valid.
func (p Planner) ReadSettings() bool {
	spec, before := p.Design, len(p.Faults)
	total := 0
	for i, size := range spec.Stages {
		if size < 1 || size > design.MaxDesign {
			p.Faults.Add(fault.Index("stages", i), "must be from 1 to %d", design.MaxDesign)
		}
		total += size
	}
	switch spec.Size = cmp.Or(spec.Size, total); {
	case len(p.Faults) > before:
	case spec.Size == 0:
		p.Faults.Add("size", "is required: the number of points to add")
	case spec.Size < 0 || spec.Size > design.MaxDesign:
		p.Faults.Add("size", "must be from 1 to %d", design.MaxDesign)
	case len(spec.Stages) > 0 && total != spec.Size:
		p.Faults.Add("stages", "add up to %d, but size is %d", total, spec.Size)
	}
	spec.Method = cmp.Or(spec.Method, design.Auto)
	p.Lengthy = spec.Method == design.Exact
	fault.OneOf(&p.Faults, "method", spec.Method, design.Auto, design.Greedy, design.Exchange, design.Exact)
	fault.OneOf(&p.Faults, "criterion", cmp.Or(spec.Criterion, design.Entropy), design.Entropy, design.MutualInformation, design.Variance, design.Projection)
	return len(p.Faults) == before
}

// designProblem poses the spec's problem, and checks it again now that the
// distinct candidates are known.
func (p Planner) designProblem(ctx context.Context, source designSource) (design.Problem, error) {
	spec := p.Design
	problem, err := source.problem(ctx)
	if err != nil {
		return problem, err
	}
	problem.Method, problem.Criterion = spec.Method, spec.Criterion
	problem.Seed, problem.Seconds = *spec.Seed, spec.Budget.Seconds
	if problem.Stages = spec.Stages; len(spec.Stages) == 0 {
		problem.Stages = []int{spec.Size}
	}
	return problem, problem.Shape().Check(problem.Method, problem.Seconds > 0)
}

// explainDesign turns a failure that the user can mend into a fault.
func explainDesign(err error, source designSource) error {
	if _, ok := errors.AsType[*design.RankError](err); ok {
		return fault.New("size", "%v; %s", err, source.rankAdvice())
	}
	if errors.Is(err, design.ErrDetermined) {
		return fault.New("criterion", "%v; give a kernel.nugget, such as 1%% of the variances", err)
	}
	return err
}
