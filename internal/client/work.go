package client

import (
	"encoding/json"
	"slices"
	"strings"
)

// WorkKind names one kind of work that a write can leave unfinished. Notes store these names.
type WorkKind string

const (
	// WorkRecompile lists agents that must be confirmed against their turns in flight, and recompiled.
	WorkRecompile WorkKind = "recompile"
	// WorkResumeSleeptime lists agents whose sleeptime is switched off while a folder is detached.
	WorkResumeSleeptime WorkKind = "resume_sleeptime"
	// WorkDeleteBlocks lists the blocks of an agent that is being destroyed.
	WorkDeleteBlocks WorkKind = "delete_blocks"
	// WorkRollout has the words of a fleet's record: what its rollouts have not finished, and what members had before it.
	WorkRollout WorkKind = "rollout"
	// WorkDetach lists the links that a fleet has given, and must still take from its members. Only version 0.2.0 wrote it.
	WorkDetach WorkKind = "detach"
	// WorkAttachSuccessor lists the agents that held a replaced object. Each entry is the agent's ID, a slash, and
	// the name of the part that the agent held.
	WorkAttachSuccessor WorkKind = "attach_successor"
	// WorkReaddress lists the former addresses of a model provider, which its agents may still have.
	WorkReaddress WorkKind = "readdress"
	// WorkFetchTools lists an MCP server whose stored tools may come from its former connection.
	WorkFetchTools WorkKind = "fetch_tools"
)

// Work is what is left to do, by its kind.
type Work map[WorkKind][]string

// plus gives the work that is in either. Its lists are sorted, and none is empty.
func (w Work) plus(other Work) Work {
	sum := Work{}
	for _, work := range []Work{w, other} {
		for kind, entries := range work {
			if len(entries) > 0 {
				sum[kind] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum[kind], entries))))
			}
		}
	}
	return sum
}

// minus gives the work that is not in other, in the same form.
func (w Work) minus(other Work) Work {
	left, excluded := Work{}, other.plus(nil)
	for kind, entries := range w {
		left[kind] = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
			_, found := slices.BinarySearch(excluded[kind], entry)
			return found
		})
	}
	return left.plus(nil)
}

// parseWork reads a note's text, which is JSON. Version 0.2.0 wrote words: agents' IDs, and a fleet's links, which have a dot.
func parseWork(text string) Work {
	work := Work{}
	if json.Unmarshal([]byte(text), &work) == nil {
		return work
	}
	for word := range strings.FieldsSeq(text) {
		kind := WorkRecompile
		if strings.Contains(word, ".") {
			kind = WorkDetach
		}
		work[kind] = append(work[kind], word)
	}
	return work
}
