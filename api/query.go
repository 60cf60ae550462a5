package api

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// checkQuery refuses a parameter that the route does not take, as a misspelt
// filter would otherwise give a wrong answer in silence.
func (r route) checkQuery(c *call) error {
	if c.URL.RawQuery == "" || r.access != owner {
		return nil
	}
	values, err := url.ParseQuery(c.URL.RawQuery)
	if err != nil {
		return problem(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	var known []string
	for _, p := range r.parameters {
		if p.In == "query" {
			known = append(known, p.Name)
		}
	}
	var faults fault.List
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			faults.Add(name, "is not a parameter of this endpoint%s", fault.Suggest(name, known))
		}
	}
	return faults.Err()
}

// query reads a request's parameters, and gathers their faults.
type query struct {
	url.Values
	faults fault.List
}

func (c *call) query() *query { return &query{Values: c.URL.Query()} }

func (q *query) integer(name string, absent, least, most int) int {
	if !q.Has(name) {
		return absent
	}
	n, err := strconv.Atoi(q.Get(name))
	if err != nil || n < least || n > most {
		q.faults.Add(name, "must be a whole number from %d to %d", least, most)
	}
	return n
}

// flag is true for a parameter with no value, as in ?gradient.
func (q *query) flag(name string) bool {
	set, err := strconv.ParseBool(cmp.Or(q.Get(name), strconv.FormatBool(q.Has(name))))
	if err != nil {
		q.faults.Add(name, "must be true or false")
	}
	return set
}

func (q *query) time(name string) time.Time {
	// An offset's + arrives as a space unless the client escaped it.
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(q.Get(name), " ", "+"))
	if err != nil && q.Has(name) {
		q.faults.Add(name, "must be a time such as 2026-01-31T12:00:00Z")
	}
	return t
}

func (q *query) wait() time.Duration {
	d, err := time.ParseDuration(q.Get("wait"))
	if q.Has("wait") && (err != nil || d < 0) {
		q.faults.Add("wait", "must be a duration such as 30s or 5m")
	}
	return d
}

func (q *query) pageSize() int { return q.integer("limit", defaultPageSize, 1, maxPageSize) }

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

// choices reads a parameter that may be repeated, or hold a list with commas.
func (q *query) choices[S ~string](name string, allowed []S) (chosen []S) {
	for _, list := range q.Values[name] {
		for value := range strings.SplitSeq(list, ",") {
			if !fault.OneOf(&q.faults, name, S(value), allowed...) {
				return nil
			}
			chosen = append(chosen, S(value))
		}
	}
	return chosen
}
