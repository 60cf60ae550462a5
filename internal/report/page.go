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
var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"percent": percent, "numeric": listing.numeric}
	return template.Must(template.New(PageFile).Funcs(functions).Parse(pageHTML))
})

// A page is what the template shows.
type page struct {
	Kind                job.Kind
	Title, Policy       string
	Style               template.CSS
	Summary, Notes      []string
	Headlines, Settings []fact
	Sections            []pageSection
}

type pageSection struct {
	Title, Text string
	Figures     []pageFigure
	Cards       []card
	Tables      []listing
}

type pageFigure struct {
	Name, Title, Caption string
	// Source is the attribute that holds the SVG. As an image it can run nothing
	// and load nothing, and a reader can save it.
	Source        template.HTMLAttr
	Width, Height int
}

func writePage(result job.Result, o outline, data *source, figures map[string]*figure, drawn map[string][]byte) ([]byte, error) {
	p, err := read(data, func(data *source) page {
		p := page{
			Kind: result.Head().Kind, Title: o.title, Policy: ContentSecurityPolicy, Style: template.CSS(pageCSS),
			Summary: Summary(result), Notes: result.Head().Notes,
			Headlines: stated(o.headlines), Settings: stated(append(specFacts(data.spec()), o.settings...)),
		}
		for _, s := range o.sections {
			shown := pageSection{Title: s.title, Text: s.text.String()}
			for _, picture := range s.pictures {
				shown.Figures = append(shown.Figures, embedded(picture.name, figures[picture.name], drawn[picture.name+svgSuffix]))
			}
			if s.cards != nil {
				shown.Cards = s.cards(data)
			}
			for _, list := range s.tables {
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

func embedded(name string, f *figure, svg []byte) pageFigure {
	const pixelsPerPoint = 1.7 // so that a figure's labels match the page's text
	width, height := f.Size()
	return pageFigure{
		Name: name, Title: f.Title, Caption: f.caption.String(),
		Source: template.HTMLAttr(`src="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString(svg) + `"`),
		Width:  int(pixelsPerPoint * width), Height: int(pixelsPerPoint * height),
	}
}

func specFacts(spec *job.Spec) (facts []fact) {
	if spec.Model != nil {
		facts = append(facts, fact{"Model", spec.Model.Builtin})
	}
	if spec.Seed != nil {
		facts = append(facts, fact{"Seed", strconv.FormatInt(*spec.Seed, 10)})
	}
	return append(facts, fact{"Constraints", list(spec.Constraints)})
}

func stated(facts []fact) []fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool { return f.Value == "" })
}

// numeric reports whether a column holds figures, which are set flush right.
func (l listing) numeric(column int) bool {
	return !slices.ContainsFunc(l.Rows, func(row []string) bool {
		figure := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(row[column], "%"), "under "), "over ")
		_, ok := table.ParseNumber(strings.ReplaceAll(figure, ",", ""))
		return !ok && figure != ""
	})
}
