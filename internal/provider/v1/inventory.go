package v1

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// stocktaking finds the selected agents and what they use, or all that the server holds.
type stocktaking struct {
	kit.Inventory
	client     *client.Client
	everything bool
	census     *base.Census
	agents     []*client.Agent
	fleets     []*foundFleet
	// unmanaged counts, by an agent's or an object's ID, the members of fleets and the excluded agents that are or hold it.
	unmanaged map[string]int
	// used has the IDs and the model handles that the selected objects refer to.
	used map[string]bool
	// standalone has the IDs of the blocks that get a letta_block.
	standalone map[string]bool
}

// Finder takes stock of a V1 server.
func Finder(c *client.Client) kit.Finder {
	return func(ctx context.Context, selection kit.Selection) (kit.Inventory, diag.Diagnostic) {
		s := &stocktaking{client: c, everything: selection.Everything(), used: map[string]bool{}, standalone: map[string]bool{}, unmanaged: map[string]int{}}
		err := s.run(ctx, selection)
		return s.Inventory, base.Report.APIError("list the server's objects", "", err)
	}
}

func (s *stocktaking) run(ctx context.Context, selection kit.Selection) (err error) {
	if s.census, err = base.TakeCensus(ctx, s.client); err != nil {
		return err
	}
	s.selectAgents(selection)
	if !selection.All {
		s.Crowd = FindCrowd(s.agents, s.census)
	}
	if s.selectFleets(selection); s.Crowd != nil || (len(s.agents)+len(s.fleets) == 0 && !s.everything) {
		return nil
	}
	// Each step goes in front of the earlier ones, whose objects may use its own.
	var objects []*kit.Object
	for _, step := range []struct {
		finds string
		add   func(context.Context) error
	}{
		{"Archives", s.addArchives}, {"Blocks and agents", s.addBlocksAndAgents}, {"Folders", s.addFolders}, {"Tools", s.addTools},
		{"MCP servers", s.addMCPServers}, {"The sandbox's settings", s.addSandbox}, {"Model providers", s.addModelProviders},
	} {
		// Letta Cloud offers only a part of the API.
		if err := step.add(ctx); errors.Is(err, client.ErrRetired) || errors.Is(err, client.ErrNoRoute) {
			s.LeaveOut("%s: This server does not offer them.", step.finds)
		} else if err != nil {
			return err
		}
		objects, s.Objects = append(s.Objects, objects...), nil
	}
	s.Objects = objects
	s.checkSandbox(ctx)
	return nil
}

// checkSandbox waives E2B only for a server that is proved to lack it. The first plan reports a probe that fails.
func (s *stocktaking) checkSandbox(ctx context.Context) {
	hasTools := slices.ContainsFunc(s.Objects, func(object *kit.Object) bool { return object.Type == "letta_tool" }) ||
		slices.ContainsFunc(s.fleets, func(fleet *foundFleet) bool { return len(fleet.common.ToolIDs) > 0 }) ||
		slices.ContainsFunc(s.agents, func(agent *client.Agent) bool {
			return len(agent.ToolIDs()) > 0 || slices.ContainsFunc(agent.Tools, func(tool client.AttachedTool) bool { return client.IsMultiAgentTool(tool.Name) })
		})
	if !hasTools || s.client.IsCloud() {
		return
	}
	if sandbox, err := s.client.Sandbox(ctx); err == nil && sandbox.Backend != client.BackendE2B {
		s.Unsandboxed = append(s.Unsandboxed, "The V1 server runs tools on its own host. Start it with E2B_API_KEY set.")
	}
}

func (s *stocktaking) selectAgents(selection kit.Selection) {
	for _, agent := range s.census.Agents {
		if selection.Picks(agent.Name, agent.Tags) {
			s.agents = append(s.agents, agent)
			s.use(slices.Concat(agent.ToolIDs(), agent.BlockIDs(nil, nil), agent.FolderIDs())...)
			s.use(agent.LLMConfig.HandleOrName(), agent.Embedding.HandleOrName())
		}
	}
	sortByName(s.agents, agentsName)
	sortByName(s.census.Hidden, agentsName)
	for _, agent := range s.census.Hidden {
		if selection.Picks(agent.Name, agent.Tags) {
			s.LeaveOut("letta_agent %q: It is hidden.", agent.Name)
		}
	}
	var excluded []string
	for _, agent := range slices.Concat(s.census.Agents, s.census.Hidden) {
		if selection.SetsAside(agent.Tags) {
			s.noteUnmanaged(agent)
		}
		if (kit.Selection{ExcludeTags: selection.ExcludeTags}).SetsAside(agent.Tags) {
			excluded = append(excluded, agent.Name)
		}
	}
	s.leaveOutAll("agents", excluded, "They have an excluded tag.")
}

func (s *stocktaking) use(keys ...string) {
	for _, key := range keys {
		s.used[key] = true
	}
}

func (s *stocktaking) wants(keys ...string) bool {
	return s.everything || slices.ContainsFunc(keys, func(key string) bool { return s.used[key] })
}

// byName collects a list in an order that does not depend on the server's.
func byName[T api.Identified](list iter.Seq2[T, error], name func(T) string) ([]T, error) {
	var objects []T
	for object, err := range list {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	sortByName(objects, name)
	return objects, nil
}

func sortByName[T api.Identified](objects []T, name func(T) string) {
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.ObjectID(), b.ObjectID()))
	})
}

func agentsName(agent *client.Agent) string { return agent.Name }
