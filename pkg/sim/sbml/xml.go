package sbml

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a file. They hold after decompression too.
const (
	MaxBytes    = 64 << 20
	MaxElements = 1_000_000
	MaxDepth    = 500
	// MaxListed bounds each list, such as that of the species.
	MaxListed = 10_000
)

// element is an XML element without its notes, annotations and layout.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
	line       int
}

// get returns an attribute, or "".
func (e *element) get(attribute string) string {
	for _, a := range e.attributes {
		if a.Name.Local == attribute {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// flag returns an attribute that is true or false.
func (e *element) flag(attribute string, absent bool) bool {
	if value := e.get(attribute); value != "" {
		return value == "true" || value == "1"
	}
	return absent
}

// child returns the element at the end of a path of names, or nil. e may be nil.
func (e *element) child(path ...string) *element {
	if e == nil || len(path) == 0 {
		return e
	}
	for _, c := range e.children {
		if c.name == path[0] {
			return c.child(path[1:]...)
		}
	}
	return nil
}

// list returns the children of the element at the end of a path.
func (e *element) list(path ...string) []*element {
	if e = e.child(path...); e == nil {
		return nil
	}
	return e.children
}

// math returns the formula within the element at the end of a path, or nil.
func (e *element) math(path ...string) *element {
	if formulas := e.child(path...).list("math"); len(formulas) > 0 {
		return formulas[0]
	}
	return nil
}

func (e *element) content() string { return string(bytes.TrimSpace(e.text)) }

// walk calls visit on e and all below it.
func (e *element) walk(visit func(*element)) {
	if e != nil {
		visit(e)
		for _, c := range e.children {
			c.walk(visit)
		}
	}
}

// newDecoder undoes gzip and the file's encoding. The decoder knows HTML's
// entities, which notes often use, and expands none that a file declares.
func newDecoder(data []byte) (*xml.Decoder, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("the file is a zip or COMBINE archive; unpack it, and name the SBML file within")
	}
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = io.ReadAll(io.LimitReader(packed, MaxBytes+1)); err != nil {
			return nil, fmt.Errorf("the gzip file is damaged or cut short: %w", err)
		}
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	d := xml.NewDecoder(bytes.NewReader(text))
	d.Entity = xml.HTMLEntity
	d.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A byte order mark overrules the label, and a label that could be read is not in UTF-16.
		if !bytes.Equal(text, data) || strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, nil
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	return d, err
}

// packageSpace matches the namespace of a Level 3 package.
var packageSpace = regexp.MustCompile(`^http://www\.sbml\.org/sbml/level3/version\d+/(\w+)/version\d+$`)

// decorative reports whether a name belongs to a package that only draws or
// groups a model. Any other package is an error.
func decorative(name xml.Name) (bool, error) {
	if name.Space == "" || strings.HasSuffix(name.Space, "/core") || strings.HasSuffix(name.Space, "/MathML") {
		return false, nil
	}
	switch found := packageSpace.FindStringSubmatch(name.Space); {
	case found == nil:
		return false, nil
	case found[1] == "layout", found[1] == "render", found[1] == "groups", name.Local == "required":
		return true, nil
	default:
		return false, fmt.Errorf("the package %s is not supported; Gamut reads SBML core", found[1])
	}
}

// readXML returns the root element.
func readXML(data []byte) (*element, error) {
	d, err := newDecoder(data)
	if err != nil {
		return nil, err
	}
	// open holds nil for each element that is being skipped.
	open := []*element{{}}
	for elements := 0; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return open[0].child("sbml"), nil
		} else if err != nil {
			return nil, fmt.Errorf("the file is not well-formed XML: %w", err)
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			line, _ := d.InputPos()
			e, err := parent.add(token, line)
			switch open, elements = append(open, e), elements+1; {
			case err != nil:
				return nil, fmt.Errorf("line %d: %w", line, err)
			case len(open) > MaxDepth+1:
				return nil, fmt.Errorf("line %d: elements are nested deeper than the limit of %d", line, MaxDepth)
			case elements > MaxElements:
				return nil, fmt.Errorf("the file has more than the limit of %d elements", MaxElements)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.addText(token)
		}
	}
}

// add returns the child that a tag opens, or nil if that has no bearing on a run.
func (e *element) add(tag xml.StartElement, line int) (*element, error) {
	name := tag.Name.Local
	if e == nil || name == "notes" || name == "message" || strings.HasPrefix(name, "annotation") {
		return nil, nil
	}
	skip, err := decorative(tag.Name)
	child := &element{name: name, line: line}
	for _, a := range tag.Attr {
		foreign, refusal := decorative(a.Name)
		if err = cmp.Or(err, refusal); !foreign && a.Name.Space != "xmlns" {
			child.attributes = append(child.attributes, a)
		}
	}
	if skip || err != nil {
		return nil, err
	}
	e.children = append(e.children, child)
	return child, nil
}

// addText keeps the text of names and numbers. That after a <sep/> goes to it.
func (e *element) addText(text []byte) {
	if e != nil && (e.name == "ci" || e.name == "cn") {
		if len(e.children) > 0 {
			e = e.children[0]
		}
		e.text = append(e.text, text...)
	}
}
