package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// covarianceTable is a choice among the rows of a user's covariance matrix.
type covarianceTable struct {
	size int
	// matrix is estimated from readings, if there are any, when the job runs.
	matrix                  *design.Matrix
	readings                rows.Matrix
	nugget                  float64
	notes                   []string
	names                   []string // nil if the table names neither rows nor columns
	kept, region, forbidden []int
}

func (p Planner) readCovariance(ctx context.Context) designSource {
	spec := p.Design
	for _, other := range []struct {
		field string
		given bool
	}{
		{"parameters", len(spec.Parameters) > 0}, {"candidates", spec.Candidates != nil},
		{"covariance", spec.Covariance != nil && spec.Readings != nil},
		{"kernel", spec.Kernel != nil && !reflect.DeepEqual(*spec.Kernel, gp.KernelSpec{Nugget: spec.Kernel.Nugget})},
		{"scaling", spec.Scaling != ""}, {"derivatives", spec.Derivatives.Any()},
	} {
		if other.given {
			p.Faults.Add(other.field, "cannot go with a covariance or readings, which stand for the points and all of their kernel but its nugget")
		}
	}
	source := new(covarianceTable)
	if spec.Kernel != nil && spec.Kernel.Nugget != nil && p.OK("kernel", spec.Kernel.Check(0)) {
		source.nugget = *spec.Kernel.Nugget
	}
	if spec.Readings != nil && !p.readReadings(ctx, source) || spec.Readings == nil && !p.readMatrix(ctx, source) {
		return nil
	}
	before := len(p.Faults)
	source.kept, source.region = p.readSites(ctx, source, "keep", spec.Keep), p.readSites(ctx, source, "region", spec.Region)
	source.forbidden = p.readSites(ctx, source, "forbid", spec.Forbid)
	if spec.Readings != nil {
		spec.Criterion = cmp.Or(spec.Criterion, design.Variance)
	}
	if spec.Region != nil && source.region == nil && len(p.Faults) == before {
		p.Faults.Add("region", "has no rows")
	}
	if spec.Criterion = cmp.Or(spec.Criterion, design.Entropy); spec.Criterion == design.Projection {
		p.Faults.Add("criterion", "projection needs points, and a covariance has none; use variance or entropy")
	}
	if len(p.Faults) > before {
		return nil
	}
	return source
}

func (p Planner) readMatrix(ctx context.Context, s *covarianceTable) bool {
	t := p.Table(ctx, "covariance", *p.Design.Covariance, table.Options{Headerless: true})
	if t == nil {
		return false
	}
	entries, names, err := readMatrix(t)
	if s.size, s.names = entries.Rows, names; err == nil {
		err = s.setMatrix(ctx, entries)
	}
	return p.OK("covariance", err)
}

func (s *covarianceTable) setMatrix(ctx context.Context, entries linalg.Matrix) (err error) {
	for i := range s.size {
		entries.Set(i, i, entries.At(i, i)+s.nugget)
	}
	s.matrix, err = design.NewMatrix(ctx, entries)
	return err
}

// readSites returns the sites that the table under a field lists, if there is one.
func (p Planner) readSites(ctx context.Context, s *covarianceTable, field string, source *table.Source) []int {
	if source == nil {
		return nil
	}
	t := p.Table(ctx, field, *source, table.Options{Want: []string{"index", "name"}})
	if t == nil {
		return nil
	}
	sites, err := s.find(t)
	p.OK(field, err)
	return sites
}

