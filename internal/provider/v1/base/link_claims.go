package base

import (
	"context"
	"slices"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
)

// memberLinks is a fleet's claim: the objects that it gives every agent that it covers.
type memberLinks struct {
	objectIDs []string
	covers    func(*client.Agent) bool
}

// ClaimLink comes before the attach of an object, and keeps another resource's destroy from detaching it.
func (d *Data) ClaimLink(l Link) {
	d.Successors.Claim(l, nil)
}

// ClaimMemberLinks is ClaimLink for a fleet. It comes before the members are read.
func (d *Data) ClaimMemberLinks(objectIDs []string, covers func(*client.Agent) bool) {
	d.Successors.Claim(&memberLinks{objectIDs, covers}, nil)
}

// RemoveLinks runs a removal of links, which must leave each one that stands.
func (d *Data) RemoveLinks(remove func(stands func(agent *client.Agent, objectID string) bool) error) error {
	return d.Successors.Remove(func(claims map[any]any) error {
		fleets := fleetsIn(claims)
		return remove(func(agent *client.Agent, objectID string) bool {
			_, claimed := claims[Link{agent.ID, objectID}]
			return claimed || slices.ContainsFunc(fleets, func(fleet *memberLinks) bool { return fleet.gives(agent, objectID) })
		})
	})
}

// removeLink is RemoveLinks for one link, which an agent's exact set would list as member. It reads the agent only if a fleet gives the object.
func (d *Data) removeLink(ctx context.Context, l Link, member string, detach func() error) error {
	return d.Successors.Remove(func(claims map[any]any) error {
		for _, key := range []Link{l, {l.AgentID, member}} {
			if _, claimed := claims[key]; claimed {
				return nil
			}
		}
		for _, fleet := range fleetsIn(claims) {
			if !slices.Contains(fleet.objectIDs, l.ObjectID) && !slices.Contains(fleet.objectIDs, member) {
				continue
			}
			if agent, err := d.Client.Agent(ctx, l.AgentID); err != nil || fleet.covers(agent) {
				return api.IgnoreNotFound(err)
			}
		}
		return detach()
	})
}

func (m *memberLinks) gives(agent *client.Agent, objectID string) bool {
	return slices.Contains(m.objectIDs, objectID) && m.covers(agent)
}

func fleetsIn(claims map[any]any) (fleets []*memberLinks) {
	for key := range claims {
		if fleet, ok := key.(*memberLinks); ok {
			fleets = append(fleets, fleet)
		}
	}
	return fleets
}
