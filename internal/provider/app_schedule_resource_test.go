package provider

import (
	"strings"
	"testing"
	"time"
)

// runsSchedule runs a schedule now, and waits until the model is sent the text.
func (a *appAPI) runsSchedule(id, text string) {
	a.t.Helper()
	a.send("cron_trigger", `"task_id": %q`, id)
	for range 600 {
		if requests, _ := a.server.Model.Requests(a.t.Context(), a.unique(text)); len(requests) > 0 {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	a.t.Fatalf("the model was not sent %q", text)
}

func TestAccAppScheduleAndSecretLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	const schedule, secret = "letta_app_schedule.report", "letta_app_secret.token"
	ws.apply(appAgentConfig("agent") + appSecretConfig("TOKEN", `value_wo = "first-value"`) + appSecretConfig("OTHER", `value_wo = ""`) +
		appScheduleConfig(`prompt = "Report."`, `cron = "0 9 * * 1-5"`, `description = "Weekdays."`, `timezone = "Europe/Paris"`, "paused = true"))
	agent, id := ws.id("letta_app_agent.agent"), ws.id(schedule)
	task := func() document { return app.schedules(agent).holds("tasks.id", ws.id(schedule)).at("tasks.0") }
	task().is("description", `"Weekdays."`).is("cron", `"0 9 * * 1-5"`).is("timezone", `"Europe/Paris"`).is("status", `"paused"`).is("recurring", "true")
	app.secrets(agent).is("secrets", `[{"key": "OTHER", "value": ""}, {"key": "TOKEN", "value": "first-value"}]`)

	plainSchedule := appAgentConfig("agent") + appScheduleConfig(`prompt = "Sum up UNIQ."`, `cron = "0 9 29 2 *"`)
	config := plainSchedule + appSecretConfig("TOKEN", `value_wo = "second-value"`)
	ws.apply(config).has("2 changed, 1 destroyed", "value_wo differs from the server's value").lacks("second-value", "first-value")
	task().is("id", `"`+id+`"`).is("description", `""`).is("prompt", `"Sum up UNIQ."`).is("timezone", `"UTC"`).is("status", `"active"`)
	app.secrets(agent).is("secrets", `[{"key": "TOKEN", "value": "second-value"}]`)
	if strings.Contains(ws.readFile("terraform.tfstate"), "-value") {
		t.Fatal("a secret is in the state")
	}
	if request := app.defaultConversation(agent).nextRequest(); !strings.Contains(request.Body, "$TOKEN") || strings.Contains(request.Body, "second-value") {
		t.Fatal("the model must be told the secret's key, and not its value")
	}

	app.runsSchedule(id, "Sum up UNIQ.")

	app.send("cron_update", `"task_id": %q, "name": "x", "prompt": "x", "timezone": "Asia/Tokyo", "recurring": false`, id)
	app.send("cron_pause", `"task_id": %q`, id)
	app.send("secret_apply", `"agent_id": %q, "set": {"TOKEN": "x", "BY_HAND": "kept"}, "unset": []`, agent)
	ws.repair().has(`"x" -> "report"`, `"x" -> "Sum up UNIQ."`, `"Asia/Tokyo" -> "UTC"`, "paused = true -> false", "2 changed")
	task().is("recurring", "true").is("status", `"active"`).is("name", `"report"`)
	app.secrets(agent).holds("secrets.value", "kept", "second-value")

	// With a version, the value alone writes nothing.
	ws.apply(plainSchedule + appSecretConfig("TOKEN", `value_wo = "third-value"`, "value_wo_version = 1"))
	ws.write(plainSchedule + appSecretConfig("TOKEN", `value_wo = "fourth-value"`, "value_wo_version = 1"))
	ws.planIsEmpty()

	ws.expect(0, "state", "rm", schedule, secret)
	ws.applyFails(appAgentConfig("agent")+appSecretConfig("TOKEN", `value_wo = "x"`)).has("already exists", `id = "`+agent+`/TOKEN"`)
	ws.apply(plainSchedule + appSecretConfig("TOKEN") + importConfig(schedule, agent+"/"+id) + importConfig(secret, agent+"/TOKEN")).
		has("2 imported, 0 added, 0 changed")
	app.secrets(agent).holds("secrets.value", "kept", "third-value")

	app.send("cron_delete", `"task_id": %q`, id)
	app.send("secret_apply", `"agent_id": %q, "set": {}, "unset": ["TOKEN", "BY_HAND"]`, agent)
	ws.apply(config).has("2 added")
	task().is("prompt", `"Sum up UNIQ."`)

	// The server keeps both when their agent is deleted.
	app.send("agent_delete", `"agent_id": %q`, agent)
	ws.repair().has("The schedule's agent is gone", "The secret's agent is gone", "3 added, 0 changed, 2 destroyed")
	app.schedules(agent).is("tasks", "[]")
	app.secrets(agent).is("secrets", "[]")
	app.secrets(ws.id("letta_app_agent.agent")).holds("secrets.value", "second-value")
}
