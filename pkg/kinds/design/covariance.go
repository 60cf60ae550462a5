package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// covarianceTable is a choice among the rows of a user's covariance matrix.
type covarianceTable struct {
	matrix       *design.Matrix
	names        []string // nil if the table names neither rows nor columns
	kept, region []int
}

func (p Planner) readCovariance(ctx context.Context) designSource {
	spec := p.Design
	for _, other := range []struct {
		field string
		given bool
	}{
		{"parameters", len(spec.Parameters) > 0}, {"candidates", spec.Candidates != nil}, {"kernel", spec.Kernel != nil},
		{"scaling", spec.Scaling != ""}, {"derivatives", spec.Derivatives.Any()},
	} {
		if other.given {
			p.Faults.Add(other.field, "cannot go with a covariance, which stands for the points and their kernel")
		}
	}
	t := p.Table(ctx, "covariance", *spec.Covariance, table.Options{Headerless: true})
	if t == nil {
		return nil
	}
	entries, names, err := readMatrix(t)
	if !p.OK("covariance", err) {
		return nil
	}
	source := &covarianceTable{names: names}
	if source.matrix, err = design.NewMatrix(ctx, entries); !p.OK("covariance", err) {
		return nil
	}
	before := len(p.Faults)
	source.kept, source.region = p.readSites(ctx, source, "keep", spec.Keep), p.readSites(ctx, source, "region", spec.Region)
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
			if index < 0 || index >= float64(s.matrix.Len()) || index != math.Trunc(index) {
				return nil, fmt.Errorf("row %d: %v is not an index from 0 to %d", t.Line(row), index, s.matrix.Len()-1)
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
	return design.Shape{Candidates: s.matrix.Len() - len(s.kept), Kept: len(s.kept), Width: 1}
}

func (s *covarianceTable) bytes() int64 { return 8 * int64(s.matrix.Len()) * int64(s.matrix.Len()) }

func (s *covarianceTable) problem(context.Context) (design.Problem, error) {
	candidates := design.Without(lists.UpTo(s.matrix.Len()), s.kept)
	return design.Problem{Covariance: s.matrix, Kept: s.kept, Candidates: candidates, Region: s.region}, nil
}

func (s *covarianceTable) rankAdvice() string {
	return "ask for fewer points, or add a little noise to the diagonal"
}

func (s *covarianceTable) describe(ctx context.Context, r *designReport) error {
	r.Indices = r.chosen.Sites
	r.added, r.kept = s.sheet(r.chosen.Sites), s.sheet(s.kept)
	probes := lists.Sample(s.matrix.Len(), r.probes())
	if s.region != nil {
		probes = lists.Pick(s.region, lists.Sample(len(s.region), r.probes()))
	}
	before, after, err := r.posterior.Variances(ctx, probes)
	r.setVariance(s.sheet(probes), before, after)
	return err
}

func (s *covarianceTable) sheet(sites []int) table.Sheet {
	indices := make([]float64, s.matrix.Len())
	for i := range indices {
		indices[i] = float64(i)
	}
	sheet := table.Sheet{{Name: "index", Numbers: indices}}
	if s.names != nil {
		sheet = append(sheet, table.Column{Name: "name", Text: s.names})
	}
	return sheet.Pick(sites)
}
