package e2b

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"terraform-provider-letta/internal/devserver/loopback"
)

// Plan is what a team may use. The zero value has no limits.
type Plan struct {
	// PerSecond limits new sandboxes, and AtOnce those that run.
	PerSecond, AtOnce int
}

var (
	// FreePlan has the limits of E2B's free plan.
	FreePlan = Plan{PerSecond: 1, AtOnce: 20}
	// paidPlan is for an App Server, which many tests share.
	paidPlan = Plan{PerSecond: 5, AtOnce: 100}

	idempotencyKey = regexp.MustCompile(`^[a-z0-9-]{0,255}$`)
)

func (s *Sandbox) deadline() time.Time {
	return s.Started.Add(time.Duration(cmp.Or(s.Timeout, defaultTimeout)) * time.Second)
}

func (s *Sandbox) isRunning() bool {
	return s.Ended.IsZero() && time.Now().Before(s.deadline())
}

// isAtLimit is called with the lock held.
func (c *cloud) isAtLimit() bool {
	var recent, running int
	for _, sandbox := range c.sandboxes {
		if time.Since(sandbox.Started) < time.Second {
			recent++
		}
		if sandbox.isRunning() {
			running++
		}
	}
	return c.plan != Plan{} && (recent >= c.plan.PerSecond || running >= c.plan.AtOnce)
}

func (c *cloud) create(w http.ResponseWriter, r *http.Request) {
	var request struct {
		TemplateID string `json:"templateID"`
		Timeout    int    `json:"timeout"`
		Network    struct {
			AllowPublicTraffic *bool `json:"allowPublicTraffic"`
		} `json:"network"`
	}
	var key string
	if strings.HasPrefix(r.URL.Path, "/v2/") {
		key = r.Header.Get("Idempotency-Key")
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || !idempotencyKey.MatchString(key) {
		refuse(w, http.StatusBadRequest, "The body or the Idempotency-Key is invalid")
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	sandbox := c.find(func(s *Sandbox) bool { return key != "" && s.idempotencyKey == key })
	switch {
	case sandbox != nil:
	case c.isAtLimit():
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, "Rate limit exceeded")
		return
	case resolveTemplate(request.TemplateID) == "":
		refuse(w, http.StatusNotFound, fmt.Sprintf("template '%s' not found", request.TemplateID))
		return
	default:
		public := request.Network.AllowPublicTraffic
		sandbox = &Sandbox{
			ID: "i" + strings.ToLower(rand.Text()[:20]), Template: request.TemplateID, Timeout: request.Timeout, Started: time.Now(),
			Private: public != nil && !*public, idempotencyKey: key, accessToken: rand.Text(), trafficToken: rand.Text(),
		}
		c.sandboxes = append(c.sandboxes, sandbox)
	}
	answer := map[string]any{
		"sandboxID": sandbox.ID, "clientID": "stand-in", "templateID": resolveTemplate(sandbox.Template), "envdVersion": "0.2.0",
		"envdAccessToken": sandbox.accessToken, "domain": nil, "trafficAccessToken": nil,
	}
	if sandbox.Private {
		answer["trafficAccessToken"] = sandbox.trafficToken
	}
	loopback.WriteJSON(w, http.StatusCreated, answer)
}
