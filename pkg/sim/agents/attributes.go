package agents

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/network"
	"github.com/gamut-sim/gamut/pkg/table"
)

// attributes is a table of what is fixed about each agent.
type attributes struct {
	table *table.Table
	ids   []string
	// rows has the table's row for each agent.
	rows []int
}

func readAttributes(ctx context.Context, source table.Source, open table.Opener) (*attributes, error) {
	t, err := table.Open(ctx, open, source, table.Options{})
	if err != nil {
		return nil, err
	}
	if len(t.Names()) < 2 || t.Len() > network.MaxNodes {
		return nil, fmt.Errorf("needs a column of ids, at least one more, and at most %d rows", network.MaxNodes)
	}
	a, seen := &attributes{table: t, ids: network.IDs(t, 0)}, map[string]bool{}
	for row, id := range a.ids {
		if id == "" || seen[id] {
			return nil, t.Fault(row, 0, "each agent needs one row, with its id")
		}
		seen[id] = true
	}
	return a, nil
}

// match finds each agent's row. Agents that have no ids take the rows in the
// order of theirs.
func (a *attributes) match(plan *network.Plan) error {
	ids := plan.IDs
	if ids == nil {
		ids = slices.SortedFunc(slices.Values(a.ids), network.CompareIDs)
	}
	rowOf := make(map[string]int, len(a.ids))
	for row, id := range a.ids {
		rowOf[id] = row
	}
	for _, id := range ids {
		row, ok := rowOf[id]
		if !ok {
			return fmt.Errorf("has no row for the agent %q", fault.Clip(id))
		}
		a.rows = append(a.rows, row)
	}
	if len(a.ids) != plan.Nodes {
		return fmt.Errorf("has %d rows, and the network has %d agents", len(a.ids), plan.Nodes)
	}
	return nil
}

// column returns an attribute's value in each row: a number, or the position of
// a label. It is NaN where the table has none.
func (a *attributes) column(j int) (values []float64, labels []string) {
	if numbers, err := a.table.Numbers(j); err == nil {
		return numbers, nil
	}
	cells := a.table.Text(j)
	labels = slices.Compact(slices.Sorted(slices.Values(cells)))
	for row, cell := range cells {
		position, _ := slices.BinarySearch(labels, cell)
		// Among labels, such as those of vaccines, "none" is one more.
		if values = append(values, float64(position)); a.table.Missing(row, j) && !strings.EqualFold(cell, "none") {
			values[len(values)-1] = math.NaN()
		}
	}
	return values, labels
}

// checkSpelling refuses a word that a column has in two cases, as a comparison
// would match only one. Short codes, such as the genotypes Aa and AA, may differ so.
func (a *attributes) checkSpelling(j int) error {
	const longestCode = 2
	spelt := map[string]string{}
	for row, cell := range a.table.Text(j) {
		word := strings.ToLower(cell)
		if other, seen := spelt[word]; seen && other != cell && utf8.RuneCountInString(cell) > longestCode {
			return a.table.Fault(row, j, "%q and %q differ only in case; spell them alike, or rename one", fault.Clip(cell), fault.Clip(other))
		}
		spelt[word] = cell
	}
	return nil
}

// declareAttributes makes an input of each column but the ids.
func (c *compiler) declareAttributes(a *attributes) {
	for j := 1; a != nil && j < len(a.table.Names()); j++ {
		name := a.table.Names()[j]
		if _, taken := c.scope.Lookup(name); taken {
			c.faults.Add("agents.attributes", "the name %s is already in use; rename that column", name)
		}
		_, labels := a.column(j)
		c.addInput(c.scope.Declare(name, labels...))
		c.model.inputs.attributes++
	}
}

// possibleName matches whatever could be a name in an expression.
var possibleName = regexp.MustCompile(`[\pL_][\pL\pM\pN_]*`)

// aliasAttributes lets a name that means nothing else stand for the column that
// the table finds for it, as age does for "Age (years)".
func (c *compiler) aliasAttributes(a *attributes, m *sim.Model) {
	if a == nil {
		return
	}
	texts := slices.Collect(maps.Values(m.Define))
	for _, t := range m.Agents.Transitions {
		texts = append(texts, t.Probability)
	}
	for _, name := range possibleName.FindAllString(strings.Join(texts, " "), -1) {
		if _, defined := m.Define[name]; defined || !a.table.Has(name) {
			continue
		}
		j, _ := a.table.Find(name)
		if _, unknown := c.scope.Parse(name); unknown != nil && j > 0 {
			c.scope.Bind(name, c.inputs[c.model.inputs.attribute(j-1)])
		}
	}
}

// profiles holds the attributes that the chances read. Agents that agree on
// them all share a key, which is otherwise as good as random.
type profiles struct {
	// values has a row for each agent, and a column for each of reads.attributes.
	values rows.Matrix
	keys   []uint64
}

func (c *compiler) findProfiles(a *attributes) {
	read := c.model.reads.attributes
	if len(read) == 0 {
		return
	}
	p := profiles{rows.New(len(a.rows), len(read)), make([]uint64, len(a.rows))}
	for k, attribute := range read {
		values, labels := a.column(1 + attribute)
		// A slip in a column of numbers would turn them all into labels.
		if labels != nil && !a.table.IsText(1+attribute) {
			_, err := a.table.Numbers(1 + attribute)
			c.faults.Nest("agents.attributes", err)
		} else if labels != nil {
			c.faults.Nest("agents.attributes", a.checkSpelling(1+attribute))
		}
		for agent, row := range a.rows {
			if math.IsNaN(values[row]) {
				c.faults.Nest("agents.attributes", a.table.Fault(row, 1+attribute, "a probability reads this, so it needs a value"))
				break
			}
			p.values.Row(agent)[k] = values[row]
			p.keys[agent] = uint64(random.New(int64(p.keys[agent]), "profile", int(math.Float64bits(values[row]))))
		}
	}
	c.model.profiles = p
}
