package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// The server loads an agent's mods once, and would keep running one that is changed or deleted. It
// answers a reload with success whatever became of them.

type (
	slashCommand struct {
		CommandID string       `json:"command_id"`
		Runtime   runtimeScope `json:"runtime"`
		Args      string       `json:"args,omitempty"`
	}
	modDiagnostic struct {
		Mod               struct{ Path string }
		Severity, Message string
	}
)

const (
	modReportRounds = 3
	reloadLock      = "reload"
)

var executeCommand = command[slashCommand, none]{name: "execute_command"}

// ModError is a mod that the server could not load, or that kept it from loading another.
type ModError struct {
	Path, Reason string
}

func (e *ModError) Error() string {
	return fmt.Sprintf("the server could not load %s: %s", e.Path, e.Reason)
}

func (c *Client) reloadMods(ctx context.Context, agentID string, lock *agentLock) error {
	lock.modErrors, lock.modCommands = nil, nil
	// Every agent's reload overwrites the one report.
	return c.locks.Hold(ctx, reloadLock, func() error {
		if _, err := executeCommand.call(ctx, c, slashCommand{CommandID: "reload", Runtime: quietScope(agentID)}); err != nil {
			return err
		}
		content, err := c.inSettingsFolder(ctx, "mods/diagnostics/latest.json")
		var latest struct {
			Report struct{ Diagnostics []modDiagnostic }
		}
		_ = json.Unmarshal(content, &latest)
		lock.modErrors = slices.DeleteFunc(latest.Report.Diagnostics, func(d modDiagnostic) bool { return d.Severity != "error" })
		return err
	})
}

// confirmLoaded is checkLoaded for a mod that has just been reloaded. A report with no errors names no
// agent, so it may be that of another, whose mods were loaded in between. A tool has its proof, and any
// other mod is loaded again.
func (c *Client) confirmLoaded(ctx context.Context, key fileKey) error {
	for round := 1; ; round++ {
		if err := c.checkLoaded(ctx, key); err != nil || ToolOf(key.Path) != "" || round == modReportRounds {
			return err
		}
		if err := c.RefreshFile(ctx, key.AgentID, key.Path); err != nil {
			return err
		}
	}
}

// checkLoaded returns a *ModError if the last reload failed in a mod, or in another because of it.
func (c *Client) checkLoaded(ctx context.Context, key fileKey) error {
	return c.locked(ctx, key.AgentID, func(lock *agentLock) error {
		memory := "/" + key.AgentID + "/memory/"
		for _, d := range lock.modErrors {
			_, failed, _ := strings.Cut(strings.ReplaceAll(d.Mod.Path, `\`, "/"), memory)
			if failed == key.Path || strings.HasSuffix(d.Message, memory+key.Path) {
				return &ModError{failed, api.Redact(d.Message, nil)}
			}
		}
		return nil
	})
}

// offersCommand reports whether a mod that the server has loaded offers a command.
func (c *Client) offersCommand(ctx context.Context, agentID, id string) (offered bool, err error) {
	err = c.locked(ctx, agentID, func(lock *agentLock) (err error) {
		if lock.modCommands == nil {
			lock.modCommands, err = c.modCommands(ctx, agentID)
		}
		offered = slices.Contains(lock.modCommands, id)
		return err
	})
	return offered, err
}

func (c *Client) modCommands(ctx context.Context, agentID string) (ids []string, err error) {
	scope := quietScope(agentID)
	// A server that has just started loads the mods when it first needs them, as for an unknown command.
	if _, err := executeCommand.call(ctx, c, slashCommand{CommandID: "terraform-load", Runtime: scope}); err != nil && refusalOf(err) == "" {
		return nil, err
	}
	status, err := c.deviceStatus(ctx, scope)
	for _, offered := range status.ModCommands {
		ids = append(ids, offered.ID)
	}
	return ids, err
}
