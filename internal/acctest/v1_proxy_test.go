package acctest

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// recordedTest counts the failures of a test that is meant to fail.
type recordedTest struct {
	testing.TB
	failures int
}

func (r *recordedTest) Errorf(string, ...any) { r.failures++ }

func TestAFaultThatNeverFiresFailsItsTest(t *testing.T) {
	for path, want := range map[string]int{"/v1/agents/": 0, "/v1/blocks/": 1} {
		recorded := &recordedTest{}
		t.Run(path, func(t *testing.T) {
			recorded.TB = t
			proxy := &Proxy{t: recorded, forward: http.NotFoundHandler()}
			proxy.Fail("/agents/", http.StatusBadGateway)
			proxy.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil))
		})
		if recorded.failures != want {
			t.Errorf("after a request for %s, the test failed %d times", path, recorded.failures)
		}
	}
}
