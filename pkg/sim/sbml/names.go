package sbml

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// reserved names mean something else in an expression or a table of runs.
var reserved = []string{"t", "and", "or", "not"}

// publicNames returns the name by which a spec knows each symbol. That is its
// id, with an underscore after a reserved one. A local parameter whose id is
// used twice has that of its reaction in front.
func (d *Document) publicNames() map[*symbol]string {
	uses := map[string]int{}
	for _, s := range d.symbols {
		uses[s.id]++
	}
	names := map[*symbol]string{}
	for _, s := range d.symbols {
		name := s.id
		if s.reaction != nil && uses[name] > 1 {
			name = s.reaction.id + "_" + name
		}
		for name != s.id && uses[name] > 0 || slices.Contains(reserved, name) {
			name += "_"
		}
		if names[s] = name; name != s.id {
			uses[name]++
		}
	}
	return names
}

// nameSymbols matches the spec's parameters to symbols, and names the states.
func (l *lowering) nameSymbols(parameters []string) {
	for _, s := range l.symbols {
		l.byName[l.public[s]], l.taken[l.public[s]] = s, true
	}
	for _, s := range l.symbols {
		if s.reaction != nil && !l.taken[s.reaction.id+"_"+s.id] {
			l.byName[s.reaction.id+"_"+s.id] = s
		}
	}
	for name := range l.spec.Define {
		if l.taken[name] = true; l.byName[name] != nil {
			l.specFaults.Add("define."+name, "the name %s is an id of the SBML file; to change its value, give it as a parameter", name)
		}
	}
	for _, input := range l.spec.Inputs {
		if l.taken[input.Name] = true; l.byName[input.Name] != nil {
			l.follow(l.byName[input.Name], input.Name)
		}
	}
	for _, name := range parameters {
		switch s := l.byName[name]; {
		case s == nil:
			l.unread = append(l.unread, name)
		case s.assignment != nil:
			l.specFaults.Add("", "the SBML file computes %s at every moment, so it cannot be a parameter", name)
		case l.given[s] != "":
			l.specFaults.Add("", "the parameters %s and %s are the same value of the SBML file", l.given[s], name)
		default:
			l.given[s] = name
		}
		l.taken[name] = true
	}
	for _, s := range l.symbols {
		if l.names[s] = l.public[s]; l.given[s] == l.public[s] {
			l.names[s] = l.fresh(l.public[s])
		}
	}
}

// follow makes a parameter or a boundary species follow the spec's input of that name.
func (l *lowering) follow(s *symbol, input string) {
	if l.moves(s) || s.name == "reaction" || s.name == "compartment" {
		l.specFaults.Add("inputs", "%s cannot follow a table: only a parameter or a species that nothing changes can", input)
	}
	l.texts[quantity{s, "value"}], l.followsInput[s] = input, true
}

// fresh returns a name like the given one that nothing has yet.
func (l *lowering) fresh(name string) string {
	for l.taken[name] || l.byName[name] != nil {
		name += "_"
	}
	l.taken[name] = true
	return name
}

// helper returns the name of a quantity that the file has no id for.
func (l *lowering) helper(s *symbol, what string) string {
	key := quantity{s, what}
	if l.helpers[key] == "" {
		l.helpers[key] = l.fresh(what + "_of_" + cmp.Or(l.public[s], "line_"+strconv.Itoa(s.line)+"_"+strconv.Itoa(len(l.helpers))))
	}
	return l.helpers[key]
}

func (l *lowering) define(name, text string) string {
	l.bytes += len(text) - len(l.lowered.Define[name])
	l.lowered.Define[name] = text
	return name
}

// shorten returns a name for text that is long.
func (l *lowering) shorten(text string) string {
	if len(text) <= longestPiece {
		return text
	}
	if l.pieces[text] == "" {
		l.pieces[text] = l.define(l.fresh("piece_"+strconv.Itoa(len(l.pieces))), text)
	}
	return l.pieces[text]
}

// reference matches, in a spec's expression, what may refer to the file, and
// whatever has letters in it and does not: quoted text, numbers and calls.
var reference = regexp.MustCompile(`(amount|concentration)\s*\(\s*([^\s()]*)\s*\)|"[^"]*"|'[^']*'|[\pL\pM\pN_.]+(\s*\()?`)

// translate returns an expression of the spec with the file's ids replaced by
// names of the lowered model.
func (l *lowering) translate(field, text string) string {
	return reference.ReplaceAllStringFunc(text, func(word string) string {
		l.unread = slices.DeleteFunc(l.unread, func(name string) bool { return name == word })
		found, s := reference.FindStringSubmatch(word), l.byName[word]
		switch species := l.byName[found[2]]; {
		case found[1] != "" && (species == nil || !species.isSpecies()):
			l.specFaults.Add(field, "%s takes the id of a species, not %.40q%s", found[1], found[2], fault.Suggest(found[2], l.speciesNames()))
		case found[1] != "":
			name := l.define(l.helper(species, found[1][:1]), l.measure(species, found[1] == "amount"))
			// The padding keeps the positions in messages right.
			return name + strings.Repeat(" ", max(len(word)-len(name), 0))
		case s != nil && l.value(s, now) != word:
			if l.value(s, now) == l.names[s] {
				return l.names[s]
			}
			return l.define(l.names[s], l.value(s, now))
		}
		return word
	})
}

func (l *lowering) speciesNames() (names []string) {
	for _, s := range l.symbols {
		if s.isSpecies() {
			names = append(names, l.public[s])
		}
	}
	return names
}
