package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

type (
	taskKey struct {
		TaskID string `json:"task_id"`
	}
	// taskFields names only what is to be written.
	taskFields struct {
		Name           *string `json:"name,omitempty"`
		Description    *string `json:"description,omitempty"`
		Cron           *string `json:"cron,omitempty"`
		Timezone       *string `json:"timezone,omitempty"`
		Recurring      bool    `json:"recurring,omitempty"`
		Prompt         *string `json:"prompt,omitempty"`
		ConversationID *string `json:"conversation_id,omitempty"`
	}
	taskAddition struct {
		agentKey
		taskFields
	}
	taskChange struct {
		taskKey
		taskFields
	}
	task struct {
		ID string `json:"id"`
		agentKey
		Name           string `json:"name"`
		Description    string `json:"description"`
		Cron           string `json:"cron"`
		Timezone       string `json:"timezone"`
		Recurring      bool   `json:"recurring"`
		Prompt         string `json:"prompt"`
		ConversationID string `json:"conversation_id"`
		Status         string `json:"status"`
	}
	taskList struct {
		Tasks []task `json:"tasks"`
	}
	taskReply struct {
		Found *bool `json:"found"`
		Task  *task `json:"task"`
	}
)

func (t task) ObjectID() string { return t.ID }
func (l taskList) whole() bool  { return l.Tasks != nil }
func (r taskReply) whole() bool { return r.Task != nil || (r.Found != nil && !*r.Found) }

var (
	addSchedule     = command[taskAddition, struct{ Task task }]{name: "cron_add", retry: api.Once}
	getSchedule     = command[taskKey, taskReply]{name: "cron_get"}
	listSchedules   = command[agentKey, taskList]{name: "cron_list"}
	updateSchedule  = command[taskChange, none]{name: "cron_update"}
	pauseSchedule   = command[taskKey, none]{name: "cron_pause"}
	resumeSchedule  = command[taskKey, none]{name: "cron_resume"}
	deleteSchedule  = command[taskKey, none]{name: "cron_delete"}
	deleteSchedules = command[agentKey, none]{name: "cron_delete_all"}
)

// Schedule sends an agent a prompt at the times of a cron expression.
type Schedule struct {
	ID, AgentID                         string
	Name, Description, Timezone, Prompt string
	// ConversationID is NewConversation, DefaultConversation or an ID. It is left alone while it is
	// empty, and when it becomes empty, NewConversation returns.
	ConversationID string
	// Cron is empty for a task that runs only once.
	Cron   string
	Paused bool
}

// hasEnded is true of a task that can never run again.
func (t task) hasEnded() bool {
	return slices.Contains([]string{"fired", "missed", "cancelled"}, t.Status)
}

func (t task) schedule() Schedule {
	if !t.Recurring {
		t.Cron = ""
	}
	return Schedule{
		ID: t.ID, AgentID: t.AgentID, Name: t.Name, Description: t.Description, Cron: t.Cron, Timezone: t.Timezone, Prompt: t.Prompt,
		ConversationID: t.ConversationID, Paused: t.Status == "paused",
	}
}

func changedFields(from, to Schedule) taskFields {
	fields := taskFields{
		Name: ifChanged(from.Name, to.Name), Description: ifChanged(from.Description, to.Description),
		Cron: ifChanged(from.Cron, to.Cron), Recurring: from.Cron != to.Cron, Timezone: ifChanged(from.Timezone, to.Timezone),
		Prompt: ifChanged(from.Prompt, to.Prompt),
	}
	if from.ConversationID != to.ConversationID {
		fields.ConversationID = new(cmp.Or(to.ConversationID, NewConversation))
	}
	return fields
}

// Schedule reads one of an agent's schedules. One that has ended counts as missing.
func (c *Client) Schedule(ctx context.Context, agentID, id string) (Schedule, error) {
	if strings.HasPrefix(id, api.UnconfirmedPrefix) {
		return Schedule{}, api.ErrUnconfirmed
	}
	reply, err := getSchedule.call(ctx, c, taskKey{id})
	switch t := reply.Task; {
	case err != nil:
		return Schedule{}, err
	case t == nil || t.hasEnded():
		return Schedule{}, notFound(getSchedule.name, "the schedule "+id)
	case t.ID != id:
		return Schedule{}, &Error{Operation: getSchedule.name, Detail: "the reply is not the schedule " + id, Kind: ErrUnsupported}
	case t.AgentID != agentID:
		return Schedule{}, &Error{Operation: getSchedule.name, Detail: "the schedule " + id + " belongs to the agent " + t.AgentID}
	}
	return reply.Task.schedule(), nil
}

