package appserver

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

type cronField struct {
	name     string
	min, max int
}

// cronPart is *, a number or a range. A step may follow * or a range.
var cronPart = regexp.MustCompile(`^(?:(\d{1,4})|(?:\*|(\d{1,4})-(\d{1,4}))(?:/(\d{1,4}))?)$`)

// CheckCron refuses what is not in the server's dialect: five fields of numbers. The server itself
// also refuses a few that are, such as a value that is listed twice, or the 30th of February.
func CheckCron(expression string) error {
	fields := []cronField{{"minute", 0, 59}, {"hour", 0, 23}, {"day of the month", 1, 31}, {"month", 1, 12}, {"day of the week", 0, 7}}
	texts := strings.Fields(expression)
	if len(texts) != len(fields) {
		return fmt.Errorf(`%q must have five fields: minute, hour, day of the month, month and day of the week, as in "0 9 * * 1-5"`, expression)
	}
	for i, field := range fields {
		for part := range strings.SplitSeq(texts[i], ",") {
			if !field.allows(part) {
				return fmt.Errorf("%q is not valid as the %s. Use *, a number from %d to %d, a rising range such as 1-5, "+
					"or a step such as */2 or 1-5/2. Names are not supported", part, field.name, field.min, field.max)
			}
		}
	}
	return nil
}

func (f cronField) allows(part string) bool {
	match := cronPart.FindStringSubmatch(part)
	if match == nil {
		return false
	}
	number := func(text string, fallback int) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return fallback
	}
	first, last := number(match[1]+match[2], f.min), number(match[1]+match[3], f.max)
	return f.min <= first && first <= last && last <= f.max && number(match[4], 1) > 0
}
