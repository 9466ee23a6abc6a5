package client

import "cmp"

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

// CompactionSpec is what an agent's compaction should be. A nil Model or Prompt is left as it is, and
// an empty one goes back to the server's choice. The others have their default when nil.
type CompactionSpec struct {
	Model                   *string
	Prompt                  *string
	Mode                    *string
	PromptAcknowledgement   *bool
	ClipChars               *int64
	SlidingWindowPercentage *float64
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

func (s CompactionSpec) requestFrom(live Compaction) compactionRequest {
	defaults := DefaultCompaction()
	return compactionRequest{
		Model:                   nullableIfChanged(live.Model, s.Model),
		Prompt:                  nullableIfChanged(live.Prompt, s.Prompt),
		Mode:                    ifChanged(live.Mode, valueOr(s.Mode, defaults.Mode)),
		PromptAcknowledgement:   ifChanged(live.PromptAcknowledgement, valueOr(s.PromptAcknowledgement, false)),
		ClipChars:               ifChanged(live.ClipChars, valueOr(s.ClipChars, defaults.ClipChars)),
		SlidingWindowPercentage: ifChanged(live.SlidingWindowPercentage, valueOr(s.SlidingWindowPercentage, defaults.SlidingWindowPercentage)),
	}
}

func nullableIfChanged(live string, wanted *string) **string {
	switch valueOr(wanted, live) {
	case live:
		return nil
	case "":
		return new(*string)
	default:
		return &wanted
	}
}
