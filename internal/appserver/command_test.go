package appserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

// firstOfEachType spoils the first request of every type.
func firstOfEachType(fault socketproxy.Fault) func(string) socketproxy.Fault {
	seen := map[string]bool{}
	return func(requestType string) socketproxy.Fault {
		if seen[requestType] {
			return socketproxy.None
		}
		seen[requestType] = true
		return fault
	}
}

func agentsNamed(t *testing.T, name string) []agentRecord {
	t.Helper()
	list := command[map[string]map[string]string, struct{ Agents []agentRecord }]{name: "agent_list"}
	return must(list.call(t.Context(), directClient(t), map[string]map[string]string{"query": {"query_text": name}}))(t).Agents
}

func TestEveryWriteSurvivesADroppedConnection(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]socketproxy.Fault{"ollama-cloud": socketproxy.Cut, "groq": socketproxy.LoseReply} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, direct, agentName := t.Context(), directClient(t), rand.Text()
			c, proxy := proxiedClient(t)
			proxy.Spoil(firstOfEachType(fault))

			id := must(c.CreateAgent(ctx, AgentSpec{Name: agentName, Model: testModel, Tags: []string{"mine"}}))(t).ID
			if made := agentsNamed(t, agentName); len(made) != 1 || !slices.Equal(made[0].Tags, []string{"git-memory-enabled", "mine"}) {
				t.Fatalf("the server has %+v", made)
			}
			schedule := Schedule{AgentID: id, Name: "n", Description: "d", Cron: "0 0 29 2 *", Timezone: "UTC", Prompt: "p", Paused: true, ConversationID: DefaultConversation}
			schedule.ID = must(c.CreateSchedule(ctx, schedule))(t)
			tasks := must(listSchedules.call(ctx, direct, agentKey{id}))(t).Tasks
			if got := must(c.Schedule(ctx, id, schedule.ID))(t); got != schedule || len(tasks) != 1 {
				t.Fatalf("the server has %+v", tasks)
			}
			check(t, c.CreateFile(ctx, FileSpec{AgentID: id, Path: "notes.txt", Text: "text"}))
			if file := must(direct.File(ctx, id, "notes.txt"))(t); file.Text() != "text" || file.Uncommitted() {
				t.Fatalf("the file is %+v", file)
			}
			check(t, c.CreateSecret(ctx, id, "KEY", "value"))
			if value := must(direct.Secret(ctx, id, "KEY"))(t); value != "value" {
				t.Fatalf("the secret is %q", value)
			}
			check(t, c.CreateModelProvider(ctx, ModelProviderSpec{Type: name, APIKey: devserver.ModelKey, BaseURL: devtest.AppServer(t).Model.BaseURL()}))
			must(direct.ModelProvider(ctx, name))(t)

			check(t, errors.Join(c.DeleteFile(ctx, id, "notes.txt"), c.DeleteSchedule(ctx, id, schedule.ID), c.DeleteModelProvider(ctx, name)))
			isGone(t)(direct.File(ctx, id, "notes.txt"))
			isGone(t)(direct.Schedule(ctx, id, schedule.ID))
			isGone(t)(direct.ModelProvider(ctx, name))
			check(t, c.DeleteAgent(ctx, id))
			isGone(t)(direct.Agent(ctx, id))
			isGone(t)(direct.Secret(ctx, id, "KEY"))
		})
	}
}

func isGone(t *testing.T) func(any, error) {
	return func(object any, err error) {
		t.Helper()
		if !errors.Is(err, api.ErrNotFound) {
			t.Fatalf("got %+v and %v, want it to be gone", object, err)
		}
	}
}

