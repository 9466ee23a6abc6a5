package v1

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/agent"
	"terraform-provider-letta/internal/provider/v1/base"
)

func (s *stocktaking) addBlocksAndAgents(ctx context.Context) error {
	blocks, err := byName(s.client.Blocks(ctx, "", nil), func(block *client.Block) string { return block.Label })
	if err != nil {
		return err
	}
	var theirs, unheld []string
	for _, block := range blocks {
		held, ordinary := s.census.Held(block)
		// An entry of memory has no tags and no metadata.
		suitsMemory := held.Private() && len(block.Tags)+len(block.Metadata.Text()) == 0
		switch {
		case !ordinary:
		case s.isTheirs(block.ID):
			theirs = append(theirs, block.Label)
		case suitsMemory || !s.wants(block.ID):
		case len(held.Holders) == 0 && len(s.unmanaged) > 0:
			unheld = append(unheld, block.Label)
		default:
			s.standalone[block.ID] = true
			s.Add(blockObject(held))
		}
	}
	s.leaveOutAll("blocks", theirs, theirsReason)
	s.leaveOutAll("blocks", unheld, unheldReason)
	for _, fleet := range s.fleets {
		if err := s.addFleet(ctx, fleet); err != nil {
			return err
		}
	}
	prompts := map[string]int{}
	for _, live := range s.agents {
		prompts[live.System]++
	}
	for _, live := range s.agents {
		options, err := s.importOptions(ctx, live)
		if err != nil {
			return err
		}
		s.addAgent(live, options, prompts[live.System] > 1)
	}
	return nil
}

// importOptions asks for the settings that a new agent would not get by itself.
func (s *stocktaking) importOptions(ctx context.Context, live *client.Agent) ([]string, error) {
	ownEndpoint, err := s.client.HasOwnEndpoint(ctx, live)
	if err != nil {
		return nil, err
	}
	if ownEndpoint && kit.SeemsToHoldCredential(live.LLMConfig.Endpoint) {
		ownEndpoint = false
		s.LeaveOut("The model_endpoint of the agent %q: It seems to hold a credential.", live.Name)
	}
	sleeptime, err := s.client.OwnSleeptime(ctx, live)
	s.use(sleeptime.Model)
	return kit.Chosen(map[string]bool{agent.WithEndpoint: ownEndpoint, agent.WithSleeptime: sleeptime.Tuned()}), err
}

func blockObject(block base.CountedBlock) *kit.Object {
	object := &kit.Object{Type: "letta_block", ImportID: block.ID, Name: block.Label, Files: map[string]string{"value": "blocks/{name}.md"}}
	if block.Private() {
		object.Name = block.Holders[0] + "_" + block.Label
	}
	if block.ReadOnly {
		object.ImportID += agent.WithValue
	} else {
		object.Omit = []string{"deletion_protection"}
	}
	return object
}

func (s *stocktaking) addAgent(live *client.Agent, options []string, sharesPrompt bool) {
	labels, shared := s.blocksOf(live)
	object := &kit.Object{
		Type: "letta_agent", ImportID: agent.ImportID(live.ID, labels, options), Name: live.Name,
		Files:   map[string]string{"system": kit.PromptFile(sharesPrompt), "value": "blocks/{name}/{key}.md"},
		Secrets: secretKeys(map[string]map[string]string{"secrets_wo": live.SecretValues()}),
		Omit: kit.Chosen(map[string]bool{
			"agent_type":               live.Type == client.DefaultAgentType,
			"message_buffer_autoclear": live.MessageBufferAutoclear == (live.Type == client.WorkflowAgentType),
			"builtin_tools":            live.HasDefaultTools(),
			"tool_ids":                 len(live.ToolIDs()) == 0,
			"folder_ids":               len(live.Folders) == 0,
			"tool_rules":               len(live.OwnRules(nil)) == 0,
			// An exact set would detach the blocks that the agent makes later.
			"block_ids": len(shared) == 0 || live.MakesBlocks(),
		}),
	}
	if s.Add(object); live.MakesBlocks() {
		for _, block := range shared {
			s.Add(&kit.Object{Type: "letta_agent_block_attachment", ImportID: base.Link{AgentID: live.ID, ObjectID: block.ID}.String(), Name: live.Name + "_" + block.Label})
		}
	}
}

// blocksOf divides the agent's blocks into its memory and those that are resources.
func (s *stocktaking) blocksOf(live *client.Agent) (labels []string, shared []*client.Block) {
	made := 0
	for _, id := range live.BlockIDs(nil, nil) {
		block := live.BlockByID(id)
		switch held, _ := s.census.Held(block); {
		case s.standalone[id] || !held.Private():
			shared = append(shared, block)
		case live.MakesBlocks() && !block.ReadOnly && !client.HasStockDescription(block.Label):
			made++
		default:
			labels = append(labels, block.Label)
		}
	}
	if made > 0 {
		s.LeaveOut("Blocks of the agent %q (%d): It makes, renames and deletes its own.", live.Name, made)
	}
	slices.Sort(labels)
	sortByName(shared, func(block *client.Block) string { return block.Label })
	return labels, shared
}

// secretKeys is for kit.Object's Secrets.
func secretKeys(arguments map[string]map[string]string) map[string][]string {
	keys := map[string][]string{}
	for argument, values := range arguments {
		if len(values) > 0 {
			keys[argument] = slices.Sorted(maps.Keys(values))
		}
	}
	return keys
}
