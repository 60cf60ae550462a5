package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A Source reads a job's files for its pictures, each once. A read that fails
// gives empty data and is noted, so that a picture is checked once, by [read].
type Source struct {
	files  job.Files
	stream Stream
	sheets map[string]*Sheet
	parsed *Spec
	err    error
}

func (r *Report) source() *Source {
	return &Source{files: r.files, stream: r.Stream, sheets: map[string]*Sheet{}}
}

// read returns what use makes of the files, or the first fault in reading them.
func (s *Source) read[T any](use func(*Source) T) (T, error) {
	s.err = nil
	made := use(s)
	return made, s.err
}

// Note records a fault in reading a file. It keeps the cause as text:
// a data file that is absent must not pass for a
// picture that does not exist.
func (s *Source) Note(file string, err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("%s: %s", file, err.Error())
	}
}

// Spec is what any kind's pictures need of spec.json.
type Spec struct {
	Name        string
	Seed        *int64
	Parameters  []space.Parameter
	Constraints []string
	Model       *sim.Model
}

// Decode reads one of the job's JSON files, and reports whether it could.
func (s *Source) Decode(file string, into any) bool {
	err := s.files.Decode(file, into)
	s.Note(file, err)
	return err == nil
}

// Spec returns the spec that the job ran.
func (s *Source) Spec() *Spec {
	if s.parsed == nil {
		spec := new(Spec)
		if !s.Decode(job.SpecFile, spec) {
			return spec
		}
		s.parsed = spec
	}
	return s.parsed
}

// A picture shows no more rows of a table than the eye can use, and fewer of a
// wide one. That bounds its time and its size.
const (
	mostRows  = 10_000
	leastRows = 1000
	mostCells = 300_000
)

// A Sheet is the rows of a data file that pictures show: all, or a fair sample.
type Sheet struct {
	source     *Source
	file       string
	all, shown *table.Table // nil if the file could not be read
	// total counts the rows of the file. Of a very large one, all is a sample too.
	total int
	// numbers keeps the columns that were read.
	numbers map[int][]float64
	// series keeps the curves that were read, by their first column.
	series map[string][][]float64
}

// Sheet returns a data file.
func (s *Source) Sheet(file string) *Sheet { return s.Sheets(file)[0] }

// Sheets returns several data files, which it parses side by side.
func (s *Source) Sheets(files ...string) []*Sheet {
	sheets, thinned, errs := make([]*Sheet, len(files)), make([]thinner, len(files)), make([]error, len(files))
	for i, file := range files {
		if sheets[i] = s.sheets[file]; sheets[i] == nil {
			sheets[i], errs[i] = &Sheet{source: s, file: file, series: map[string][][]float64{}}, s.stream(file, thinned[i].begin)
		}
	}
	parallel.Each(len(files), 1, func(_, i, _ int) {
		if sheets[i].all == nil && errs[i] == nil {
			errs[i] = sheets[i].parse(&thinned[i])
		}
	})
	for i, file := range files {
		if s.Note(file, errs[i]); errs[i] == nil {
			s.sheets[file] = sheets[i]
		}
	}
	return sheets
}

func (s *Sheet) parse(thin *thinner) (err error) {
	if s.all, err = table.Read(thin.kept, table.Options{}); err != nil {
		return err
	}
	if s.total = s.all.Len(); thin.share < 1 {
		s.total = thin.rows
	}
	s.shown = sampleOf(s.all, min(max(mostCells/len(s.all.Names()), leastRows), mostRows))
	return nil
}

// sampleOf returns at most n rows, from all through a table.
func sampleOf(t *table.Table, n int) *table.Table {
	if t.Len() <= n {
		return t
	}
	picked := make([]bool, t.Len())
	for _, row := range lists.Sample(t.Len(), n) {
		picked[row] = true
	}
	return t.Keep(func(row int) bool { return picked[row] })
}

