package pytool

import (
	"regexp"
	"strings"
)

// Requirement is a package as Letta's API takes it. Letta pastes it into a shell command without
// escaping: `pip install NAME==VERSION` or `npm install NAME@"VERSION"`, or the name alone.
type Requirement struct{ Name, Version string }

// The grammar of PEP 508, and the bare URLs that pip takes too.
const (
	pipName    = `[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?`
	pipPackage = pipName + `(?: *\[ *` + pipName + `(?: *, *` + pipName + `)* *\])?`
	pipVersion = `v?\d[\w.!+-]*`
	pipClause  = `(?:(?:===|~=|<=|>=|<|>) *` + pipVersion + `|[=!]= *` + pipVersion + `(?:\.\*)?)`
	pipClauses = pipClause + `(?: *, *` + pipClause + `)*`
	pipURL     = `(?:(?:git|hg|svn|bzr)\+[a-z]+|https?)://[!-~]+`
	markerSide = `(?:(?:python|platform|implementation)_[a-z_]+|os_name|sys_platform|'[ -&(-~]*'|"[ !#-~]*")`
	markerTest = `[ (]*` + markerSide + ` *(?:===|[~=!<>]=|<|>|in|not +in) *` + markerSide + `(?: *\))*`
	pipMarker  = `;` + markerTest + `(?: *(?:and|or)` + markerTest + `)*`
)

var (
	pipRequirement = regexp.MustCompile(`^(?:` +
		pipPackage + `(?: *` + pipClauses + `| *\( *` + pipClauses + ` *\))?(?: *` + pipMarker + `)?|` +
		pipPackage + ` *@ *` + pipURL + `(?: +` + pipMarker + `)?|` + pipURL + `)$`)
	pipPinned = regexp.MustCompile(`^(` + pipPackage + `)==(` + pipVersion + `)$`)

	// A version holds none of the characters that are special between double quotes.
	npmRequirement = regexp.MustCompile(`^((?:@\w[\w.-]*/)?\w[\w.-]*)(?:@([\w^~<>=*](?:[\w .^~<>=|*+:/@#-]*[\w*])?))?$`)

	// A tilde is special only at the start of a word, or after = or : in one that looks like an assignment.
	plainWord = regexp.MustCompile(`^\w(?:[\w.,+!=:/@-]|\w~=)*$`)
)

// ParsePip takes a requirement as pip's users type it, and gives what makes the sandbox's shell
// pass exactly that to pip. Any error is a *Problem.
func ParsePip(text string) (Requirement, error) {
	if pinned := pipPinned.FindStringSubmatch(text); pinned != nil {
		return Requirement{Name: shellQuote(pinned[1]), Version: pinned[2]}, nil
	}
	quoted, err := QuotePip(text)
	return Requirement{Name: quoted}, err
}

// Pip gives the requirement as pip's users type it.
func (r Requirement) Pip() string {
	if r.Version == "" {
		return UnquotePip(r.Name)
	}
	return UnquotePip(r.Name) + "==" + r.Version
}

// QuotePip is ParsePip for the sandbox configuration, whose requirements are plain strings.
func QuotePip(text string) (string, error) {
	if !pipRequirement.MatchString(text) {
		return "", problem("Invalid pip requirement",
			"%.200q is not one requirement. Give one package in each entry, with no options, paths or comments, in one of these forms:\n\n"+
				"    httpx\n    httpx==0.28.1\n    httpx~=0.28\n    httpx>=0.27,<1\n    httpx[http2]\n"+
				"    httpx; python_version >= \"3.10\"\n    mylib @ git+https://example.com/mylib.git@v1", text)
	}
	return shellQuote(text), nil
}

// UnquotePip undoes QuotePip. Any other stored value comes back as it is.
func UnquotePip(stored string) string {
	if len(stored) < 2 {
		return stored
	}
	text := strings.ReplaceAll(stored[1:len(stored)-1], `'\''`, `'`)
	if singleQuote(text) != stored {
		return stored
	}
	return text
}

// shellQuote quotes only where it must, because Letta's other sandboxes use no shell and would keep the quotes.
func shellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return singleQuote(text)
}

func singleQuote(text string) string {
	return "'" + strings.ReplaceAll(text, `'`, `'\''`) + "'"
}

// ParseNpm is ParsePip for npm.
func ParseNpm(text string) (Requirement, error) {
	match := npmRequirement.FindStringSubmatch(text)
	if match == nil {
		return Requirement{}, problem("Invalid npm requirement",
			"%.200q is not one requirement. Give one package in each entry, with no options or paths, in one of these forms:\n\n"+
				"    zod\n    zod@3.23.8\n    zod@^3.23\n    zod@>=3 <4\n    zod@latest\n    @scope/name@1.2.3\n    mylib@github:owner/mylib#v1", text)
	}
	return Requirement{Name: match[1], Version: match[2]}, nil
}

// Npm gives the requirement as npm's users type it.
func (r Requirement) Npm() string {
	if r.Version == "" {
		return r.Name
	}
	return r.Name + "@" + r.Version
}