// Schedules lists those of an agent that have not ended.
func (c *Client) Schedules(ctx context.Context, agentID string) ([]Schedule, error) {
	reply, err := listSchedules.call(ctx, c, agentKey{agentID})
	var schedules []Schedule
	for _, t := range slices.DeleteFunc(reply.Tasks, task.hasEnded) {
		schedules = append(schedules, t.schedule())
	}
	return schedules, err
}

// draftCron is the 31st of April and June. The server refuses such a day only in a single month.
const draftCron = "0 0 31 4,6 *"

// ErrNoKeepAlive means that a schedule would run only while one of the user's own clients is connected.
var ErrNoKeepAlive = errors.New("the server starts a schedule's turn only while a client is connected, and the provider's mod cannot be that client")

// KeepSchedulesRunning installs the provider's mod, which stays connected to its server.
func (c *Client) KeepSchedulesRunning(ctx context.Context) error {
	status, err := c.ensureMod(ctx)
	if err == nil && status.ConnectionProblem != "" {
		return fmt.Errorf("%w: %s", ErrNoKeepAlive, status.ConnectionProblem)
	}
	return err
}

// CreateSchedule makes exactly one schedule, or none, and returns its ID. The server cannot create a
// paused schedule. So it first gets a draft whose time never comes, which is paused, and then filled in.
func (c *Client) CreateSchedule(ctx context.Context, schedule Schedule) (string, error) {
	// The server would take any agent's ID.
	if _, err := c.agentRecord(ctx, schedule.AgentID); err != nil {
		return "", err
	}
	if err := cmp.Or(c.CheckConversation(ctx, schedule.AgentID, schedule.ConversationID), c.KeepSchedulesRunning(ctx)); err != nil {
		return "", err
	}
	// The marker is the same in the next apply, which removes a draft that a killed one has left.
	draft, find := schedule, c.scheduleFinder(schedule.AgentID)
	draft.Description, draft.Cron, draft.Paused = markerPrefix+digestOf([]byte(schedule.Name)), draftCron, false
	var id api.ID
	err := c.locks.Hold(ctx, schedule.AgentID+draft.Description, func() (err error) {
		if err := c.DeleteSchedule(ctx, schedule.AgentID, api.UnconfirmedPrefix+draft.Description); err != nil {
			return err
		}
		id, err = api.Creation[api.ID]{
			Key: draft.Description, Find: find,
			Send: func(ctx context.Context) (api.ID, error) {
				reply, err := addSchedule.call(ctx, c, taskAddition{agentKey{schedule.AgentID}, changedFields(Schedule{}, draft)})
				return api.ID(reply.Task.ID), err
			},
			Finish: func(ctx context.Context, id api.ID) error {
				schedule.ID = string(id)
				return c.UpdateSchedule(ctx, api.Change[Schedule]{From: draft, To: schedule})
			},
			Remove: func(ctx context.Context, id string) error { return c.DeleteSchedule(ctx, schedule.AgentID, id) },
		}.Run(ctx, c.retrier)
		return err
	})
	return string(id), err
}

func (c *Client) scheduleFinder(agentID string) api.Finder[api.ID] {
	return func(ctx context.Context, marker string) (api.ID, error) {
		reply, err := listSchedules.call(ctx, c, agentKey{agentID})
		if i := slices.IndexFunc(reply.Tasks, func(t task) bool { return t.Description == marker }); i >= 0 {
			return api.ID(reply.Tasks[i].ID), nil
		}
		return "", cmp.Or(err, notFound(listSchedules.name, "the schedule"))
	}
}

// UpdateSchedule pauses first and resumes last, so that nothing runs that neither side asks for.
func (c *Client) UpdateSchedule(ctx context.Context, change api.Change[Schedule]) error {
	from, to := change.From, change.To
	key, fields := taskKey{to.ID}, changedFields(from, to)
	if fields.ConversationID != nil {
		if err := c.CheckConversation(ctx, to.AgentID, to.ConversationID); err != nil {
			return err
		}
	}
	if !to.Paused {
		if err := c.KeepSchedulesRunning(ctx); err != nil {
			return err
		}
	}
	if to.Paused && !from.Paused {
		if _, err := pauseSchedule.call(ctx, c, key); err != nil {
			return err
		}
	}
	_, err := updateSchedule.call(ctx, c, taskChange{key, fields})
	if err == nil && from.Paused && !to.Paused {
		_, err = resumeSchedule.call(ctx, c, key)
	}
	return err
}

// DeleteSchedule succeeds for a schedule that is gone.
func (c *Client) DeleteSchedule(ctx context.Context, agentID, id string) error {
	id, err := api.ConfirmID(ctx, id, c.scheduleFinder(agentID))
	if err == nil {
		_, err = deleteSchedule.call(ctx, c, taskKey{id})
	}
	return api.IgnoreNotFound(err)
}
