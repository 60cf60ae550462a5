package autodiff

import (
	"maps"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// MaxDefinitions is the most that one call of [Scope.Define] takes.
const MaxDefinitions = 5000

// Define binds names to expressions, which may use each other in any order.
// Each is resolved once, so a draw within one is shared by all who use it.
//
// It returns a [fault.List] with a field for each faulty name. Such a name is
// still bound, so that the expressions that use it add no faults of their own.
func (s *Scope) Define(definitions map[string]string) error {
	if len(definitions) > MaxDefinitions {
		return fault.New("", "has %d entries, and the limit is %d", len(definitions), MaxDefinitions)
	}
	d := definer{scope: s, pending: map[string]*syntax{}}
	names := slices.Sorted(maps.Keys(definitions))
	for _, name := range names {
		if _, taken := s.names[name]; taken {
			d.faults.Add(name, "the name %s is already in use", name)
			continue
		}
		s.Bind(name, Zero)
		if !IsName(name) {
			d.faults.Add(name, "is not a name: use letters, digits and _, with no digit first")
		} else if tree, err := parse(definitions[name]); err != nil {
			d.faults.Nest(name, err)
		} else {
			d.pending[name] = tree
		}
	}
	for _, name := range names {
		d.resolve(name)
	}
	return d.faults.Err()
}

type definer struct {
	scope   *Scope
	pending map[string]*syntax
	// path lists the definitions that wait for the one being resolved.
	path   []string
	faults fault.List
}

// resolve binds a name, after those that it uses.
func (d *definer) resolve(name string) {
	tree := d.pending[name]
	if tree == nil {
		return
	}
	if i := slices.Index(d.path, name); i >= 0 {
		d.faults.Add(name, "is defined by itself: %.300s → %s", strings.Join(d.path[i:], " → "), name)
		delete(d.pending, name)
		return
	}
	d.path = append(d.path, name)
	for _, used := range tree.words() {
		d.resolve(used)
	}
	d.path = d.path[:len(d.path)-1]
	delete(d.pending, name)
	n, err := d.scope.lower(tree)
	d.faults.Nest(name, err)
	d.scope.Bind(name, n)
}

// words lists the names that an expression uses.
func (e *syntax) words() []string {
	var words []string
	seen := map[*syntax]bool{e: true}
	for queue := []*syntax{e}; len(queue) > 0; queue = queue[1:] {
		if e = queue[0]; e.kind == word && !e.isCall {
			words = append(words, e.text)
		}
		for _, arg := range e.args {
			if !seen[arg] {
				seen[arg] = true
				queue = append(queue, arg)
			}
		}
	}
	return words
}
