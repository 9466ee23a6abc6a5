package appserver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

func gitIn(t *testing.T, folder string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(string(must(exec.Command("git", append([]string{"-C", folder}, args...)...).Output())(t)))
}

// holdNextCommit stops git when the branch is "prepared" to move, or has "committed" that.
func holdNextCommit(t *testing.T, memory, phase string) (isHeld func() bool, release func()) {
	t.Helper()
	marker := filepath.Join(t.TempDir(), "held")
	hook := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = %s ] || exit 0\nrm \"$0\"\ntouch %q\nwhile [ -e %[2]q ]; do sleep 0.05; done\n", phase, marker)
	check(t, os.WriteFile(filepath.Join(memory, ".git", "hooks", "reference-transaction"), []byte(hook), 0o700))
	return func() bool {
		_, err := os.Stat(marker)
		return err == nil
	}, func() { check(t, os.Remove(marker)) }
}

func skillOfVersion(version, files int) Skill {
	skill := Skill{Files: SkillFiles{SkillFile: fmt.Appendf(nil, "---\ndescription: Version %d\n---\n", version)}}
	for i := range files {
		skill.Files[fmt.Sprintf("parts/%d/%d.txt", i%20, i+version)] = fmt.Appendf(nil, "File %d of version %d.", i, version)
	}
	return skill
}

// learn has the agent save a fact with its memory tool, and reports whether the tool said that it had.
func learn(t *testing.T, c *Client, agentID, label, fact string) bool {
	order := fmt.Sprintf(`call memory {"label": %q, "text": %q}`, label, fact)
	if onOldestRelease() {
		order = fmt.Sprintf(`call memory_apply_patch {"reason": "r", "input": "*** Begin Patch\n*** Add File: system/%s.md\n+%[1]s\n*** End Patch"}`, fact)
	}
	turn, err := c.SendMessage(t.Context(), agentID, Message{ConversationID: NewConversation, Text: order})
	return err == nil && len(turn.Calls) == 1 && turn.Calls[0].Succeeded
}

func everyFile(string) bool { return true }

func TestACommitIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	server, ctx := devtest.PrivateAppServer(t, devserver.Options{WithoutE2B: true}), t.Context()
	connect := func() *Client {
		c := clientFor(t, server.URL, server.Token)
		c.retrier.MaxRetries = 0
		return c
	}
	check(t, connect().CreatePermissions(ctx, PermissionsSpec{DenyHostTools: true}))
	id := newAgent(t, connect())
	memory := server.MemoryFolder(id)
	check(t, connect().WriteSkill(ctx, id, "s", SkillSummary{}, skillOfVersion(0, 30)))
	live := func() SkillSummary { return must(connect().Skill(ctx, id, "s", everyFile))(t).Summary() }

	for i, tt := range []struct{ phase, fault string }{{"prepared", "crash"}, {"committed", "crash"}, {"prepared", "reload"}, {"committed", "reload"}} {
		before, wanted, fact := live(), skillOfVersion(i+1, 30), tt.fault+"_"+tt.phase
		isHeld, release := holdNextCommit(t, memory, tt.phase)
		var writers errgroup.Group
		writers.Go(func() error { return connect().WriteSkill(ctx, id, "s", before, wanted) })
		await(t, "the commit", isHeld)
		var learned bool
		writers.Go(func() error {
			learned = learn(t, connect(), id, "human", fact)
			return nil
		})
		await(t, "the agent's call", func() bool { return len(must(server.Model.Requests(ctx, fact))(t)) > 0 })
		if tt.fault == "crash" {
			check(t, server.Restart(ctx))
		} else {
			must(executeCommand.call(ctx, connect(), slashCommand{CommandID: "reload", Runtime: quietScope(noAgent)}))(t)
		}
		release()
		if err := writers.Wait(); tt.fault == "reload" && err != nil {
			t.Fatalf("%s: %v", fact, err)
		}

		after, want := live(), wanted.Summary()
		if fact == "crash_prepared" {
			want = before
		}
		if fmt.Sprint(after) != fmt.Sprint(want) {
			t.Fatalf("%s: the skill is %v, want %v", fact, after, want)
		}
		check(t, connect().WriteSkill(ctx, id, "s", after, wanted))
		if !learn(t, connect(), id, "human", "after_"+fact) || fmt.Sprint(live()) != fmt.Sprint(wanted.Summary()) {
			t.Fatalf("%s: the agent cannot learn, or the next write has not converged", fact)
		}
		facts := gitIn(t, memory, "grep", "-h", "_", "HEAD", "--", "*.md") + "\n"
		if status := gitIn(t, memory, "status", "--porcelain"); status != "" || (learned && strings.Count(facts, fact) < 2) {
			t.Fatalf("%s: the repository has the changes %q and the facts %q", fact, status, facts)
		}
	}

	// The server's own requests wait for the lock that the mod holds.
	isHeld, release := holdNextCommit(t, memory, "prepared")
	var writers errgroup.Group
	writers.Go(func() error { return connect().CreateFile(ctx, FileSpec{AgentID: id, Path: "ours.txt", Text: "Ours."}) })
	await(t, "the commit", isHeld)
	writers.Go(func() error { return writeByHand(t, connect(), id, "theirs.txt", "Theirs.") })
	must(connect().Agent(ctx, id))(t)
	release()
	if check(t, writers.Wait()); gitIn(t, memory, "show", "HEAD:ours.txt", "HEAD:theirs.txt") != "Ours.Theirs." {
		t.Fatal("a write is lost")
	}

	if onOldestRelease() {
		return
	}
	for i := range 3 {
		from, to := fmt.Sprint("old", i), fmt.Sprint("new", i)
		check(t, connect().ChangeBlocks(ctx, id, []BlockChange{{Label: from, Initial: "Start."}}))
		var learned bool
		writers.Go(func() error {
			learned = learn(t, connect(), id, from, "moving_"+from)
			return nil
		})
		await(t, "the agent's call", func() bool { return len(must(server.Model.Requests(ctx, "moving_"+from))(t)) > 0 })
		check(t, connect().MoveFile(ctx, id, from+".md", to+".md"))
		if check(t, writers.Wait()); !learned || gitIn(t, memory, "grep", "-c", "moving_"+from, "HEAD") == "" {
			t.Fatalf("move %d has lost a fact", i)
		}
	}
}

