package appserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// A tagged tool belongs to every agent that has all its tags. It is one stored file, which the provider's
// mod registers with the server. See servermod/tagged_tools.mjs.

const (
	toolsFolder = "tools"
	// TagsPrefix starts the part of a tagged tool's ID that another tool's ID gives to its agent.
	TagsPrefix = "tags:"
)

// TaggedName tells one tagged tool from another. Tools with different tags may have the same name.
type TaggedName struct {
	MatchTags []string
	Name      string
}

type (
	toolProof struct {
		Name  string `json:"name"`
		Proof string `json:"proof"`
	}
	// toolStanding is what the mod says of a tagged tool.
	toolStanding struct {
		// Declared is false while another tool of that name decides what the model is told.
		Loaded, Declared bool
		// Holders has the agents in whose files the mod finds the tags.
		Holders []string
	}
)

// Owner stands where an agent's ID would, as in "tags:customer,eu".
func (n TaggedName) Owner() string {
	var tags []string
	for _, tag := range slices.Sorted(slices.Values(n.MatchTags)) {
		tags = append(tags, strings.ReplaceAll(url.PathEscape(tag), ",", "%2C"))
	}
	return TagsPrefix + strings.Join(tags, ",")
}

// TagsOfOwner is the reverse of Owner. It is nil for an agent's ID.
func TagsOfOwner(owner string) (tags []string) {
	if list, tagged := strings.CutPrefix(owner, TagsPrefix); tagged {
		for escaped := range strings.SplitSeq(list, ",") {
			tag, _ := url.PathUnescape(escaped)
			tags = append(tags, cmp.Or(tag, escaped))
		}
	}
	return tags
}

// ID is the tool's ID in Terraform.
func (n TaggedName) ID() string { return n.Owner() + "/" + n.Name }

// file starts with the name and a dot, which the denial's guard looks for.
func (n TaggedName) file() string {
	return fmt.Sprintf("%s/%s.%.16s.json", toolsFolder, n.Name, digestOf([]byte(n.ID())))
}

// DeclaredLike reports whether two tools can have one name. The server keeps these three once for each name.
func (t Tool) DeclaredLike(other Tool) bool {
	return t.Description == other.Description && t.Parameters == other.Parameters && t.RequiresApproval == other.RequiresApproval
}

// taggedTool has a nil content for a missing file, and a nil tool for a damaged one.
func (c *Client) taggedTool(ctx context.Context, name TaggedName) (tool *Tool, content []byte, err error) {
	content, err = c.stored(ctx, name.file())
	if json.Unmarshal(content, &tool) != nil || tool == nil || tool.Name != name.Name {
		tool = nil
	}
	return tool, content, err
}

// TaggedTool reads a tool. It is sound only if every agent with its tags has it.
func (c *Client) TaggedTool(ctx context.Context, name TaggedName) (StoredTool, error) {
	tool, content, err := c.taggedTool(ctx, name)
	if err != nil || content == nil {
		return StoredTool{}, cmp.Or(err, notFound(readHostFile.name, "the tool "+name.Name))
	}
	if tool == nil || !api.SameJSON(content, encode(tool.definition(name.MatchTags))) {
		return StoredTool{Tool: tool}, nil
	}
	declared, err := c.checkHeld(ctx, tool.definition(name.MatchTags))
	if errors.Is(err, errModMissing) || errors.Is(err, errNotHeld) {
		return StoredTool{Tool: tool}, nil
	}
	return StoredTool{Tool: tool, Sound: declared}, err
}

// TaggedTools lists the tools with a name, or all for "". It leaves out a damaged file.
func (c *Client) TaggedTools(ctx context.Context, name string) (names []TaggedName, err error) {
	folder, err := c.settingsFolder(ctx)
	if err != nil || folder == "" {
		return nil, err
	}
	listed, err := c.list(ctx, path.Join(folder, ownFolder, toolsFolder))
	for _, file := range slices.Sorted(slices.Values(listed.Files)) {
		if name != "" && !strings.HasPrefix(file, name+".") {
			continue
		}
		content, err := c.stored(ctx, path.Join(toolsFolder, file))
		if err != nil {
			return nil, err
		}
		var found TaggedName
		if json.Unmarshal(content, &found) == nil && path.Base(found.file()) == file {
			names = append(names, found)
		}
	}
	return names, err
}

// CheckTaggedToolIsFree returns an *api.NameTakenError if these tags have another tool of that name.
func (c *Client) CheckTaggedToolIsFree(ctx context.Context, matchTags []string, tool Tool) error {
	name := TaggedName{matchTags, tool.Name}
	content, err := c.stored(ctx, name.file())
	if content == nil || api.SameJSON(content, encode(tool.definition(matchTags))) {
		return err
	}
	return &api.NameTakenError{Noun: "app tool", Name: name.ID(), ID: path.Join(ownFolder, name.file())}
}

