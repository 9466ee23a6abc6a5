package provider

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// document is decoded JSON to assert on. A path is keys and indexes joined by dots, and a key
// applied to a list gives that key of each element: "tools.name".
type document struct {
	t testing.TB
	uniqueNames
	value any
}

func (d document) at(path string) document {
	for key := range strings.SplitSeq(path, ".") {
		switch value := d.value.(type) {
		case map[string]any:
			if key != "" {
				d.value = value[key]
			}
		case []any:
			d.value = d.inList(value, key)
		default:
			if key != "" {
				d.value = nil
			}
		}
	}
	return d
}

func (d document) inList(list []any, key string) any {
	if i, err := strconv.Atoi(key); err == nil && i < len(list) {
		return list[i]
	}
	each := []any{}
	for _, element := range list {
		d.value = element
		each = append(each, d.at(key).value)
	}
	return each
}

func (d document) text(path string) string {
	text, _ := d.at(path).value.(string)
	return text
}

func (d document) list(path string) []document {
	elements, _ := d.at(path).value.([]any)
	documents := make([]document, len(elements))
	for i, element := range elements {
		documents[i] = document{d.t, d.uniqueNames, element}
	}
	return documents
}

// texts gives a list of strings, sorted.
func (d document) texts(path string) []string {
	var texts []string
	for _, element := range d.list(path) {
		texts = append(texts, element.text(""))
	}
	slices.Sort(texts)
	return texts
}

// where gives the element of a list whose key has the text, or an empty document.
func (d document) where(path, key, text string) document {
	for _, element := range d.list(path) {
		if element.text(key) == d.unique(text) {
			return element
		}
	}
	return document{t: d.t}
}

// is compares the value at a path with JSON.
func (d document) is(path, wantJSON string) document {
	d.t.Helper()
	var want any
	if err := json.Unmarshal([]byte(d.unique(wantJSON)), &want); err != nil {
		d.t.Fatal(err)
	}
	if diff := cmp.Diff(want, d.at(path).value); diff != "" {
		d.t.Fatalf("%s (-want +got):\n%s", path, diff)
	}
	return d
}

// holds compares a list of strings, in any order.
func (d document) holds(path string, want ...string) document {
	d.t.Helper()
	var wanted []string
	for _, text := range want {
		wanted = append(wanted, d.unique(text))
	}
	slices.Sort(wanted)
	if got := d.texts(path); !slices.Equal(got, wanted) {
		d.t.Fatalf("%s is %q, want %q", path, got, wanted)
	}
	return d
}
