package pytool

import "testing"

func TestNormalize(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"empty":                {"", ""},
		"Windows":              {"\uFEFFdef f():\r\n\tpass\r\n", "def f():\n\tpass\n"},
		"old Mac":              {"x = 1\ry = 2\r", "x = 1\ny = 2\n"},
		"heredoc":              {"\n    def f():\n        pass\n\n  ", "\ndef f():\n    pass\n\n  "},
		"heredoc with tabs":    {"\tdef f():\n\t\tpass", "def f():\n\tpass"},
		"heredoc string":       {"  x = '''a\n    b\nc'''\n", "x = '''a\n  b\nc'''\n"},
		"comment in margin":    {"# a\n  x = (\n1)\n", "# a\nx = (\n1)\n"},
		"heredoc with a fault": {"  x = 1\n  y = 'a\n", "x = 1\ny = 'a\n"},
	} {
		if got := Normalize(c.source); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNormalizeKeeps(t *testing.T) {
	for _, source := range []string{
		"x = '''\n    a  \n  \n\t'''  \n\n\n",
		"    # an indented comment\nx = '''\n    a'''",
		"x = '\uFEFF'",
		"  \fx = '''\n  \fa'''",
		"  import os\ndef f():\n    pass\n", // no common margin, so the fault stays where it is
	} {
		if got := Normalize(source); got != source {
			t.Errorf("%q became %q", source, got)
		}
	}
}
