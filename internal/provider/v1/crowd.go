package v1

import (
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// FindCrowd gives the picked agents that seem to be an application's users, or nil.
func FindCrowd(picked []*client.Agent, census *base.Census) *kit.Crowd {
	return kit.FindCrowd(taggedOf(picked), taggedOf(census.Agents))
}
