package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var source = common.DataSourceRef{Type: new("prometheus"), Uid: new("${source}")}

// panel is a graph over time, or a single figure.
type panel struct {
	title, description, unit string
	queries                  []query
	figure                   bool
	// signed values have no natural zero, so their axis fits the data.
	signed bool
	// link, if set, is where a click on a series leads.
	link string
}

type query struct{ legend, expr string }

func figure(title, unit, expr string) panel {
	return panel{title: title, unit: unit, queries: []query{{title, expr}}, figure: true}
}

func (p panel) builder(id, width uint32) cog.Builder[dashboard.Panel] {
	if p.figure {
		return stat.NewPanelBuilder().
			Id(id).Title(p.title).Unit(p.unit).Span(width).Height(4).Datasource(source).Targets(p.targets()).
			ColorMode(common.BigValueColorModeNone).GraphMode(common.BigValueGraphModeNone).NoValue("–").
			ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
	}
	graph := timeseries.NewPanelBuilder().
		Id(id).Title(p.title).Description(p.description).Unit(p.unit).Span(width).Height(8).Datasource(source).Targets(p.targets()).
		LineWidth(2).ShowPoints(common.VisibilityModeAuto).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	if !p.signed {
		graph.Min(0).FillOpacity(8)
	}
	if p.link != "" {
		graph.DataLinks([]cog.Builder[dashboard.DashboardLink]{
			dashboard.NewDashboardLinkBuilder("Open").Type(dashboard.DashboardLinkTypeLink).Url(p.link),
		})
	}
	return graph
}

func (p panel) targets() (targets []cog.Builder[variants.Dataquery]) {
	for i, q := range p.queries {
		target := prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Datasource(source).Expr(q.expr).LegendFormat(q.legend).Range()
		if p.figure {
			target.Instant()
		}
		targets = append(targets, target)
	}
	return targets
}