func TestASkillChangesShapeAndKeepsTheAgentsFiles(t *testing.T) {
	t.Parallel()
	c, ctx := directClient(t), t.Context()
	id := newAgent(t, c)
	memory := devtest.AppServer(t).MemoryFolder(id)
	first := Skill{Files: SkillFiles{SkillFile: nil, "run.sh": []byte("true"), "docs/a.txt": nil, "[id].tsx": nil, "i.tsx": nil}, Executable: []string{"run.sh"}}
	second := Skill{Files: SkillFiles{SkillFile: nil, "run.sh/main": nil, "docs": []byte("A file now."), "i.tsx": nil}}
	check(t, c.WriteSkill(ctx, id, "s", SkillSummary{}, first))
	if info := must(os.Stat(filepath.Join(memory, "skills/s/run.sh")))(t); info.Mode()&0o100 == 0 {
		t.Fatalf("the script's mode is %v", info.Mode())
	}
	check(t, writeByHand(t, c, id, "skills/s/learned.txt", "Learned."))
	check(t, c.WriteSkill(ctx, id, "s", first.Summary(), second))
	if files := gitIn(t, filepath.Join(memory, "skills/s"), "ls-files"); files != "SKILL.md\ndocs\ni.tsx\nlearned.txt\nrun.sh/main" {
		t.Fatalf("the skill has %q", files)
	}
	if err := c.WriteSkill(ctx, id, "s", second.Summary(), Skill{Files: SkillFiles{"learned.txt": nil}}); !strings.Contains(fmt.Sprint(err), "a file of its own") {
		t.Fatalf("overwriting the agent's file gave %v", err)
	}
	if err := c.WriteSkill(ctx, id, "twin", SkillSummary{}, Skill{Files: SkillFiles{SkillFile: []byte("---\nname: s\n---\n")}}); !strings.Contains(fmt.Sprint(err), `the name "s" too`) {
		t.Fatalf("a second skill of one name gave %v", err)
	}
	check(t, c.DeleteSkill(ctx, id, "s", second.Summary()))
	if files := gitIn(t, memory, "ls-files", "skills") + gitIn(t, memory, "status", "--porcelain"); files != "skills/s/learned.txt" {
		t.Fatalf("after the delete, there is %q", files)
	}
}

func TestTheModelGetsASkillsWholeDescription(t *testing.T) {
	t.Parallel()
	server, c, ctx := devtest.AppServer(t), directClient(t), t.Context()
	id := newAgent(t, c)
	spellings := []string{
		"Start N and: its end", "Start N\n  and: its end", "\n  Start N and:\n  its end", "|\n  Start N\n  and: its end\n", ">\n  Start N\n\n  and: its end",
		"\"Start N\n  and: its \\u0065nd\"", "'Start N and: its end'", "|-\r\n  Start N\r\n  and: its end\r",
	}
	for i, spelling := range spellings {
		text := "---\ndescription: " + strings.Replace(spelling, "N", fmt.Sprint(i), 1) + "\nlicense: MIT\n---\nSteps."
		check(t, c.WriteSkill(ctx, id, fmt.Sprint("s", i), SkillSummary{}, Skill{Files: SkillFiles{SkillFile: WithWholeDescription([]byte(text))}}))
	}
	must(c.SendMessage(ctx, id, Message{ConversationID: NewConversation, Text: "Hello " + id}))(t)
	sent := must(server.Model.Requests(ctx, "Hello "+id))(t)[0].Body
	for i, spelling := range spellings {
		if !strings.Contains(sent, fmt.Sprintf("Start %d and: its end", i)) {
			t.Errorf("the model lacks a part of %q", spelling)
		}
	}
}
