package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// pageTemplate is parsed at first use, so that other commands do not wait for it.
var pageTemplate = sync.OnceValue(parsePage)

func parsePage() *template.Template {
	functions := template.FuncMap{"percent": Percent, "numeric": Table.numeric}
	return template.Must(template.New(PageFile).Funcs(functions).Parse(pageHTML))
}

// A page is what the template shows.
type page struct {
	Kind                job.Kind
	Title, Policy       string
	Style               template.CSS
	Summary, Notes      []string
	Headlines, Settings []Fact
	Sections            []pageSection
}

type pageSection struct {
	Title, Text string
	Figures     []pageFigure
	Markup      template.HTML
	Tables      []Table
}

type pageFigure struct {
	Name, Title, Caption string
	// Source is the attribute that holds the SVG. As an image it can run nothing
	// and load nothing, and a reader can save it.
	Source        template.HTMLAttr
	Width, Height int
}

func (r *Report) page(data *Source, figures map[string]*Figure, drawn map[string][]byte) ([]byte, error) {
	o := r.outline
	p, err := data.read(func(data *Source) page {
		p := page{
			Kind: r.Kind, Title: o.Title, Policy: ContentSecurityPolicy, Style: template.CSS(pageCSS),
			Summary: r.Summary(), Notes: r.Notes,
			Headlines: stated(o.Headlines), Settings: stated(append(specFacts(data.Spec()), o.Settings...)),
		}
		for _, s := range o.Sections {
			shown := pageSection{Title: s.Title, Text: s.Text.String()}
			for _, picture := range s.pictures {
				shown.Figures = append(shown.Figures, embedded(picture.name, figures[picture.name], drawn[picture.name+svgSuffix]))
			}
			if s.Markup != nil {
				shown.Markup = s.Markup(data)
			}
			for _, list := range s.Tables {
				shown.Tables = append(shown.Tables, list(data))
			}
			p.Sections = append(p.Sections, shown)
		}
		return p
	})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = pageTemplate().Execute(&out, p)
	return out.Bytes(), err
}

func embedded(name string, f *Figure, svg []byte) pageFigure {
	const pixelsPerPoint = 1.7 // so that a figure's labels match the page's text
	width, height := f.Size()
	return pageFigure{
		Name: name, Title: f.Title, Caption: f.Caption.String(),
		Source: template.HTMLAttr(`src="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString(svg) + `"`),
		Width:  int(pixelsPerPoint * width), Height: int(pixelsPerPoint * height),
	}
}

func specFacts(spec *Spec) (facts []Fact) {
	facts = append(facts, Fact{"Name", spec.Name})
	if spec.Model != nil {
		facts = append(facts, Fact{"Model", spec.Model.Builtin})
	}
	if spec.Seed != nil {
		facts = append(facts, Fact{"Seed", strconv.FormatInt(*spec.Seed, 10)})
	}
	return append(facts, Fact{"Constraints", List(spec.Constraints)})
}

func stated(facts []Fact) []Fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return f.Value == "" })
}

// numeric reports whether a column holds figures, which are set flush right.
func (l Table) numeric(column int) bool {
	return !slices.ContainsFunc(l.Rows, func(row []string) bool {
		figure := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(row[column], "%"), "under "), "over ")
		_, ok := table.ParseNumber(strings.ReplaceAll(figure, ",", ""))
		return !ok && figure != ""
	})
}

// Template returns a function that fills in a piece of the page. The text is an
// html/template, which may use the page's "table" and the function percent.
func Template(text string) func(data *Source, value any) template.HTML {
	parsed := sync.OnceValue(func() *template.Template { return template.Must(parsePage().New("piece").Parse(text)) })
	return func(data *Source, value any) template.HTML {
		var out strings.Builder
		data.Note(PageFile, parsed().Execute(&out, value))
		return template.HTML(out.String())
	}
}
