// Package api holds what the clients of both servers share: kinds of error, connection settings,
// masking, retries, creating an object once, and locks.
package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The kinds of failure that both servers have. Callers tell them apart with errors.Is.
var (
	// ErrNotFound means that the server itself said that the object does not exist.
	ErrNotFound     = errors.New("not found")
	ErrUnconfigured = errors.New("the provider's settings are not known yet")
)

// MissingError is ErrNotFound with the object that the server named.
type MissingError struct {
	ID string
}

func (e *MissingError) Error() string { return e.ID + " does not exist" }

func (e *MissingError) Unwrap() error { return ErrNotFound }

// IgnoreNotFound makes a repeated delete or detach a success. It is for the error of one request, or of one lookup.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// IgnoreMissing is IgnoreNotFound for work of several steps, any of which may miss another object than those meant.
func IgnoreMissing(err error, ids ...string) error {
	if missing, ok := errors.AsType[*MissingError](err); ok && slices.Contains(ids, missing.ID) {
		return nil
	}
	return err
}

// NameTakenError refuses a write that would overwrite, or take over, another object.
type NameTakenError struct {
	Noun, Name, ID string
}

func (e *NameTakenError) Error() string {
	return fmt.Sprintf("the %s %q already exists (%s)", e.Noun, e.Name, e.ID)
}

// StalePromptError says that a change is stored, and these agents are still sent their old prompt.
// Recompile finishes the work.
type StalePromptError struct {
	AgentIDs []string
	Err      error
}

func (e *StalePromptError) Error() string {
	return fmt.Sprintf("the prompt of %s could not be recompiled: %s", strings.Join(e.AgentIDs, ", "), e.Err)
}

func (e *StalePromptError) Unwrap() error { return e.Err }

// UnknownHandleError names a model that the server does not offer.
type UnknownHandleError struct {
	// Noun is "model" or "embedding".
	Noun    string
	Handle  string
	Offered []string
}

func (e *UnknownHandleError) Error() string {
	return fmt.Sprintf("the server offers no %s %q", e.Noun, e.Handle)
}

// SettingError refuses a setting that Letta would store and never send.
type SettingError struct {
	// Setting is the key in model_settings.
	Setting string
	Reason  string
}

func (e *SettingError) Error() string { return e.Reason }

// ContextWindowSetting is the one setting that stands beside model_settings, and not in it.
const ContextWindowSetting = "context_window_limit"
