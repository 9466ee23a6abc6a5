package client

import (
	"cmp"

	"terraform-provider-letta/internal/api"
)

// Compaction says how an agent summarizes a conversation that has outgrown its window.
type Compaction struct {
	Model                   string  `json:"model"`
	Prompt                  string  `json:"prompt"`
	Mode                    string  `json:"mode"`
	PromptAcknowledgement   bool    `json:"prompt_acknowledgement"`
	ClipChars               int64   `json:"clip_chars"`
	SlidingWindowPercentage float64 `json:"sliding_window_percentage"`
}

// DefaultCompaction lacks the model and the prompt, which the server chooses.
func DefaultCompaction() Compaction {
	return Compaction{Mode: "sliding_window", ClipChars: 50_000, SlidingWindowPercentage: 0.3}
}

// CompactionOrDefault covers agents that were made before Letta stored these settings.
func (a *Agent) CompactionOrDefault() Compaction {
	compaction := valueOr(a.Compaction, DefaultCompaction())
	// Null means no clipping to Letta, and cannot be asked for here.
	compaction.ClipChars = cmp.Or(compaction.ClipChars, DefaultCompaction().ClipChars)
	return compaction
}

// CompactionSpec is what an agent's compaction should be. Nil stands for the default, or for the
// server's choice of a model and a prompt.
type CompactionSpec struct {
	Model                   *string
	Prompt                  *string
	Mode                    *string
	PromptAcknowledgement   *bool
	ClipChars               *int64
	SlidingWindowPercentage *float64
}

// OverDefaults gives the compaction of an agent that has only these settings.
func (s CompactionSpec) OverDefaults() Compaction {
	defaults := DefaultCompaction()
	return Compaction{
		Model: valueOr(s.Model, ""), Prompt: valueOr(s.Prompt, ""), Mode: valueOr(s.Mode, defaults.Mode), ClipChars: valueOr(s.ClipChars, defaults.ClipChars),
		PromptAcknowledgement: valueOr(s.PromptAcknowledgement, false), SlidingWindowPercentage: valueOr(s.SlidingWindowPercentage, defaults.SlidingWindowPercentage),
	}
}

// compactionRequest is merged into what is stored. Here alone, null clears a value.
type compactionRequest struct {
	Model                   **string `json:"model,omitempty"`
	Prompt                  **string `json:"prompt,omitempty"`
	Mode                    *string  `json:"mode,omitempty"`
	PromptAcknowledgement   *bool    `json:"prompt_acknowledgement,omitempty"`
	ClipChars               *int64   `json:"clip_chars,omitempty"`
	SlidingWindowPercentage *float64 `json:"sliding_window_percentage,omitempty"`
}

func (s CompactionSpec) requestFrom(from CompactionSpec, live Compaction) compactionRequest {
	defaults := DefaultCompaction()
	// Letta resets the prompt when the mode changes.
	if !api.Same(from.Mode, s.Mode) && s.Prompt != nil {
		from.Prompt = nil
	}
	return compactionRequest{
		Model:                   plannedNullable(from.Model, s.Model, live.Model),
		Prompt:                  plannedNullable(from.Prompt, s.Prompt, live.Prompt),
		Mode:                    plannedOptional(from.Mode, s.Mode, live.Mode, defaults.Mode),
		PromptAcknowledgement:   plannedOptional(from.PromptAcknowledgement, s.PromptAcknowledgement, live.PromptAcknowledgement, false),
		ClipChars:               plannedOptional(from.ClipChars, s.ClipChars, live.ClipChars, defaults.ClipChars),
		SlidingWindowPercentage: plannedOptional(from.SlidingWindowPercentage, s.SlidingWindowPercentage, live.SlidingWindowPercentage, defaults.SlidingWindowPercentage),
	}
}

// withoutCleared is the From side once the clearing of a model or a prompt has been sent.
func (s CompactionSpec) withoutCleared(to CompactionSpec) CompactionSpec {
	if to.Model == nil {
		s.Model = nil
	}
	if to.Prompt == nil {
		s.Prompt = nil
	}
	return s
}

func plannedOptional[T comparable](from, to *T, live, fallback T) *T {
	return ifChanged(live, valueOr(api.MergeOptional(from, to, &live), fallback))
}

func plannedNullable(from, to *string, live string) **string {
	if plannedOptional(from, to, live, "") == nil {
		return nil
	}
	return &to
}
