// Command generate writes the Grafana dashboards.
package main

//go:generate go run .

import (
	"encoding/json"
	"log"
	"os"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// boards holds each dashboard under the path of its file.
var boards = map[string]board{
	"../dashboards/service.json": serviceBoard,
	"../dashboards/job.json":     jobBoard,
}

func main() {
	for path, b := range boards {
		text, err := b.json()
		if err == nil {
			err = os.WriteFile(path, text, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// board is a dashboard, with its panels in rows that fill the width.
type board struct {
	uid, title, description string
	// from starts the time range that it opens with.
	from      string
	variables []*dashboard.QueryVariableBuilder
	rows      [][]panel
}

func (b board) json() ([]byte, error) {
	const gridWidth = 24
	//nolint:staticcheck // Its successor's format cannot be provisioned from a file in Grafana 12.1 and before.
	builder := dashboard.NewDashboardBuilder(b.title).
		Uid(b.uid).Description(b.description).Tags([]string{"gamut"}).Readonly().
		Time(b.from, "now").Refresh("5s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Gamut").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"gamut"}).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("source").Label("Data source").Type("prometheus"))
	for _, variable := range b.variables {
		builder.WithVariable(variable)
	}
	var id uint32
	for _, row := range b.rows {
		for _, p := range row {
			id++
			builder.WithPanel(p.builder(id, uint32(gridWidth/len(row))))
		}
	}
	built, err := builder.Build()
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(built, "", "  ")
	return append(text, '\n'), err
}
