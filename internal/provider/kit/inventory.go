package kit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/api"
)

// Finder takes stock of one server, for `export`. It only reads.
type Finder func(ctx context.Context, selection Selection) (Inventory, diag.Diagnostic)

// Selection picks the agents that have one of the names, if there are any, and all the tags.
type Selection struct {
	Names, Tags []string
}

// Everything reports whether objects that no agent uses are wanted too.
func (s Selection) Everything() bool {
	return len(s.Names)+len(s.Tags) == 0
}

func (s Selection) Picks(name string, tags []string) bool {
	return (len(s.Names) == 0 || slices.Contains(s.Names, name)) && len(api.Without(s.Tags, tags)) == 0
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
