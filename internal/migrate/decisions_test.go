package migrate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

func randomText(random *rand.Rand, pieces int) string {
	alphabets := [][]string{{"word ", "é", "\n", "$$", "$&", "---\n"}, {"记"}, {"$"}, {"\n"}, {"😀", "x"}}
	alphabet := alphabets[random.IntN(len(alphabets))]
	var text strings.Builder
	for range random.IntN(pieces) {
		text.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

func TestSeriesKeepsEveryByteWithinWhatTheAgentCanRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var want, got strings.Builder
	entries := 0
	s := &series{folder: "v1", save: func(file textFile) error {
		lines := strings.Split(file.text, "\n")
		longest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
		if len(file.text) > maxFileBytes || len(lines) > 2000 || len(longest) > 2000 || !utf8.ValidString(file.text) {
			t.Fatalf("%s has %d bytes in %d lines of up to %d, or a broken character", file.path, len(file.text), len(lines), len(longest))
		}
		entries += file.entries
		got.WriteString(file.text)
		return nil
	}}
	for i := range 200 {
		text := randomText(random, []int{50, 30_000}[countIf(i%10 == 0)])
		want.WriteString(text + "\n")
		_ = s.add("name", "title", text)
	}
	if _ = s.flush(); entries != 200 || strings.ReplaceAll(got.String(), continues, "") != want.String() {
		t.Fatalf("the files have %d entries, or another text", entries)
	}
}

func TestPartsKeepTheWholeText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 30 {
		s := section{label: "notes", text: randomText(random, 50_000)}
		parts, joined := s.parts(), ""
		for _, path := range (&promptPlan{record: &record{Files: parts}}).pathsOf(s.label) {
			if err := appserver.NewLayout.CheckLimits(path, parts[path]); err != nil || !utf8.ValidString(parts[path]) {
				t.Fatalf("%s: %v, or a broken character", path, err)
			}
			joined += appserver.PromptFile{Stored: parts[path]}.Text()
		}
		if joined != s.text {
			t.Fatalf("%d parts have %d bytes of %d", len(parts), len(joined), len(s.text))
		}
	}
}

func agentWith(blocks map[string]string) *client.Agent {
	agent := &client.Agent{}
	for label, text := range blocks {
		agent.Blocks = append(agent.Blocks, &client.Block{Label: label, Value: text})
	}
	return agent
}

func TestLabelsStayApart(t *testing.T) {
	blocks := map[string]string{}
	for _, label := range []string{"human", "Human", "记忆", "日记", "a/b", "a-b", "a b", "memory", "human-part-2", guideLabel, "-", "../x", strings.Repeat("x", 99)} {
		blocks[label] = ""
	}
	files := map[string]string{guideLabel: "the guide", "human-part-2": "a part"}
	for _, s := range sectionsOf(agentWith(blocks)) {
		if err := appserver.CheckLabel(s.label + "-part-9"); err != nil || files[strings.ToLower(s.label)] != "" {
			t.Errorf("%q is in %q, with %q: %v", s.original, s.label, files[strings.ToLower(s.label)], err)
		}
		files[strings.ToLower(s.label)] = s.original
	}
	if files["human"] != "human" || files["a-b"] != "a-b" {
		t.Errorf("plain labels were changed: %v", files)
	}
}

// memory stands for a new agent's prompt.
type memory struct {
	*testing.T
	files  map[string]appserver.PromptFile
	record *record
}

func (m memory) write(label, text string, readOnly bool) {
	path, stored := appserver.BlockFile(label, "", text)
	m.files[path] = appserver.PromptFile{Stored: stored, ReadOnly: readOnly}
}

// run checks which labels' files a run changes, and where the block "human" then is.
func (m memory) run(blocks map[string]string, place placement, changed ...string) {
	m.Helper()
	var labels []string
	for _, write := range planPrompt(sectionsOf(agentWith(blocks)), maps.Clone(m.files), m.record) {
		if delete(m.files, write.Path); write.To != nil {
			m.files[write.Path] = appserver.PromptFile{Stored: *write.To, ReadOnly: write.ReadOnly}
		}
		labels = append(labels, strings.TrimSuffix(write.Path, ".md"))
	}
	size := 0
	for _, file := range m.files {
		size += utf8.RuneCountInString(file.Stored)
	}
	if got := m.record.Sections["human"].Place; got != place || size > appserver.MaxPromptCharacters || (changed != nil || labels != nil) && !slices.Equal(labels, changed) {
		m.Fatalf("the place is %q, the prompt has %d characters, and the run changed %v. Want %q and %v", got, size, labels, place, changed)
	}
}

