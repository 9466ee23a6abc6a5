package appserver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func unguarded(File) error { return nil }

func TestARefusedWriteLeavesNothing(t *testing.T) {
	t.Parallel()
	c, ctx := directClient(t), t.Context()
	id, path := newAgent(t, c), promptPath("notes")
	err := c.runJob(ctx, id, job{Message: "Write", Changes: []fileChange{{Path: "good.txt", Content: contentOf("")}, {Path: path, Content: contentOf("No frontmatter.")}}})
	if !strings.Contains(fmt.Sprint(err), "the server refused the commit") || !strings.Contains(err.Error(), "frontmatter") {
		t.Fatalf("got %v", err)
	}
	isGone(t)(c.File(ctx, id, path))
	isGone(t)(c.File(ctx, id, "good.txt"))

	// Another client's refused write is on disk alone.
	if err := writeByHand(t, c, id, path, "No frontmatter."); err == nil || !must(c.File(ctx, id, path))(t).Uncommitted() {
		t.Fatalf("the write gave %v, and does not read as uncommitted", err)
	}
	check(t, c.DeleteFile(ctx, id, path))
	isGone(t)(c.File(ctx, id, path))
}

func TestTheLargestFileReadsBack(t *testing.T) {
	t.Parallel()
	c, ctx := directClient(t), t.Context()
	spec := FileSpec{AgentID: newAgent(t, c), Path: "large.txt", Text: strings.Repeat("é", maxFileBytes/2)}
	check(t, CheckSize(spec.Text))
	check(t, c.CreateFile(ctx, spec))
	if committed := must(readCommitted.call(ctx, c, fileAtRef{AgentID: spec.AgentID, Path: spec.Path, Ref: "HEAD"}))(t); *committed.Content != spec.Text {
		t.Fatal("the text has changed")
	}
	// The agent may write more than a configuration can.
	if spec.Text += "x"; CheckSize(spec.Text) == nil {
		t.Fatal("a larger text is accepted")
	}
	check(t, writeByHand(t, c, spec.AgentID, spec.Path, spec.Text))
	if must(c.File(ctx, spec.AgentID, spec.Path))(t).Text() != spec.Text {
		t.Fatal("the larger text does not read back")
	}
}

func TestCheckFileAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	c := directClient(t)
	id := newAgent(t, c)
	const heading = "---\nname: n\ndescription: x\n---\n"
	cases := map[Layout][]struct{ path, content, problem string }{NewLayout: {
		{"a.md", "\uFEFF---\r\nname: n\r\ndescription: x: y\r\n---\r\n", ""},
		{"notes/deep/a b.md", heading, ""},
		{"notes/MEMORY.md", "An index.", ""},
		{"skills/a/SKILL.md", "---\nname: a\n---\n", ""},
		{"full.md", heading + strings.Repeat("é", MaxFileCharacters-len(heading)), ""},
		{"over.md", heading + strings.Repeat("é", MaxFileCharacters-len(heading)+1), "the limit for a Markdown file is 20000"},
		{"a/b/c/d.md", heading, "at most 2 folders deep"},
		{"b.md", "No frontmatter.", "must start with frontmatter"},
		{"c.md", "---\ndescription: x\n---\n", "needs a name"},
		{"d.md", "---\nname: n\ndescription: x\nlimit: 5\n---\n", `the key "limit"`},
		{"e.md", "---\nname: n\ndescription: |\n  Two\n  lines\n---\n", "on one line"},
		{"other/MEMORY.md", heading, "has no frontmatter"},
	}, OldLayout: {
		{"system/a.md", "---\ndescription: |\n  Two: lines\n  here\n\nlimit: 5\n---", ""},
		{"notes/a b.md", "No frontmatter.", ""},
		{"skills/a/SKILL.md", "---\nname: a\n---\n", ""},
		{"reference/deep/b.md", "No frontmatter.", "must start with frontmatter"},
		{"memory/system/c.md", "\n---\ndescription: x\n---\n", "must start with frontmatter"},
		{"system/d.md", "\uFEFF---\r\ndescription: x\r\n---\r\n", ""},
		{"system/e.md", "---\ndescription: x\n--- \n", "has no end"},
		{"system/f.md", "---\nlimit: 5\n---\n", "needs a description"},
		{"system/g.md", "---\ndescription:\n  below\n---\n", "description is empty"},
		{"system/h.md", "---\ndescription: x\nread_only: false\n---\n", "read_only"},
		{"system/i.md", "---\ndescription: x\n# A comment\n---\n", `the key "# A comment"`},
		{"system/j k.md", described(""), "j-k.md"},
		{"skills/l.md", "", "skills/l/SKILL.md"},
	}}
	layout := layoutUnderTest()
	for _, tt := range cases[layout] {
		problem := cmp.Or(CheckPath(tt.path), layout.CheckFile(tt.path, tt.content), layout.CheckLimits(tt.path, tt.content))
		change := fileChange{Path: tt.path, Content: contentOf(layout.AsStored(tt.path, tt.content))}
		refusal := c.runJob(t.Context(), id, job{Message: "Write", KeepIndexes: layout == NewLayout, Changes: []fileChange{change}})
		if (problem == nil) != (tt.problem == "") || (problem == nil) != (refusal == nil) || (problem != nil && !strings.Contains(problem.Error(), tt.problem)) {
			t.Errorf("%s: the check gives %v and the server %v, want %q", tt.path, problem, refusal, tt.problem)
		}
	}
}

