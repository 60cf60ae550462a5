package simulate

import (
	"context"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// pointMaker returns the points of a simulate job and the seed of each.
type pointMaker func(context.Context) (rows.Matrix, []int32, error)

// points checks the spec's points and counts them. Those that are generated are
// made only when the job runs.
func (p planner) points(ctx context.Context) (int, pointMaker) {
	from := p.spec.Points
	given := 0
	for _, set := range []bool{from.Source != table.Source{}, from.Sobol != 0, from.LHS != 0, from.Job != ""} {
		if set {
			given++
		}
	}
	if given != 1 || from.Sobol < 0 || from.LHS < 0 {
		p.Faults.Add("points", "give exactly one of a table, a positive sobol or lhs, and job")
		return 0, nil
	}
	if n := from.Sobol + from.LHS; n > 0 {
		return n, p.spreadPoints
	}
	options := table.Options{Want: p.Space.Names()}
	var t *table.Table
	if from.Job != "" {
		t = p.pointsOfJob(ctx, from.Job, options)
	} else {
		t = p.Table(ctx, "points", from.Source, options)
	}
	if t == nil {
		return 0, nil
	}
	if t.Len() == 0 {
		p.Faults.Add("points", "the table has no rows")
	}
	points, err := p.Space.Read(t)
	p.OK("points", err)
	seeds, err := runs.Seeds(t, *p.spec.Seed)
	p.OK("points", err)
	return t.Len(), func(context.Context) (rows.Matrix, []int32, error) { return points, seeds, nil }
}

func (p planner) spreadPoints(ctx context.Context) (points rows.Matrix, seeds []int32, err error) {
	var unit rows.Matrix
	if from := p.spec.Points; from.Sobol > 0 {
		unit, err = p.Space.Sobol(ctx, from.Sobol)
	} else {
		unit, err = p.Space.LatinHypercube(ctx, from.LHS, *p.spec.Seed)
	}
	if err != nil {
		return points, nil, err
	}
	return p.Space.Points(unit), random.RunSeeds(*p.spec.Seed, 0, unit.Rows), nil
}

func (p planner) pointsOfJob(ctx context.Context, id string, options table.Options) *table.Table {
	const field = "points.job"
	files := p.Earlier(ctx, field, id)
	if files == nil {
		return nil
	}
	result, err := p.Kinds.Result(files)
	if !p.OK(field, err) {
		return nil
	}
	name := p.Kinds.Of(result).PointsFile
	if name == "" {
		p.Faults.Add(field, "job %q has no points", id)
		return nil
	}
	data, err := files(name)
	if !p.OK(field, err) {
		return nil
	}
	t, err := table.Read(data, options)
	p.OK(field, err)
	return t
}