func TestPlanPrompt(t *testing.T) {
	human := func(text string) map[string]string { return map[string]string{"human": text} }
	for name, story := range map[string]func(m memory){
		"catches up, grows, shrinks and goes": func(m memory) {
			m.write("human", "", false)
			m.run(human("a"), inPrompt, "human", guideLabel)
			m.run(human("a"), inPrompt)
			m.run(human(strings.Repeat("b ", 15_000)), inPrompt, "human-part-2", "human")
			m.run(human(strings.Repeat("c ", 40_000)), tooLarge, "human-part-2", "human", guideLabel)
			m.run(human("d"), inPrompt, "human", guideLabel)
			m.run(nil, "", "human")
		},
		"keeps what the new agent has learned": func(m memory) {
			m.run(human("a"), inPrompt, "human", guideLabel)
			m.write("human", "a, and more", false)
			m.run(human("a"), inPrompt)
			m.run(human("b"), inConflict, guideLabel)
			m.run(human("b"), inConflict)
			m.run(nil, "", guideLabel)
		},
		"keeps what was learned before the first run": func(m memory) {
			m.write("human", "early", false)
			m.run(human("a"), inConflict, guideLabel)
		},
		"leaves the configuration's text to it": func(m memory) {
			m.write("human", "$$5", true)
			m.run(human("$$5"), inPrompt, guideLabel)
			m.run(human("$$6"), inConflict, guideLabel)
		},
		"counts the other files of the prompt": func(m memory) {
			for i := range 3 {
				m.write(fmt.Sprint("own", i), strings.Repeat("x", 17_000), false)
			}
			m.run(human(strings.Repeat("y", 15_000)), tooLarge, "human", guideLabel)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := parseRecord(nil)
			story(memory{t, map[string]appserver.PromptFile{}, r})
		})
	}
}

func TestSecretsOf(t *testing.T) {
	agent := &client.Agent{Secrets: []client.Secret{
		{Key: "OWN", Value: "the agent's"}, {Key: "own", Value: "another spelling"}, {Key: "lower", Value: "long enough"}, {Key: "PIN", Value: "1234"}, {Key: "HIDDEN", Value: "<encrypted>"},
	}}
	got, gaps := secretsOf(agent, []client.SandboxVariable{{Key: "OWN", Value: "the sandbox's"}, {Key: "SHARED", Value: "for everyone"}})
	if want := map[string]string{"OWN": "the agent's", "LOWER": "long enough", "SHARED": "for everyone"}; !maps.Equal(got, want) || len(gaps) != 4 {
		t.Fatalf("got %v, with the gaps %q", got, gaps)
	}
}

func TestHandles(t *testing.T) {
	handles := newHandleMap([]*client.ModelProvider{
		{Name: "team", Type: "anthropic"}, {Name: "gateway", Type: "openai", BaseURL: "https://example.com/v1"}, {Name: "local", Type: "vllm"},
	}, map[string]string{"openai/gpt-4": "openai/gpt-5"})
	for old, want := range map[string]string{
		"openai/gpt-4": "openai/gpt-5", "openai/gpt-4o": "openai/gpt-4o", "google_ai/gemini": "google/gemini", "zai_coding/glm": "zai/glm",
		"team/claude": "anthropic/claude", "gateway/org/model": "openai-compatible/org/model", "local/llama": "local/llama",
	} {
		agent := &client.Agent{}
		agent.LLMConfig.Handle, agent.LLMConfig.ProviderName = old, old[:strings.Index(old, "/")]
		if got := handles.of(agent); got != want || handles.lacksProvider(agent) != (old == "local/llama") {
			t.Errorf("%s becomes %s, want %s. Lacks a provider: %t", old, got, want, handles.lacksProvider(agent))
		}
	}
}

func TestIDFileAsASpreadsheetSavesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ids.csv")
	if err := os.WriteFile(path, []byte("\uFEFFold_id,new_id,name\r\nb,2,\"Smith, J\"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ids, err := openIDFile(path)
	if err != nil {
		t.Fatal(err)
	}
	ids.set("a", "1", "=1+1")
	err = ids.save()
	if got, _ := os.ReadFile(path); err != nil || string(got) != "old_id,new_id,name\na,1,'=1+1\nb,2,\"Smith, J\"\n" {
		t.Fatalf("%q, %v", got, err)
	}
}
