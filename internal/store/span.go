package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/lists"
)

// span is a row of run_leases: untold runs, with ids from First up to Next, that
// have all been handed out alike. A batch starts as one, which is cut as its runs
// part ways, so a request costs by its ranges of ids and not by its runs.
type span struct {
	First, Next int
	// Calls counts how often each run has been handed out, and ClientCalls how
	// often to the last client.
	Calls       int
	Client      string
	ClientCalls int
	// Until is the end of the lease, and zero while Calls is.
	Until time.Time
}

const spanColumns = `first, next, calls, client, client_calls, lease_until`

func (s span) size() int { return s.Next - s.First }

func (s span) part(first, next int) span {
	s.First, s.Next = first, next
	return s
}

func idsOf(spans []span) []int {
	ids := []int{}
	for _, s := range spans {
		for id := s.First; id < s.Next; id++ {
			ids = append(ids, id)
		}
	}
	return ids
}

// ranges returns the fewest spans that hold just these ids, in rising order. It
// leaves out those that the job has no run for.
func (e *exchange) ranges(ids []int) (spans []span) {
	for _, id := range lists.Distinct(ids) {
		if id < 0 || id >= e.next {
			continue
		}
		if last := len(spans) - 1; last >= 0 && spans[last].Next == id {
			spans[last].Next++
		} else {
			spans = append(spans, span{First: id, Next: id + 1})
		}
	}
	return spans
}

// reaching returns the position of the first of some rising spans that ends after id.
func reaching(spans []span, id int) int {
	i, _ := slices.BinarySearchFunc(spans, id, func(s span, id int) int { return s.Next - 1 - id })
	return i
}

// divide cuts spans into their parts within some rising ranges, and the rest.
func divide(spans, by []span) (within, rest []span) {
	for _, s := range spans {
		from := s.First
		for i := reaching(by, from); i < len(by) && by[i].First < s.Next; i++ {
			if by[i].First > from {
				rest = append(rest, s.part(from, by[i].First))
			}
			within = append(within, s.part(max(from, by[i].First), min(s.Next, by[i].Next)))
			from = by[i].Next
		}
		if from < s.Next {
			rest = append(rest, s.part(from, s.Next))
		}
	}
	return within, rest
}

// overlapping lists, in order, the rows of a table that may hold runs of some
// spans. OFFSET has the planner look up each span by itself.
func (e *exchange) overlapping(ctx context.Context, table, columns string, spans []span) (pgx.Rows, error) {
	return e.Query(ctx, fmt.Sprintf(`
		SELECT DISTINCT ON (first) %[2]s FROM unnest($2::bigint[], $3::bigint[]) AS wanted (lo, hi), LATERAL (
			SELECT * FROM %[1]s WHERE job_id = $1 AND first < hi
				AND first >= coalesce((SELECT max(first) FROM %[1]s WHERE job_id = $1 AND first <= lo), lo) OFFSET 0) AS found
		ORDER BY first`, table, columns),
		e.job, lists.Map(spans, func(s span) int { return s.First }), lists.Map(spans, func(s span) int { return s.Next }))
}

// isolate returns the spans of those of the listed runs that are untold, and
// what is left of the stored spans that they were cut from.
func (e *exchange) isolate(ctx context.Context, ids []int) (listed, rest []span, err error) {
	wanted := e.ranges(ids)
	stored, err := collectSpans(e.overlapping(ctx, "run_leases", spanColumns, wanted))
	listed, rest = divide(stored, wanted)
	return listed, rest, err
}

func collectSpans(rows pgx.Rows, err error) ([]span, error) {
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[span])
}

// rewrite replaces stored spans by their parts: those to keep, and those that are told.
func (e *exchange) rewrite(ctx context.Context, keep, told []span) error {
	if len(keep)+len(told) == 0 {
		return nil
	}
	first := func(s span) int { return s.First }
	_, err := e.Exec(ctx, `
		WITH told AS (DELETE FROM run_leases WHERE job_id = $1 AND first = ANY ($2))
		INSERT INTO run_leases (job_id, `+spanColumns+`)
		SELECT $1, * FROM unnest($3::bigint[], $4::bigint[], $5::integer[], $6::text[], $7::integer[], $8::timestamptz[])
		ON CONFLICT (job_id, first) DO UPDATE SET (next, calls, client, client_calls, lease_until) =
			(excluded.next, excluded.calls, excluded.client, excluded.client_calls, excluded.lease_until)`,
		e.job, lists.Map(told, first), lists.Map(keep, first), lists.Map(keep, func(s span) int { return s.Next }),
		lists.Map(keep, func(s span) int { return s.Calls }), lists.Map(keep, func(s span) string { return s.Client }),
		lists.Map(keep, func(s span) int { return s.ClientCalls }), lists.Map(keep, func(s span) time.Time { return s.Until }))
	return err
}
