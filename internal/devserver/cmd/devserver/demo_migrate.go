package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-letta/internal/devserver"
)

const customerBody = `{"name": %q, "model": "openai/gpt-4o-mini", "embedding": "openai/text-embedding-3-small", "tags": ["customer"],
	"system": "You help one customer.", "tool_ids": [%q], "secrets": {"SHOP_TOKEN": "token-of-%[1]s"}, "memory_blocks": [{"label": "human", "value": ""}]}`

// migrateDemo moves the V1 quickstart and two users' agents. It follows the first user.
type migrateDemo struct {
	appDemo
	v1    *devserver.Server
	oldID string
}

func startMigrateStage(ctx context.Context, d *demo, options devserver.Options) (stage, error) {
	v1, err := devserver.Start(ctx, options)
	if err != nil {
		return stage{}, err
	}
	app, err := devserver.StartAppServer(ctx, options)
	if err != nil {
		return stage{}, errors.Join(err, v1.Close())
	}
	d.e2b = app.E2B
	m := &migrateDemo{appDemo: appDemo{d, app}, v1: v1}
	return stage{m, "examples/quickstart", append(v1.ProviderEnvironment(), app.ProviderEnvironment()...), []step{
		{"The application makes an agent for each user on V1, and they learn", m.signUp},
		{"1. Export configuration for the App Server", m.export},
		{"2. Apply it", m.applyExport},
		{"3. Copy what the agents have learned", m.migrate},
		{"V1 goes on learning until the application has switched. A second run catches up", m.catchUp},
		{"Ada's new agent runs its tool", d.inSandbox(m.callTool)},
		{"It has her memory and her history", m.recall},
		{"The plan is empty", m.planIsEmpty},
	}}, nil
}

func (d *migrateDemo) Close() error {
	return errors.Join(d.server.Close(), d.v1.Close())
}

func (d *migrateDemo) signUp(ctx context.Context) error {
	toolID, err := d.terraform.output(ctx, "tool_id")
	if err != nil {
		return err
	}
	for _, name := range []string{"Grace", "Ada"} {
		var agent struct{ ID string }
		if err := callLetta(ctx, d.v1, http.MethodPost, "/v1/agents/", fmt.Appendf(nil, customerBody, name, toolID), &agent); err != nil {
			return err
		}
		d.oldID = agent.ID
		if err := d.teachV1(ctx, name, "The user is called "+name+"."); err != nil {
			return err
		}
	}
	return nil
}

func (d *migrateDemo) teachV1(ctx context.Context, user, fact string) error {
	message := fmt.Sprintf(`Please call memory_insert {"label": "human", "new_string": %q}`, fact)
	fmt.Printf("%s, on V1: %s\n", user, message)
	_, err := converse(ctx, d.v1, d.oldID, message)
	return err
}

func (d *migrateDemo) export(ctx context.Context) error {
	d.terraform.dir = d.terraform.home
	return d.terraform.showProvider(ctx, "export", "-for", "app-server", "-fleet", "customer", "-out", "moved")
}

func (d *migrateDemo) applyExport(ctx context.Context) error {
	d.terraform.dir = filepath.Join(d.terraform.home, "moved")
	if err := d.terraform.run(ctx, io.Discard, "init"); err != nil {
		return err
	}
	// The plan would push the rest of the demo off the screen.
	if err := d.terraform.run(ctx, io.Discard, "plan", "-out", "move.tfplan"); err != nil {
		return err
	}
	return d.terraform.show(ctx, "apply", "move.tfplan")
}

func (d *migrateDemo) migrate(ctx context.Context) error {
	if err := d.terraform.showProvider(ctx, "migrate", "-ids", "ids.csv", "-fleet", "customer"); err != nil {
		return err
	}
	table, err := os.ReadFile(filepath.Join(d.terraform.dir, "ids.csv"))
	if err != nil {
		return err
	}
	fmt.Printf("\n%s", table)
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	for _, row := range rows {
		if row[0] == d.oldID {
			d.agentID = row[1]
		}
	}
	return err
}

func (d *migrateDemo) catchUp(ctx context.Context) error {
	if err := d.teachV1(ctx, "Ada", "She has moved to Paris."); err != nil {
		return err
	}
	fmt.Println()
	return d.terraform.showProvider(ctx, "migrate", "-ids", "ids.csv", "-fleet", "customer")
}

func (d *migrateDemo) recall(ctx context.Context) error {
	human, err := os.ReadFile(filepath.Join(d.server.MemoryFolder(d.agentID), "human.md"))
	if err != nil {
		return err
	}
	fmt.Printf("human.md, which is in its prompt:\n\n%s\n\n", human)
	files, err := filepath.Glob(filepath.Join(d.server.MemoryFolder(d.agentID), "v1", "messages", "*.txt"))
	if err != nil || len(files) == 0 || !strings.Contains(string(human), "Paris") {
		return errors.Join(err, errors.New("the new agent lacks its memory or its messages"))
	}
	return d.send(ctx, fmt.Sprintf(`Please call Memory {"path": "v1/messages/%s"} and tell me my name`, filepath.Base(files[0])), `expected_text = "Ada"`)
}

func (d *migrateDemo) planIsEmpty(ctx context.Context) error {
	changes, err := d.terraform.plan(ctx)
	if changes {
		return errors.New("the plan is not empty after the move")
	}
	return err
}