// SteadyRandom gives the same numbers every time.
func SteadyRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// Where returns every row that has the given text in a column.
func (s *Sheet) Where(column, text string) *Sheet {
	part := Sheet{source: s.source, file: s.file}
	if at, ok := s.find(column); ok {
		cells := s.all.Text(at)
		part.all = s.all.Keep(func(row int) bool { return cells[row] == text })
		part.shown, part.total = sampleOf(part.all, mostRows), part.all.Len()*s.total/max(s.all.Len(), 1)
	}
	return &part
}

// Unsampled returns every row that was read, for figures that a sample would get
// wrong. [Sheet.Sampled] says if those are not all.
func (s *Sheet) Unsampled() *Sheet {
	return &Sheet{source: s.source, file: s.file, all: s.all, shown: s.all, total: s.total}
}

// Len counts the rows that are shown.
func (s *Sheet) Len() int {
	if s.shown == nil {
		return 0
	}
	return s.shown.Len()
}

// Table returns the rows that are shown, or nil if the file could not be read.
func (s *Sheet) Table() *table.Table { return s.shown }

// Names lists the columns.
func (s *Sheet) Names() []string {
	if s.shown == nil {
		return nil
	}
	return s.shown.Names()
}

// IsText reports whether a column holds text.
func (s *Sheet) IsText(column int) bool { return s.shown.Column(column).Text != nil }

// Last returns the name of the last column.
func (s *Sheet) Last() string {
	if names := s.Names(); len(names) > 0 {
		return names[len(names)-1]
	}
	return ""
}

func (s *Sheet) find(column string) (at int, ok bool) {
	if s.shown == nil {
		return 0, false
	}
	at, err := s.shown.Find(column)
	s.source.Note(s.file, err)
	return at, err == nil
}

// Text returns a column's cells.
func (s *Sheet) Text(column string) []string {
	if at, ok := s.find(column); ok {
		return s.shown.Text(at)
	}
	return make([]string, s.Len())
}

// Numbers returns a column's numbers.
func (s *Sheet) Numbers(column string) []float64 {
	if at, ok := s.find(column); ok {
		if known := s.numbers[at]; known != nil {
			return slices.Clone(known)
		}
		numbers, err := s.shown.Numbers(at)
		if s.source.Note(s.file, err); err == nil {
			if s.numbers == nil {
				s.numbers = map[int][]float64{}
			}
			s.numbers[at] = slices.Clone(numbers)
			return numbers
		}
	}
	return slices.Repeat([]float64{math.NaN()}, s.Len())
}

// Curves returns each row's values in the given columns.
func (s *Sheet) Curves(columns []string) [][]float64 {
	if known, ok := s.series[columns[0]]; ok {
		return known
	}
	curves := slices.Collect(slices.Chunk(make([]float64, s.Len()*len(columns)), len(columns)))
	for j, column := range columns {
		for i, value := range s.Numbers(column) {
			curves[i][j] = value
		}
	}
	if s.source.err == nil {
		s.series[columns[0]] = curves
	}
	return curves
}

// Sampled says so, if the rows shown are not all.
func (s *Sheet) Sampled(p *Prose, noun string) {
	if s.Len() < s.total {
		p.Say("It shows a random %s of the %s.", Whole(s.Len()), Count(s.total, noun))
	}
}

// Opening lists the first rows and columns of the file.
func (s *Sheet) Opening(rows int) (l Table) {
	const columns = 12
	if s.all == nil {
		return l
	}
	top := s.all.Keep(func(row int) bool { return row < rows })
	l.Head, l.Rows = First(top.Names(), columns), make([][]string, top.Len())
	for j := range l.Head {
		column := top.Column(j)
		digits := digitsApart(column.Numbers)
		for i, cell := range top.Text(j) {
			if column.Numbers != nil && column.Numbers[i] != math.Trunc(column.Numbers[i]) { // a seed keeps every digit
				cell = Rounded(column.Numbers[i], digits)
			}
			l.Rows[i] = append(l.Rows[i], cell)
		}
	}
	l.Note = s.file + " has these with every digit."
	if top.Len() < s.all.Len() || len(l.Head) < len(top.Names()) {
		l.Note = fmt.Sprintf("This is the start of %s, which has %s and %s.", s.file, Count(s.total, "row"), Count(len(top.Names()), "column"))
	}
	return l
}
