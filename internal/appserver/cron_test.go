package appserver

import "testing"

func TestCheckCronAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	c := directClient(t)
	id := newAgent(t, c)
	for cron, valid := range map[string]bool{
		"0 9 * 2 1-5": true, "*/15 0-6/2 1,15 2 *": true, " 59  23 31 12 7 ": true, "00 0 29 2 0": true,
		"": false, "@daily": false, "0 9 * *": false, "0 0 9 * * *": false, "0 9 * * MON": false, "0 9 L * *": false, "0 9 ? * *": false,
		"60 * * * *": false, "* 24 * * *": false, "* * 0 * *": false, "* * * 13 *": false, "* * * * 8": false,
		"5-1 * * * *": false, "*/0 * * * *": false, "5/10 * * * *": false, "1,,2 * * * *": false,
		"1-5,3 * * * *": false, "0 0 30 2 *": false, "0 0 */40 * *": false, "0 0 31 2,3 *": true, "0 0 */2,4 2 0-7": true,
		"0 0 */2,3 2 *": false, "0 0 */30 2 *": false,
	} {
		problem := CheckCron(cron)
		_, refusal := c.CreateSchedule(t.Context(), Schedule{AgentID: id, Name: "n", Cron: cron, Timezone: "UTC", Prompt: "p", Paused: true})
		if (problem == nil) != valid || (refusal == nil) != valid {
			t.Errorf("%q: the check gives %v and the server %v, want it to be valid: %t", cron, problem, refusal, valid)
		}
	}
}
