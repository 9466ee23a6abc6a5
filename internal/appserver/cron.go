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
		var named []int
		for part := range strings.SplitSeq(texts[i], ",") {
			asInCron, runs := field.values(part)
			if len(runs) == 0 {
				return fmt.Errorf("%q is not valid as the %s. Use *, a number from %d to %d, a rising range such as 1-5, "+
					"or a step such as */2 or 1-5/2. Names are not supported", part, field.name, field.min, field.max)
			}
			if twice := slices.IndexFunc(asInCron, func(n int) bool { return slices.Contains(named, n) }); twice >= 0 {
				return fmt.Errorf("%q has the %s %d twice. Name each value once", texts[i], field.name, asInCron[twice])
			}
			named, values[i] = append(named, asInCron...), append(values[i], runs...)
		}
	}
	const leapYear = 2000
	day := slices.Min(values[2])
	if !slices.ContainsFunc(values[3], func(month int) bool {
		return time.Date(leapYear, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
	}) {
		return fmt.Errorf("no month in %q has a day %d, so this would never run. Choose an earlier day, or another month", texts[3], day)
	}
	return nil
}

// values is empty for a part that is not valid. In the fields that start at 1, the server checks */N
// as cron reads it, from 1, and then runs it at the multiples of N.
func (f cronField) values(part string) (asInCron, runs []int) {
	match := cronPart.FindStringSubmatch(part)
	if match == nil {
		return nil, nil
	}
	number := func(text string, fallback int) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return fallback
	}
	first, last, step := number(match[1]+match[2], f.min), number(match[1]+match[3], f.max), number(match[4], 1)
	if step == 0 || first < f.min || last > f.max {
		return nil, nil
	}
	from := func(n int) (values []int) {
		for ; n <= last; n += step {
			values = append(values, n)
		}
		return values
	}
	return from(first), from(number(match[1]+match[2], f.min*step))
}
