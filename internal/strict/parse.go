package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"go.yaml.in/yaml/v4"
)

func parse(data []byte) (*yaml.Node, error) {
	if separators(data) > maxValues {
		return nil, fmt.Errorf("the document holds more than %d values, counting the cells of its tables; give a large table as a file or a dataset", maxValues)
	}
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&document)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the document is empty")
	case err != nil && json.Valid(data):
		// YAML lacks a few of JSON's forms, such as escaped surrogate pairs.
		tokens := json.NewDecoder(bytes.NewReader(data))
		tokens.UseNumber()
		return fromJSON(tokens)
	case err != nil:
		return nil, explain(err, data)
	}
	if err = decoder.Decode(&extra); err == nil && !isNull(extra.Content[0]) {
		return nil, errors.New("there is a second document after ---; give one at a time")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

// separators counts the marks that can begin a value, in quoted text too. The
// parser has no limit of its own, and spends some 250 bytes on each value.
func separators(data []byte) (count int) {
	for i, mark := range data {
		switch mark {
		case ',', ':', '?', '[', '{':
			count++
		case '-':
			if isSign := i+1 < len(data) && '0' <= data[i+1] && data[i+1] <= '9'; !isSign {
				count++
			}
		}
	}
	return count
}

// fromJSON reads the next value of a valid document, whose depth is thus bounded.
func fromJSON(tokens *json.Decoder) (*yaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	scalar := func(tag, value string) (*yaml.Node, error) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}, nil
	}
	switch token := token.(type) {
	case nil:
		return scalar("!!null", "null")
	case bool:
		return scalar("!!bool", strconv.FormatBool(token))
	case json.Number:
		if _, err := token.Int64(); err == nil && token != "-0" {
			return scalar("!!int", token.String())
		}
		return scalar("!!float", token.String())
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token, Style: yaml.DoubleQuotedStyle}, nil
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	if token == json.Delim('{') {
		n.Kind = yaml.MappingNode
	}
	for tokens.More() {
		item, err := fromJSON(tokens)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, item)
	}
	_, err = tokens.Token()
	return n, err
}
