// Package table is the one reader and writer of tables.
package table

import "context"

// Source says where a table in a spec comes from. Exactly one field is set.
type Source struct {
	CSV     string `json:"csv,omitempty" doc:"The table's text."`
	Dataset string `json:"dataset,omitempty" doc:"The id of an uploaded table."`
	File    string `json:"file,omitempty" doc:"A path relative to the spec. Only the command line reads one; gamut submit uploads it."`
}

// Opener returns the bytes of a table. A source that the user got wrong is a
// fault.List.
type Opener func(ctx context.Context, source Source) ([]byte, error)
