package e2b

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The calls that succeed are tested with E2B's real SDK, through Letta, in package devserver.
func TestNothingRunsWithoutTheKeyOrAToken(t *testing.T) {
	routes := (&cloud{key: "right", living: map[string]*Sandbox{"right": {}}}).routes()
	for _, path := range []string{"/sandboxes", "/execute", "/process.Process/Start"} {
		for _, credential := range []string{"", "wrong"} {
			request, answer := httptest.NewRequest(http.MethodPost, path, strings.NewReader("{}")), httptest.NewRecorder()
			request.Header.Set("X-API-Key", credential)
			request.Header.Set("X-Access-Token", credential)
			routes.ServeHTTP(answer, request)
			if answer.Code != http.StatusUnauthorized {
				t.Errorf("%s answered %d to %q", path, answer.Code, credential)
			}
		}
	}
}
