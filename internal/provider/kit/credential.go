package kit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// secretName ends the names under which any literal is taken for a credential.
const secretName = `(?:(?:api|access|secret|private|auth)[_ -]?key|secret|token|passw(?:or)?d|passphrase|credentials?|bearer|authorization)`

var (
	// issuedCredential has the forms in which well-known services issue keys.
	issuedCredential = regexp.MustCompile(`\b(?:[sr]k[-_](?:live|test|proj|ant|or)[-_][\w-]{3}|sk-[A-Za-z0-9]{20}|(?:gh[pousr]|github_pat|hf|npm|gsk|e2b|whsec)_[A-Za-z0-9]{20}|` +
		`(?:glpat|xox[abprs]|pypi|xai)-[\w-]{16}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30}|eyJ[\w-]{8,}\.eyJ|SG\.[\w-]{16,}\.)|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY|hooks\.slack\.com/services/\w|discord\.com/api/webhooks/\d`)

	// In each of these, the first group is the value.

	urlUser      = regexp.MustCompile(`://([^/\s@"']+)@`)
	urlParameter = regexp.MustCompile(`(?i)[?&][\w-]*(?:key|auth|sig|signature|` + secretName + `)=([^&\s"']+)`)
	// namedLiteral is an assignment, a keyword argument or a key of JSON, with any type annotation.
	namedLiteral = regexp.MustCompile(`(?i)` + secretName + `\\?["']?\]?\s*(?::\s*[\w\[\]]+\s*)?[:=]\s*[br]?\\?["'](?:(?:bearer|basic|token) )?([^\s"'\\]{4,})\\?["']`)
	// namedWord is any word that follows a telling name, as in prose, a header or the default of a variable.
	namedWord = regexp.MustCompile(`(?i)(?:key|auth|basic|pwd|` + secretName + `)(?:[\s"'\\:=,]|\bis\b)+([\w+/=!@#%*~-]+)`)

	// secretArgument is a whole argument of a command: NAME=VALUE, a flag whose value follows, or a header.
	secretArgument = regexp.MustCompile(`(?i)^(?:\S*(?:key|auth|` + secretName + `)=\S+|--?[\w-]*(?:key|auth|` + secretName + `)|(?:authorization|cookie|x-api-key):.*)$`)

	// placeholder is a value that is filled in later, or the name of a variable.
	placeholder = regexp.MustCompile(`[{<]|\$[A-Za-z_(]|%s|^[A-Z]+(?:_[A-Z]+)+$|^git$|^[.*x]+$`)
	manyDigits  = regexp.MustCompile(`\d\D+\d|\d{4}`)
)

// SeemsToHoldCredential judges text that would be written in clear: code, prose, JSON, an address, or each
// argument of a command. A credential of no known form, under no telling name, is not found.
func SeemsToHoldCredential(texts ...string) bool {
	literal := func(value string) bool { return !placeholder.MatchString(value) }
	return slices.ContainsFunc(texts, func(text string) bool {
		return issuedCredential.MatchString(text) || secretArgument.MatchString(text) || anyValue(urlUser, text, literal) ||
			anyValue(urlParameter, text, literal) || anyValue(namedLiteral, text, literal) || anyValue(namedWord, text, looksGenerated)
	})
}

func anyValue(pattern *regexp.Regexp, text string, counts func(value string) bool) bool {
	return slices.ContainsFunc(pattern.FindAllStringSubmatch(text, -1), func(match []string) bool { return counts(match[1]) })
}

// looksGenerated tells a key from a word or an identifier, such as sha256_digest.
func looksGenerated(value string) bool {
	const minLength = 12
	return len(value) >= minLength && manyDigits.MatchString(value) && strings.ContainsFunc(value, unicode.IsLetter)
}
