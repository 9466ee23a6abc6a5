package kit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-letta/internal/api"
)

// Finder takes stock of one server, for `export`. It only reads.
type Finder func(ctx context.Context, selection Selection) (Inventory, diag.Diagnostic)

// Selection picks the agents that have one of the names, if there are any, and all the tags.
type Selection struct {
	Names, Tags []string
	// Fleets has a tag for each fleet. Its members are not picked, and nor are agents with any of the ExcludeTags.
	Fleets, ExcludeTags []string
	// All allows a crowd to be written one by one.
	All bool
}

// Everything reports whether objects that no agent uses are wanted too.
func (s Selection) Everything() bool {
	return len(s.Names)+len(s.Tags) == 0
}

// Picks reports whether the agent gets a resource of its own.
func (s Selection) Picks(name string, tags []string) bool {
	return !s.SetsAside(tags) && (len(s.Names) == 0 || slices.Contains(s.Names, name)) && len(api.Without(s.Tags, tags)) == 0
}

// SetsAside reports whether an agent with these tags is a fleet's member, or is excluded.
func (s Selection) SetsAside(tags []string) bool {
	return len(api.Without(tags, slices.Concat(s.Fleets, s.ExcludeTags))) < len(tags)
}

// CrowdSize is how many agents with one model and the same tools are taken for an application's users.
const CrowdSize = 20

// Crowd is such agents. As resources, the next apply would make one again after the application has deleted it.
type Crowd struct {
	Names []string
	// Tag is the one that best tells them from other agents, or empty.
	Tag string
}

// Inventory is what a server holds.
type Inventory struct {
	// Objects has each object after those that it refers to, in an order that does not vary.
	Objects []*Object
	// LeftOut has a sentence for each thing that gets no resource.
	LeftOut []string
	// Unsandboxed has a sentence for each thing that runs on the server's host.
	// If there is any, the configuration needs require_e2b = false.
	Unsandboxed []string
	// Crowd is set, and nothing else, if the selection picks one.
	Crowd *Crowd
}

func (i *Inventory) Add(objects ...*Object) {
	i.Objects = append(i.Objects, objects...)
}

func (i *Inventory) LeaveOut(format string, values ...any) {
	i.LeftOut = append(i.LeftOut, fmt.Sprintf(format, values...))
}

// Object is something to import. Its arguments come from the import: these fields only tidy them.
type Object struct {
	Type, ImportID string
	// State stands in for the import of a type that has none, such as a fleet. The first apply creates the resource.
	State tftypes.Value
	// Name is what the resource is named after.
	Name string
	// Omit names arguments to leave unset, beside those that have their schema's default.
	Omit []string
	// Derived names arguments to leave unset if the provider then works out the same values.
	Derived []string
	// Files says where an argument's text goes if it is long. In a path, {name} stands for the
	// resource's name and {key} for a map's key. Equal texts with one path share a file.
	Files map[string]string
	// Secrets has the write-only arguments that have a value on the server, and the keys of each.
	Secrets map[string][]string
	// Content is for an object that is made from local files.
	Content *Content
	// After has the objects that must exist first, though no argument refers to them.
	After []*Object
}

// Content is the file, or the folder, that an object is made from.
type Content struct {
	Path string
	// PathArgument takes the path. TextArgument, if there is one, is preferred where the import has the exact text.
	PathArgument, TextArgument string
	// Read gives the files by their paths below Path, or a single file under "". It gives none if the server lacks them.
	Read func(ctx context.Context) (map[string][]byte, error)
}

// Chosen gives the keys that are true, for Omit.
func Chosen(conditions map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(conditions)), func(key string) bool { return !conditions[key] })
}

// PromptFile is where an agent's system prompt goes.
func PromptFile(shared bool) string {
	if shared {
		return "prompts/shared.md"
	}
	return "prompts/{name}.md"
}

// ToolFiles is where a Python tool's texts go. Tools that have the same module share its file.
func ToolFiles() map[string]string {
	return map[string]string{"source_code": "tools/{name}.py", "modules": "tools/lib/{key}.py"}
}
