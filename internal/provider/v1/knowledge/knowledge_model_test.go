package knowledge

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

func TestKnowledgeModelsMapBothWays(t *testing.T) {
	small := &client.Embedding{Handle: "openai/small"}
	folder := &client.Folder{ID: "source-1", Name: "docs", Description: "About.", Instructions: "Cite it.", Embedding: small,
		Metadata: client.Metadata{"count": json.RawMessage("3"), "terraform_create_id": json.RawMessage(`"x"`)}}
	passage := archivePassageModel{}.fromAPI(&client.Passage{Text: "Fact.", CreatedAt: time.Date(2025, 1, 1, 10, 0, 0, 1000, time.FixedZone("", 3600))})
	provider := func(prior string, live client.ModelProvider) client.ProviderAccess {
		return modelProviderModel{BaseURL: kit.NullIfEmpty(prior)}.fromAPI(&live, client.ProviderHandles{}).toAPI("", "").ProviderAccess
	}
	for name, c := range map[string]struct{ got, want any }{
		"folder": {folderModel{}.fromAPI(folder).toAPI(), client.FolderSpec{
			Name: "docs", Description: "About.", Instructions: "Cite it.", Embedding: "openai/small", Metadata: map[string]string{"count": "3"},
		}},
		"folder keeps force_destroy": {folderModel{ForceDestroy: types.BoolValue(true)}.fromAPI(folder).ForceDestroy, types.BoolValue(true)},
		"archive": {
			archiveModel{}.fromAPI(&client.Archive{Name: "notes", Description: "About.", Embedding: small}).toAPI(),
			client.ArchiveSpec{Name: "notes", Description: "About.", Embedding: "openai/small"},
		},
		"archive with no embedding": {archiveModel{}.fromAPI(&client.Archive{}).Embedding, types.StringNull()},
		"imported archive":          {archiveModel{}.fromAPI(&client.Archive{}).DeletionProtection, types.BoolValue(true)},
		"passage":                   {passage.toAPI(), client.PassageSpec{Text: "Fact.", Tags: []string{}}},
		"passage's time":            {passage.CreatedAt, types.StringValue("2025-01-01T09:00:00.000001Z")},
		"address as it was spelt": {
			provider("http://gpu/", client.ModelProvider{Type: "vllm", BaseURL: "http://gpu/v1", APIVersion: "marker"}), client.ProviderAccess{BaseURL: "http://gpu/"},
		},
		"another address": {provider("http://gpu/", client.ModelProvider{Type: "vllm", BaseURL: "http://cpu/v1"}), client.ProviderAccess{BaseURL: "http://cpu/v1"}},
		"azure": {
			provider("", client.ModelProvider{Type: "azure", BaseURL: "https://a", APIVersion: "2025", Region: "marker", APIKey: "secret"}),
			client.ProviderAccess{BaseURL: "https://a", APIVersion: "2025"},
		},
		"bedrock": {provider("", client.ModelProvider{Type: "bedrock", BaseURL: "bedrock", Region: "eu", AccessKey: "secret"}), client.ProviderAccess{Region: "eu"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestFileModelTakesUpAnotherUpload(t *testing.T) {
	const digestOfA = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"
	text, file := types.StringValue, &client.File{ID: "file-2"}
	managed := func(content, digest string) folderFileModel {
		return folderFileModel{ID: text("source-1/a"), Content: kit.NullIfEmpty(content), ContentSHA256: text(digest)}
	}
	for name, c := range map[string]struct {
		got folderFileModel
		// want has the content, its digest and the file's ID.
		want [3]string
	}{
		"import":               {folderFileModel{}.fromAPI(file, new("a")), [3]string{"a", digestOfA, "file-2"}},
		"other content":        {managed("b", "old").fromAPI(file, new("a")), [3]string{"a", digestOfA, "file-2"}},
		"from a source":        {managed("", "old").fromAPI(file, new("a")), [3]string{"", digestOfA, "file-2"}},
		"the same, but marked": {managed("\ufeffa", digestOfA).fromAPI(file, new("a")), [3]string{"\ufeffa", digestOfA, "file-2"}},
		"a PDF":                {managed("b", "old").fromAPI(file, nil), [3]string{"b", "", "file-2"}},
		"doubled":              {managed("b", "old").fromAPI(nil, nil), [3]string{"b", "", ""}},
	} {
		if got := [3]string{c.got.Content.ValueString(), c.got.ContentSHA256.ValueString(), c.got.FileID.ValueString()}; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnImportedMCPServerHoldsNoCredential(t *testing.T) {
	for text, hidden := range map[string]bool{
		"https://mcp.example.com/mcp?api_key=abc": true, "postgresql://app:abc@db/orders": true, "--token": true, "GITHUB_TOKEN=abc": true,
		"Authorization:Bearer": true, "https://mcp.example.com:8443/mcp?team=a": false, "@example/keyring-server": false, "--max-tokens": false,
	} {
		server := &client.MCPServer{Name: "crm", MCPConnection: client.MCPConnection{URL: text, Args: []string{"serve", text}}}
		// The second read is the next plan's.
		m := mcpServerModel{}.fromAPI(server, nil).fromAPI(server, nil)
		if m.URL.IsNull() != hidden || m.Args.IsNull() != hidden || m.ToolsStale.ValueBool() || (len(HiddenByImport(server)) == 2) != hidden {
			t.Errorf("%q: got %+v, want it hidden: %t", text, m, hidden)
		}
	}
}

func TestMCPServerModel(t *testing.T) {
	server := client.MCPServer{Name: "crm", Type: client.MCPSSE, MCPConnection: client.MCPConnection{URL: "https://a.example"}}
	moved, find := server, map[string]string{"find": "tool-1"}
	moved.URL = "https://b.example"
	state := mcpServerModel{}.fromAPI(&server, find)
	some, hidden := state, state
	some.IncludeTools, hidden.URL = kit.StringSet([]string{"find", "new"}), types.StringNull()
	more := map[string]string{"find": "tool-1", "other": "tool-2"}
	secrets := mcpSecrets{SecretURL: types.StringValue("https://c.example"), Headers: kit.StringMap(map[string]string{"A": "b"})}
	for name, c := range map[string]struct{ got, want any }{
		"unchanged":                  {state.fromAPI(&server, find).ToolsStale.ValueBool(), false},
		"one more tool":              {state.fromAPI(&server, more).ToolsStale.ValueBool(), false},
		"one that is not included":   {some.fromAPI(&server, more).ToolsStale.ValueBool(), true},
		"a lost tool":                {state.fromAPI(&server, nil).ToolsStale.ValueBool(), true},
		"another address":            {state.fetchesTools(state.fromAPI(&moved, find)), true},
		"a secret address stays out": {hidden.fromAPI(&moved, find), hidden},
		"hiding it fetches nothing":  {hidden.fetchesTools(state), false},
		"known IDs": {some.fetchedToolIDs(state), types.MapValueMust(types.StringType, map[string]attr.Value{
			"find": types.StringValue("tool-1"), "new": types.StringUnknown(),
		})},
		"only the planned secret": {
			hidden.toAPI(secrets.only(func(name string) bool { return name == "url_wo" })).MCPConnection,
			client.MCPConnection{URL: "https://c.example", Args: []string{}},
		},
	} {
		if diff := cmp.Diff(c.want, c.got, cmp.AllowUnexported(mcpServerModel{})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
