package api

import (
	"strings"
	"testing"
)

func TestMaskFailsClosed(t *testing.T) {
	for secret, echoes := range map[string][]string{
		`it's"SECRET`:  {`it's"SECRET`, `'it\'s"SECRET'`, `"it's\"SECRET"`, `'it\\\'s\"SECRET'`, `it''s"SECRET`, `it&#39;s&#34;SECRET`},
		"clé-SECRET":   {`cl\u00e9-SECRET`, `b'cl\xc3\xa9-SECRET'`, "cl%C3%A9-SECRET", "clÃ©-SECRET"},
		"пароль":       {`\u043f\u0430\u0440\u043e\u043b\u044c`},
		"SECRET+a/b==": {"SECRET%2Ba%2Fb%3D%3D"},
		"ab+cd/ef==":   {"ab%2Bcd%2Fef%3D%3D", "ab%2Bcd/ef%3D%3D", "ab%2bcd%2fef==", `ab+cd\/ef==`, `ab\u002Bcd/ef\u003d\u003d`},
		"a b c":        {"a+b+c", "a%20b%20c"},
		"SECRET\n":     {"SECRET"},
	} {
		for _, echo := range echoes {
			if got := Mask("the key "+echo+" is wrong", []string{secret}); strings.Trim(strings.TrimSuffix(strings.TrimPrefix(got, "the key "), " is wrong"), `"'`) != "***" {
				t.Errorf("%q echoed as %s: got %s", secret, echo, got)
			}
		}
	}
	if text := `no file C:\plain`; Mask(text, []string{"plain-key", "e"}) != text {
		t.Error("a plain secret hides more than itself")
	}
}