// readMatrix returns a table's numbers, and the names of its rows if it has any.
// They stand in the header, or in a first column that makes one too many.
func readMatrix(t *table.Table) (m linalg.Matrix, names []string, err error) {
	n, first := t.Len(), 0
	if n > design.MaxMatrix {
		return m, nil, fmt.Errorf("has %d rows, and the limit is %d; a kernel over candidates takes far more", n, design.MaxMatrix)
	}
	if t.HasHeader() {
		names = t.Names()
	}
	if len(t.Names()) == n+1 {
		if _, err := t.Numbers(0); err != nil || t.HasHeader() {
			names, first = t.Text(0), 1
		}
	}
	if columns := len(t.Names()) - first; columns != n {
		return m, nil, fmt.Errorf("is not square: it has %d rows and %d columns", n, columns)
	}
	const columnsPerTask = 16
	byColumn, errs := linalg.New(n, n), make([]error, n)
	parallel.Each(n, columnsPerTask, func(_, lo, hi int) {
		for j := lo; j < hi; j++ {
			var column []float64
			column, errs[j] = runs.FiniteNumbers(t, first+j)
			copy(byColumn.Row(j), column)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return m, nil, err
	}
	m = linalg.New(n, n)
	linalg.Transpose(m, byColumn)
	return m, names, nil
}

// find returns the sites that a table lists, by index or else by name.
func (s *covarianceTable) find(t *table.Table) ([]int, error) {
	var sites []int
	if column, err := t.Find("index"); err == nil {
		indices, err := runs.FiniteNumbers(t, column)
		if err != nil {
			return nil, err
		}
		for row, index := range indices {
			if index < 0 || index >= float64(s.size) || index != math.Trunc(index) {
				return nil, fmt.Errorf("row %d: %v is not an index from 0 to %d", t.Line(row), index, s.size-1)
			}
			sites = append(sites, int(index))
		}
	} else if column, err := t.Find("name"); err == nil {
		for row, name := range t.Text(column) {
			site := slices.Index(s.names, name)
			if site < 0 {
				return nil, fmt.Errorf("row %d: the covariance has no row named %q%s", t.Line(row), name, fault.Suggest(name, s.names))
			}
			sites = append(sites, site)
		}
	} else {
		return nil, fault.New("", `needs a column "index", which counts the covariance's rows from 0, or a column "name"`)
	}
	slices.Sort(sites)
	return slices.Compact(sites), nil
}

func (s *covarianceTable) shape() design.Shape {
	return design.Shape{Candidates: len(s.candidates()), Kept: len(s.kept), Width: 1}
}

func (s *covarianceTable) bytes() int64 {
	copies := 1
	if s.readings.Rows > 0 {
		copies = 6
	}
	return 8 * int64(s.size) * int64(copies*s.size+4*s.readings.Rows)
}

func (s *covarianceTable) candidates() []int {
	return design.Without(lists.UpTo(s.size), slices.Concat(s.kept, s.forbidden))
}

func (s *covarianceTable) problem(ctx context.Context) (design.Problem, error) {
	if s.matrix == nil {
		entries, err := design.EstimateCovariance(ctx, s.readings)
		if err == nil {
			err = s.setMatrix(ctx, entries)
		}
		if err != nil {
			return design.Problem{}, err
		}
	}
	problem := design.Problem{Covariance: s.matrix, Kept: s.kept, Candidates: s.candidates(), Region: s.region}
	if s.region == nil && s.forbidden != nil {
		problem.Region = design.Without(lists.UpTo(s.size), s.kept)
	}
	return problem, nil
}

func (s *covarianceTable) rankAdvice() string {
	return "ask for fewer points, or give a kernel.nugget"
}

func (s *covarianceTable) describe(ctx context.Context, r *designReport) error {
	r.Indices, r.Notes = r.chosen.Sites, append(r.Notes, s.notes...)
	r.added, r.kept = s.sheet(r.chosen.Sites), s.sheet(s.kept)
	probes := lists.Sample(s.size, r.probes())
	if s.region != nil {
		probes = lists.Pick(s.region, lists.Sample(len(s.region), r.probes()))
	}
	before, after, err := r.posterior.Variances(ctx, probes)
	r.setVariance(s.sheet(probes), before, after)
	return err
}

func (s *covarianceTable) sheet(sites []int) table.Sheet {
	indices := make([]float64, s.size)
	for i := range indices {
		indices[i] = float64(i)
	}
	sheet := table.Sheet{{Name: "index", Numbers: indices}}
	if s.names != nil {
		sheet = append(sheet, table.Column{Name: "name", Text: s.names})
	}
	return sheet.Pick(sites)
}