func TestCheckPath(t *testing.T) {
	for _, path := range []string{
		"", "/a.md", "a//b.md", "a/", "./a.md", "a/../mods/b.js", "..a", `a\b.md`, ".git/hooks/pre-commit", "a/.GIT/b", "*.md", ":a", "é.md",
		" a", "a\n", "system", "system/a.txt",
	} {
		if CheckPath(path) == nil {
			t.Errorf("%q is accepted", path)
		}
	}
	for _, path := range []string{"a", ".gitignore", "system/team/a-b_c.md", "skills/a/scripts/run.py", "mods/a.js"} {
		check(t, CheckPath(path))
	}
	if !IsMod("Mods/a.js") || IsMod("skills/mods/a.js") {
		t.Error("IsMod must look at the first folder, in any case")
	}
}

func TestOnlyAChangeOfThePromptRecompilesIt(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	ctx, id := t.Context(), newAgent(t, c)
	for path, want := range map[string]string{
		promptPath("a"): "create update delete", "reference/a.md": "create delete", "data.csv": "", "skills/a/SKILL.md": "", "mods/data.json": "",
	} {
		var got []string
		note := func(step string, err error) {
			if check(t, err); slices.Contains(proxy.Take(), recompileConversation.name) {
				got = append(got, step)
			}
		}
		proxy.Take()
		note("create", c.CreateFile(ctx, FileSpec{AgentID: id, Path: path, Text: described("First.")}))
		note("update", c.UpdateFile(ctx, FileSpec{AgentID: id, Path: path, Text: described("Second.")}, unguarded))
		if note("delete", c.DeleteFile(ctx, id, path)); strings.Join(got, " ") != want {
			t.Errorf("%s recompiles at %v, want %q", path, got, want)
		}
	}
}

func TestAMoveTakesWhatIsLearnedMeanwhile(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	ctx, direct := t.Context(), directClient(t)
	id := newAgent(t, direct)
	check(t, direct.CreateFile(ctx, FileSpec{AgentID: id, Path: "old.bin", Text: "\xff\x00 early"}))
	learned := false
	proxy.Spoil(func(requestType string) socketproxy.Fault {
		if requestType == socketproxy.Commit && !learned {
			learned = writeByHand(t, direct, id, "old.bin", "\xff\x00 late") == nil
		}
		return socketproxy.None
	})
	check(t, c.MoveFile(ctx, id, "old.bin", "new.bin"))
	check(t, c.MoveFile(ctx, id, "old.bin", "new.bin"))
	isGone(t)(direct.File(ctx, id, "old.bin"))
	if got := must(direct.onDisk(ctx, fileKey{id, "new.bin"}))(t); *got != "\xff\x00 late" {
		t.Fatalf("the file holds %q", *got)
	}
}

func TestABlockReachesTheModelAsWritten(t *testing.T) {
	t.Parallel()
	server, c, ctx := devtest.AppServer(t), directClient(t), t.Context()
	id, text := newAgent(t, c), "---\nIt costs $$5, $& $' $` $$$ and $1 {CORE_MEMORY}.\n---\né"
	must(c.SendMessage(ctx, id, Message{ConversationID: DefaultConversation, Text: "Hello."}))(t)
	check(t, c.ChangeBlocks(ctx, id, []BlockChange{{Label: "prices", Text: &text, Description: new("In $$,\nnet: yes")}}))
	if block := must(c.Memory(ctx, id, []string{"prices"}))(t).Blocks["prices"]; !block.HoldsOnly(text) || block.Description != "In $$, net: yes" {
		t.Fatalf("the block reads back as %+v", block)
	}
	// Without a recompile, an open conversation has an edit for one request only.
	for i := range 2 {
		word := fmt.Sprint(id, "-", i)
		must(c.SendMessage(ctx, id, Message{ConversationID: DefaultConversation, Text: word}))(t)
		if system := must(server.Model.Requests(ctx, word))(t)[0].System; !strings.Contains(system, text) {
			t.Fatalf("request %d has the prompt:\n%s", i, system)
		}
	}
}
