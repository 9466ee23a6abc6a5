package provider_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

// subject is one resource in the tests that span every type: outside writes, failed writes and the bad network.
// In its texts # stands for a number: 1 or 2 in a configuration, and a new one in each outside write.
// A word such as "system-v#" is looked for in what the model is sent.
type subject struct {
	address string
	// fixed has the arguments that stay as they are. without names those that the others rule out.
	fixed, without string
	// read gives the object as the server has it, and write changes some of its fields.
	read  func(*world) acctest.Document
	write func(w *world, fields string)
	// all names every object of the type that the server has.
	all   func(*world) []string
	facts []fact
}

// fact is an argument that changes, something on the server that others change, or both.
type fact struct {
	// argument may have dots. Without one, no plan shows the fact, so no apply may change it.
	argument, value string
	// at is its path in the object, by default the argument. view takes the place of a path.
	at   string
	view func(object acctest.Document) any
	// outside is what another writer sets at that path, by default a value near the live one.
	// meddle takes the place of that write.
	outside string
	meddle  func(w *world, n int)
	// needed keeps it out of ignore_changes, because a change of another argument is refused without it.
	needed bool
}

// unseen is the view of an argument that has no value of its own on the server.
func unseen(acctest.Document) any { return nil }

// whole is the view of a list or a map that is one value, rather than members that are added and removed.
func whole(path string) func(acctest.Document) any {
	return func(object acctest.Document) any { return encode(object.At(path).Value) }
}

// ifAny is the view of a path that the server leaves out while it has no value.
func ifAny(path string) func(acctest.Document) any {
	return func(object acctest.Document) any {
		if !object.Has(path) {
			return nil
		}
		return object.At(path).Value
	}
}

// members is the view of one key of those elements of a list whose other key matches a pattern.
func members(list, key, other, pattern string) func(acctest.Document) any {
	return func(object acctest.Document) any {
		found := []any{}
		for _, element := range object.List(list) {
			if regexp.MustCompile(pattern).MatchString(element.Text(other)) {
				found = append(found, element.Text(key))
			}
		}
		return found
	}
}

func (f fact) path() string {
	return cmp.Or(f.at, f.argument)
}

func (f fact) name() string {
	return cmp.Or(f.argument, "("+f.at+")")
}

// ignoredAs is the fact's entry in ignore_changes. A key that changes can be ignored only with its whole map.
func (f fact) ignoredAs() string {
	if strings.Contains(f.argument, "#") {
		return topOf(f.argument)
	}
	return regexp.MustCompile(`^memory\.(\w+)`).ReplaceAllString(f.argument, `memory["$1"]`)
}

func (f fact) in(object acctest.Document) any {
	if f.view != nil {
		return f.view(object)
	}
	return object.At(f.path()).Value
}

// world is a server that nothing else uses, and a workspace with a subject of each of its types.
type world struct {
	*acctest.Workspace
	app      *acctest.AppAPI
	subjects []subject
	// props is the configuration that the subjects refer to.
	props string
	// intercept decides the fate of each later request. decide is called for one at a time.
	intercept func(decide func(request string, isWrite bool) fate)
	// learn has agents write "learned-v2" to their memory, and converse opens their conversations.
	learn    func()
	converse func() (nextRequests func() []devserver.ModelRequest)
	// ungated names the tools that need approval, and that an agent could call without.
	ungated func() []string

	outsideWrites int
}

// configure writes every subject. choose gives each argument's number, and whether its changes are ignored.
func (w *world) configure(choose func(address string, f fact) (version int, ignored bool)) {
	config := w.props
	for _, s := range w.subjects {
		arguments, ignores := map[string]string{}, map[string]bool{}
		for _, f := range s.facts {
			if f.value == "" {
				continue
			}
			version, ignored := choose(s.address, f)
			arguments[numbered(f.argument, version)] = numbered(f.value, version)
			if ignored && !f.needed {
				ignores[f.ignoredAs()] = true
			}
		}
		kind, label, _ := strings.Cut(s.address, ".")
		config += fmt.Sprintf("resource %q %q {\n%s\n%slifecycle { ignore_changes = [%s] }\n}\n",
			kind, label, s.fixed, nested(arguments), strings.Join(slices.Sorted(maps.Keys(ignores)), ", "))
	}
	w.Write(config)
}

func (w *world) configureAll(version int) {
	w.configure(func(string, fact) (int, bool) { return version, false })
}

