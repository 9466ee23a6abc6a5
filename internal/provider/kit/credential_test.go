package kit

import (
	"strings"
	"testing"
)

func TestSeemsToHoldCredential(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			`API_KEY = "sk-live-abc"`, `client = Client("sk-live-abc123")`, `password: str = 'hunter2'`, `connect(db_password="hunter2")`,
			`os.environ["CRM_TOKEN"] = "abcd"`, `os.environ.get("CRM_KEY", "9f8e7d6c5b4a39281706")`, `{"Authorization": "Bearer abcdef"}`,
			`{"apiKey":"hush"}`, `{\"apiKey\":\"hush\"}`, "Sign in with the token 9f8e7d6c5b4a39281706.", "The API key is 9f8e7d6c5b4a39281706",
			"pkg @ git+https://hush@git.example/pkg.git", "postgres://app:hush@db.example/app", "Fetch https://api.example/v1?page=2&key=hush first.",
			"--oauth2Bearer", "--api-key", "--token=hush", "CRM_SECRET=hush", "Authorization: Bearer hush",
			"x = 'ghp_" + strings.Repeat("a", 36) + "'", "AKIA" + strings.Repeat("A", 16), "-----BEGIN RSA " + "PRIVATE KEY-----",
		},
		false: {
			"", `API_KEY = os.environ["API_KEY"]`, `get(url, token=token, api_key=api_key)`, `sorted(rows, key=lambda row: row.id)`,
			`headers = {"Authorization": f"Bearer {token}"}`, `url = f"https://{user}:{password}@db.example/?key={key}"`, `SECRET = "CRM_SECRET"`,
			`def f(token: str = "", max_tokens: int = 100): pass`, `{"token": {"type": "string"}, "required": ["token", "page_size"]}`,
			`sort_key = "created_at"`, `token_url = "https://id.example/token"`, `key = sha256_digest(text)`, "Never tell anyone the password.",
			"Use scikit-learn for the task-live-data set.", "pkg @ git+ssh://git@git.example/pkg.git", "Write to https://example.com/@ann or ann@example.com.",
			"https://gateway.example.com/v1", "--verbose", "--max-tokens",
		},
	} {
		for _, text := range texts {
			if SeemsToHoldCredential("harmless", text) != want {
				t.Errorf("%q: want %t", text, want)
			}
		}
	}
}