func TestARequestThatTheServerIgnores(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	must(c.Info(t.Context()))(t)
	c.config.Timeout = 2 * time.Second
	_, err := command[none, none]{name: "no_such_request"}.call(t.Context(), c, none{})
	if !errors.Is(err, ErrNoReply) || errors.Is(err, api.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	if sent := strings.Count(fmt.Sprint(proxy.Take()), "no_such_request"); sent < 1 || sent > 2 {
		t.Fatalf("it was sent %d times", sent)
	}
	c.config.Timeout = time.Minute
	must(c.Models(t.Context()))(t)
}

func TestAnInterruptedCreateCanBeRemoved(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	proxy.Spoil(func(requestType string) socketproxy.Fault {
		switch requestType {
		case "agent_create":
			return socketproxy.LoseReply
		case "agent_list":
			interrupt()
			return socketproxy.Ignore
		}
		return socketproxy.None
	})
	name := rand.Text()
	_, err := c.CreateAgent(ctx, AgentSpec{Name: name, Model: testModel})
	unconfirmed, ok := errors.AsType[*api.UnconfirmedError](err)
	if !ok || len(agentsNamed(t, name)) != 1 {
		t.Fatalf("got %v", err)
	}
	proxy.Spoil(nil)
	check(t, c.DeleteAgent(t.Context(), unconfirmed.ID))
	if left := agentsNamed(t, name); len(left) > 0 {
		t.Fatalf("the server still has %+v", left)
	}
}

func TestAFailedCreateIsRolledBack(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	proxy.Always("agent_update", socketproxy.Refuse)
	name := rand.Text()
	_, err := c.CreateAgent(t.Context(), AgentSpec{Name: name, Model: testModel})
	if err == nil || errors.As(err, new(*api.UnconfirmedError)) || len(agentsNamed(t, name)) > 0 {
		t.Fatalf("got %v, and the agents %+v", err, agentsNamed(t, name))
	}
}

func testOneClientOutlivesARestartUnderAPath(t *testing.T, server *devserver.AppServer) {
	const path = "/team/agents"
	c := clientFor(t, server.URL, server.Token)
	c.retrier.MaxRetries = 20
	id := newAgent(t, c)

	server.Stop()
	var calls errgroup.Group
	for i := range 5 {
		calls.Go(func() error { return c.CreateSecret(t.Context(), id, fmt.Sprint("KEY_", i), "value") })
	}
	check(t, server.ListenUnder(t.Context(), path))
	check(t, calls.Wait())
	if secrets := must(clientFor(t, server.URL+path, server.Token).Secrets(t.Context(), id))(t); len(secrets) != 5 {
		t.Fatalf("the agent has %v", secrets)
	}
	if _, err := clientFor(t, server.URL+path, "wrong").Agent(t.Context(), id); !errors.Is(err, ErrUnauthorized) {
		t.Fatalf("a wrong token gave %v", err)
	}
}

func TestNothingIsMadeForAMissingAgent(t *testing.T) {
	t.Parallel()
	c, ctx := directClient(t), t.Context()
	const id = AgentIDPrefix + "-00000000-0000-4000-8000-000000000000"
	isGone(t)(c.CreateSchedule(ctx, Schedule{AgentID: id, Cron: "0 0 29 2 *"}))
	isGone(t)(nil, c.CreateSecret(ctx, id, "KEY", "value"))
	isGone(t)(nil, c.CreateFile(ctx, FileSpec{AgentID: id, Path: "notes.txt"}))
}

func TestErrorsHoldNoSecret(t *testing.T) {
	c := New(Config{Token: "the-token"})
	for _, request := range []any{secretChange{Set: map[string]string{"KEY": "hunter2"}}, providerRequest{Fields: &providerFields{APIKey: "hunter2"}}} {
		if got := c.refusal("x", request, "Bad hunter2 for the-token\x1b").Error(); got != "the server refused x: Bad *** for ***" {
			t.Errorf("got %q", got)
		}
	}
}

func TestATimedOutRequestEndsNoOtherTurn(t *testing.T) {
	t.Parallel()
	c, proxy := proxiedClient(t)
	ctx, id, release := t.Context(), newAgent(t, c), filepath.Join(t.TempDir(), "release")
	check(t, c.CreateTool(ctx, id, waitingTool(release)))
	var turn Turn
	var sending errgroup.Group
	sending.Go(func() (err error) {
		turn, err = c.SendMessage(ctx, id, Message{ConversationID: NewConversation, Text: "call waits"})
		return err
	})
	await(t, "the call", func() bool { return len(sandboxesOf(t, devtest.AppServer(t), id)) == 1 })
	proxy.Always(listSchedules.name, socketproxy.Ignore)
	hurried, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := c.Schedules(hurried, id); err == nil {
		t.Fatal("the ignored request succeeded")
	}
	check(t, os.WriteFile(release, nil, 0o600))
	if check(t, sending.Wait()); turn.StopReason != StopEndTurn {
		t.Fatalf("the turn is %+v", turn)
	}
}