// checkNamesakes refuses a tool that would change what the model is told of another.
func (c *Client) checkNamesakes(ctx context.Context, tool Tool) error {
	namesakes, err := c.TaggedTools(ctx, tool.Name)
	for _, name := range namesakes {
		other, _, err := c.taggedTool(ctx, name)
		if err != nil {
			return err
		}
		if other != nil && !other.DeclaredLike(tool) {
			return fmt.Errorf("the tool %s has the same name, and another description, other parameters or another requires_approval. "+
				"The server keeps those once for each name. Choose another name, or apply the change of that tool first", name.ID())
		}
	}
	return err
}

// CreateTaggedTool succeeds once every agent with the tags has the tool. A second call finishes one that failed.
func (c *Client) CreateTaggedTool(ctx context.Context, matchTags []string, tool Tool) error {
	name := TaggedName{matchTags, tool.Name}
	return c.locks.Hold(ctx, toolsFolder, func() error {
		if err := cmp.Or(c.CheckTaggedToolIsFree(ctx, matchTags, tool), c.checkNamesakes(ctx, tool)); err != nil {
			return err
		}
		if err := c.store(ctx, name.file(), encode(tool.definition(matchTags))); err != nil {
			return unconfirmedIfSent(name.ID(), err)
		}
		if err := c.confirmHeld(ctx, tool.definition(matchTags)); err != nil {
			return &api.UnconfirmedError{ID: name.ID(), Err: err}
		}
		return nil
	})
}

// UpdateTaggedTool succeeds once every agent with the tags has the new tool. It reloads no mod.
func (c *Client) UpdateTaggedTool(ctx context.Context, matchTags []string, change api.Change[Tool]) error {
	name := TaggedName{matchTags, change.To.Name}
	return c.locks.Hold(ctx, toolsFolder, func() error {
		live, _, err := c.taggedTool(ctx, name)
		if err != nil {
			return err
		}
		merged := mergeTool(change, live).definition(matchTags)
		if err := c.store(ctx, name.file(), encode(merged)); err != nil {
			return err
		}
		return c.confirmHeld(ctx, merged)
	})
}

// DeleteTaggedTool succeeds for a tool that is gone.
func (c *Client) DeleteTaggedTool(ctx context.Context, name TaggedName) error {
	return c.store(ctx, name.file(), nil)
}

var errNotHeld = errors.New("agents with the tool's tags are not offered it")

// confirmHeld is checkHeld after a write. Any client's reload hides the mod for a moment.
func (c *Client) confirmHeld(ctx context.Context, tool definition) error {
	for round := 1; ; round++ {
		_, err := c.checkHeld(ctx, tool)
		if !errors.Is(err, errModMissing) || round == maxCommitRounds {
			return err
		}
		c.mod.Store(nil)
		if _, err := c.ensureMod(ctx); err != nil {
			return err
		}
	}
}

// checkHeld compares the agents that the server lists with those that the mod finds in the server's private
// files. An agent counts only if it is listed both before and after, since agents come and go.
func (c *Client) checkHeld(ctx context.Context, tool definition) (declared bool, err error) {
	before, err := c.Agents(ctx, "", tool.MatchTags)
	if err != nil {
		return false, err
	}
	answer, err := c.askMod(ctx, noAgent, modRequest{Tool: &toolProof{tool.Name, tool.Proof}}, nil)
	if err != nil {
		return false, err
	}
	if !answer.Loaded {
		return false, fmt.Errorf("%w: the server has not loaded it: %s", errNotHeld, api.Redact(cmp.Or(answer.Reason, "it has another version"), nil))
	}
	lacking := map[string]bool{}
	for _, agent := range before {
		lacking[agent.ID] = true
	}
	for _, id := range answer.Holders {
		delete(lacking, id)
	}
	if len(lacking) == 0 {
		return answer.Declared, nil
	}
	after, err := c.Agents(ctx, "", tool.MatchTags)
	if after = slices.DeleteFunc(after, func(agent *Agent) bool { return !lacking[agent.ID] }); len(after) > 0 {
		return false, fmt.Errorf("%w: the provider's mod does not find the tags of %d of them in the server's files, such as those of %s. "+
			"Run Letta Code %s, or give the tool to each agent by agent_id", errNotHeld, len(after), after[0].ID, TestedVersion)
	}
	return answer.Declared, err
}