// nested writes arguments as HCL, with an object for each name before a dot.
func nested(arguments map[string]string) (body string) {
	objects := map[string]map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		top, rest, isNested := strings.Cut(name, ".")
		if !isNested {
			body += name + " = " + arguments[name] + "\n"
			continue
		}
		if objects[top] == nil {
			objects[top] = map[string]string{}
		}
		objects[top][rest] = arguments[name]
	}
	for _, top := range slices.Sorted(maps.Keys(objects)) {
		body += top + " = {\n" + nested(objects[top]) + "}\n"
	}
	return body
}

// facts reads the server. The keys are "ADDRESS NAME".
func (w *world) facts() map[string]any {
	w.T.Helper()
	found := map[string]any{}
	for _, s := range w.subjects {
		object := s.read(w)
		for _, f := range s.facts {
			found[s.address+" "+f.name()] = f.in(object)
		}
	}
	return found
}

// meddle changes a fact as another writer would, if there is a way to.
func (w *world) meddle(s subject, f fact) {
	w.T.Helper()
	w.outsideWrites++
	n := 100 + w.outsideWrites%900
	if f.meddle != nil {
		f.meddle(w, n)
		return
	}
	if f.view != nil && f.outside == "" {
		return
	}
	object := s.read(w)
	value := any(json.RawMessage(numbered(f.outside, n)))
	if f.outside == "" {
		value = near(object.At(f.path()).Value, "outside_"+strconv.Itoa(n))
	}
	keys := strings.Split(f.path(), ".")
	parent, isObject := object.At(strings.Join(keys[:len(keys)-1], ".")).Value.(map[string]any)
	if !isObject {
		w.T.Fatalf("%s has no object to hold %s", s.address, f.path())
	}
	parent[keys[len(keys)-1]] = value
	s.write(w, fmt.Sprintf("%q: %s", keys[0], encode(object.At(keys[0]).Value)))
}

func near(live any, word string) any {
	switch live := live.(type) {
	case bool:
		return !live
	case float64:
		return live + 1
	case []any:
		return append(live, word)
	case map[string]any:
		live[word] = word
		return live
	default:
		return word
	}
}

func numbered(text string, n int) string { return strings.ReplaceAll(text, "#", strconv.Itoa(n)) }

func topOf(argument string) string { return strings.Split(argument, ".")[0] }

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestEveryArgumentOfEveryTypeHasASubject(t *testing.T) {
	named := map[string][]string{}
	for _, s := range slices.Concat(v1Subjects(), appSubjects()) {
		kind := topOf(s.address)
		named[kind] = slices.Concat(named[kind], strings.Fields(s.without), regexp.MustCompile(`(?m)^\w+`).FindAllString(s.fixed, -1))
		for _, f := range s.facts {
			named[kind] = append(named[kind], topOf(f.argument))
		}
	}
	for kind, schema := range providerSchemas(t).ResourceSchemas {
		for _, attribute := range schema.Block.Attributes {
			if (attribute.Required || attribute.Optional) && !slices.Contains(named[kind], attribute.Name) {
				t.Errorf("no subject has %s.%s. Add it to v1Subjects or appSubjects", kind, attribute.Name)
			}
		}
	}
}

func TestAccEveryType(t *testing.T) {
	t.Parallel()
	t.Run("v1", func(t *testing.T) {
		newWorld := testEveryType(t, devtest.PrivateServer, newV1World)
		t.Run("turns in flight", func(t *testing.T) { testTurnsInFlight(t, newWorld(t)) })
	})
	t.Run("app", func(t *testing.T) { testEveryType(t, devtest.PrivateAppServer, newAppWorld) })
}

// testEveryType has its tests take turns on one server, since each needs to know all that it holds.
// It returns the way to a world for a further test.
func testEveryType[S io.Closer](t *testing.T, start func(testing.TB, devserver.Options) S, build func(*testing.T, S) *world) func(*testing.T) *world {
	t.Parallel()
	server, spoilt := start(t, devserver.Options{}), false
	newWorld := func(sub *testing.T) *world {
		// A test that failed has left its objects behind.
		if spoilt {
			_ = server.Close()
			server = start(t, devserver.Options{})
		}
		spoilt = false
		sub.Cleanup(func() { spoilt = spoilt || sub.Failed() })
		return build(sub, server)
	}
	t.Run("successors", func(t *testing.T) { testSuccessors(t, newWorld(t)) })
	t.Run("faults", func(t *testing.T) {
		var reference run
		if t.Run("bad network", func(t *testing.T) { reference = testBadNetwork(t, newWorld(t)) }) {
			t.Run("failed writes", func(t *testing.T) { testFailedWrites(t, newWorld, reference) })
		}
	})
	t.Run("outside writes", func(t *testing.T) { testOutsideWrites(t, newWorld(t)) })
	// That test leaves its objects behind.
	spoilt = true
	return newWorld
}
