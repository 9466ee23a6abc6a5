package appserver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type cronField struct {
	name     string
	min, max int
}

// cronPart is *, a number or a range. A step may follow * or a range.
var cronPart = regexp.MustCompile(`^(?:(\d{1,4})|(?:\*|(\d{1,4})-(\d{1,4}))(?:/(\d{1,4}))?)$`)

// CheckCron refuses what is not in the server's dialect: five fields of numbers.
func CheckCron(expression string) error {
	fields := []cronField{{"minute", 0, 59}, {"hour", 0, 23}, {"day of the month", 1, 31}, {"month", 1, 12}, {"day of the week", 0, 7}}
	texts := strings.Fields(expression)
	if len(texts) != len(fields) {
		return fmt.Errorf(`%q must have five fields: minute, hour, day of the month, month and day of the week, as in "0 9 * * 1-5"`, expression)
	}
	values := make([][]int, len(fields))
	for i, field := range fields {
		for part := range strings.SplitSeq(texts[i], ",") {
			more := field.values(part)
			if len(more) == 0 {
				return fmt.Errorf("%q is not valid as the %s. Use *, a number from %d to %d, a rising range such as 1-5, "+
					"or a step such as */2 or 1-5/2. Names are not supported", part, field.name, field.min, field.max)
			}
			if twice := slices.IndexFunc(more, func(n int) bool { return slices.Contains(values[i], n) }); twice >= 0 {
				return fmt.Errorf("%q has the %s %d twice. Name each value once", texts[i], field.name, more[twice])
			}
			values[i] = append(values[i], more...)
		}
	}
	const leapYear = 2000
	day, months := slices.Min(values[2]), values[3]
	if month := time.Month(months[0]); len(months) == 1 && time.Date(leapYear, month, day, 0, 0, 0, 0, time.UTC).Month() != month {
		return fmt.Errorf("%s has no day %d, so this would never run", month, day)
	}
	return nil
}

// values is empty for a part that is not valid.
func (f cronField) values(part string) (values []int) {
	match := cronPart.FindStringSubmatch(part)
	if match == nil {
		return nil
	}
	number := func(text string, fallback int) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return fallback
	}
	step := number(match[4], 1)
	// Unlike cron, the server counts */N from 0 in the fields that start at 1.
	first, last := number(match[1]+match[2], f.min*step), number(match[1]+match[3], f.max)
	if step == 0 || first < f.min || last > f.max {
		return nil
	}
	for n := first; n <= last; n += step {
		values = append(values, n)
	}
	return values
}
