package v1

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/provider/v1/knowledge"
)

func (s *stocktaking) addFolders(ctx context.Context) error {
	folders, err := byName(s.client.Folders(ctx), func(folder *client.Folder) string { return folder.Name })
	var theirs []string
	for _, folder := range slices.DeleteFunc(folders, func(folder *client.Folder) bool { return !s.wants(folder.ID) }) {
		if s.isTheirs(folder.ID) {
			theirs = append(theirs, folder.Name)
			continue
		}
		s.use(folder.Embedding.HandleOrName())
		s.Add(&kit.Object{Type: "letta_folder", ImportID: folder.ID, Name: folder.Name})
		if err := s.addFiles(ctx, folder); err != nil {
			return err
		}
	}
	s.leaveOutAll("folders", theirs, theirsReason)
	return err
}

func (s *stocktaking) addFiles(ctx context.Context, folder *client.Folder) error {
	names, err := s.client.FileNames(ctx, folder.ID)
	for _, name := range names {
		live, err := s.client.FilesNamed(ctx, folder.ID, name)
		if err != nil {
			return err
		}
		if live.Sound() == nil {
			s.LeaveOut("The file %q in the folder %q: It is not processed, or was uploaded more than once.", name, folder.Name)
			continue
		}
		s.Add(&kit.Object{Type: "letta_folder_file", ImportID: folder.ID + "/" + name, Name: folder.Name + "_" + name, Content: &kit.Content{
			Path: "documents/" + folder.Name + "/" + name, TextArgument: "content", PathArgument: "source",
			Read: func(ctx context.Context) (map[string][]byte, error) {
				text, exact, err := s.client.FileText(ctx, folder.ID, live.Sound())
				if err != nil || !exact {
					return nil, err
				}
				return map[string][]byte{"": []byte(text)}, nil
			},
		}})
	}
	return err
}

func (s *stocktaking) addArchives(ctx context.Context) error {
	archives, err := byName(s.client.Archives(ctx, ""), func(archive *client.Archive) string { return archive.Name })
	if err != nil {
		return err
	}
	selected := map[string]*client.Agent{}
	for _, agent := range s.agents {
		selected[agent.ID] = agent
	}
	var theirs, unheld, unsearched []string
	for _, archive := range archives {
		holders, err := s.client.ArchiveHolderIDs(ctx, archive.ID)
		if err != nil {
			return err
		}
		var agents []*client.Agent
		for _, id := range holders {
			if selected[id] != nil {
				agents = append(agents, selected[id])
			}
		}
		switch {
		case len(agents) > 0:
		case slices.ContainsFunc(holders, func(id string) bool { return s.unmanaged[id] > 0 }):
			theirs = append(theirs, archive.Name)
			continue
		case !s.everything:
			continue
		case len(holders) == 0 && len(s.unmanaged) > 0:
			unheld = append(unheld, archive.Name)
			continue
		}
		s.use(archive.Embedding.HandleOrName())
		s.Add(&kit.Object{Type: "letta_archive", ImportID: archive.ID, Name: archive.Name})
		sortByName(agents, agentsName)
		for _, agent := range agents {
			s.Add(&kit.Object{Type: "letta_agent_archive_attachment", ImportID: base.Link{AgentID: agent.ID, ObjectID: archive.ID}.String(), Name: agent.Name})
		}
		// There may be one of these for each agent, and Letta lists passages slowly.
		if archive.MadeByLetta() {
			unsearched = append(unsearched, archive.Name)
		} else if err := s.addPassages(ctx, archive, s.census.MayHoldLearning(archive, holders)); err != nil {
			return err
		}
	}
	s.leaveOutAll("archives", theirs, theirsReason)
	s.leaveOutAll("archives", unheld, unheldReason)
	s.leaveOutAll("passages of the archives", unsearched, "Their agents have stored them.")
	return nil
}

// addPassages takes from an archive that agents write to only what this provider has put there.
func (s *stocktaking) addPassages(ctx context.Context, archive *client.Archive, mayHoldLearning bool) error {
	leftOut := 0
	for passage, err := range s.client.Passages(ctx, archive.ID) {
		switch {
		case errors.Is(err, client.ErrTooManyAtOnce):
			s.LeaveOut("Some passages of the archive %q: %s", archive.Name, kit.Sentence(err.Error()))
		case err != nil:
			return err
		case mayHoldLearning && !passage.Seeded():
			leftOut++
		default:
			words := strings.Fields(passage.Text)
			if kit.SeemsToHoldCredential(passage.Text) {
				words = []string{passage.ID}
			}
			s.Add(&kit.Object{
				Type: "letta_archive_passage", ImportID: archive.ID + "/" + passage.ID, Name: archive.Name + "_" + strings.Join(words[:min(4, len(words))], "_"),
				Files: map[string]string{"text": "passages/{name}.md"},
			})
		}
	}
	if leftOut > 0 {
		s.LeaveOut("Passages of the archive %q (%d): Agents may have stored them.", archive.Name, leftOut)
	}
	return nil
}

// mcpServerObject has a variable for each part of the connection that an import leaves out.
func mcpServerObject(server *client.MCPServer) *kit.Object {
	secrets := map[string][]string{}
	maps.Copy(secrets, secretKeys(map[string]map[string]string{"headers_wo": server.SentHeaders(), "env_wo": server.Env}))
	for _, attribute := range knowledge.HiddenByImport(server) {
		secrets[attribute] = nil
	}
	return &kit.Object{Type: "letta_mcp_server", ImportID: server.ID, Name: server.Name, Secrets: secrets}
}

func (s *stocktaking) addModelProviders(ctx context.Context) error {
	providers, err := s.client.ModelProviders(ctx)
	sortByName(providers, func(provider *client.ModelProvider) string { return provider.Name })
	for _, provider := range providers {
		handles, err := s.client.HandlesOf(ctx, provider.Name)
		switch {
		case err != nil:
			return err
		case !s.wants(slices.AppendSeq(slices.Collect(maps.Values(handles.Models)), maps.Values(handles.Embeddings))...):
		case kit.SeemsToHoldCredential(provider.BaseURL):
			s.LeaveOut("letta_model_provider %q: Its base_url seems to hold a credential.", provider.Name)
		default:
			secrets := map[string][]string{"api_key_wo": nil}
			if provider.Type == client.ProviderBedrock {
				secrets["access_key_wo"] = nil
			}
			s.Add(&kit.Object{Type: "letta_model_provider", ImportID: provider.ID, Name: provider.Name, Secrets: secrets})
		}
	}
	return err
}
