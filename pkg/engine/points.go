package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// pointMaker returns the points of a simulate job and the seed of each.
type pointMaker func(context.Context) (rows.Matrix, []int32, error)

// points checks the spec's points and counts them. Those that are generated are
// made only when the job runs.
func (p *planner) points(ctx context.Context) (int, pointMaker) {
	from := p.Spec.Points
	given := 0
	for _, set := range []bool{from.Source != table.Source{}, from.Sobol != 0, from.LHS != 0, from.Job != ""} {
		if set {
			given++
		}
	}
	if given != 1 || from.Sobol < 0 || from.LHS < 0 {
		p.faults.Add("points", "give exactly one of a table, a positive sobol or lhs, and job")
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
		t = p.table(ctx, "points", from.Source, options)
	}
	if t == nil {
		return 0, nil
	}
	if t.Len() == 0 {
		p.faults.Add("points", "the table has no rows")
	}
	points, err := p.Space.Read(t)
	p.ok("points", err)
	seeds, err := readSeeds(t, *p.Spec.Seed)
	p.ok("points", err)
	return t.Len(), func(context.Context) (rows.Matrix, []int32, error) { return points, seeds, nil }
}

func (p *Plan) spreadPoints(ctx context.Context) (points rows.Matrix, seeds []int32, err error) {
	var unit rows.Matrix
	if from := p.Spec.Points; from.Sobol > 0 {
		unit, err = p.Space.Sobol(ctx, from.Sobol)
	} else {
		unit, err = p.Space.LatinHypercube(ctx, from.LHS, *p.Spec.Seed)
	}
	if err != nil {
		return points, nil, err
	}
	return p.Space.Points(unit), random.RunSeeds(*p.Spec.Seed, 0, unit.Rows), nil
}

// pointFiles are where each kind of job lists its points, the first found wins.
var pointFiles = []string{job.DesignFile, job.SamplesFile, job.RunsFile}

func (p *planner) pointsOfJob(ctx context.Context, id string, options table.Options) *table.Table {
	const field = "points.job"
	files := p.earlier(ctx, field, id)
	if files == nil {
		return nil
	}
	for _, name := range pointFiles {
		data, err := files(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !p.ok(field, err) {
			return nil
		}
		t, err := table.Read(data, options)
		p.ok(field, err)
		return t
	}
	p.faults.Add(field, "job %q has no points", id)
	return nil
}

// readSeeds takes each row's seed from the table, or else from the job's seed.
func readSeeds(t *table.Table, jobSeed int64) ([]int32, error) {
	seeds := random.RunSeeds(jobSeed, 0, t.Len())
	if !t.Has(table.SeedColumn) {
		return seeds, nil
	}
	column, err := t.Find(table.SeedColumn)
	if err != nil {
		return nil, err
	}
	given, err := t.Numbers(column)
	for i, seed := range given {
		if math.IsNaN(seed) {
			continue
		}
		if seed < 0 || seed > math.MaxInt32 || seed != math.Trunc(seed) {
			return nil, fmt.Errorf("row %d, column \"seed\": %v is not a whole number from 0 to %d", t.Line(i), seed, math.MaxInt32)
		}
		seeds[i] = int32(seed)
	}
	return seeds, err
}
