package page

import (
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
)

// mentionsShown is how many items a finding names.
const mentionsShown = 25

// guidance says what each flag means and what to do, the most urgent first.
var guidance = []finding{
	{Flag: "check-key", Meaning: "The key may be wrong",
		Advice: "Read the item against its key. If the key is wrong, or a second option is right too, correct it in the items table and calibrate again."},
	{Flag: "negative-slope", Meaning: "Abler examinees do worse",
		Advice: "Check the key. If this is a rating that is worded the other way round, its scores are right as they are."},
	{Flag: "drift", Meaning: "The anchor has moved",
		Advice: "Look for exposure, or a change in wording or teaching. To keep it from pulling the scale, set model.release_drifted, or stop fixing it."},
	{Flag: "dif", Meaning: "It treats a group differently",
		Advice: "Equally able examinees fare differently by group. Have the content reviewed; drop the item if the cause is not what the test should measure."},
	{Flag: "misfit", Meaning: "The model does not describe it",
		Advice: "Compare the dots with the line in its curves. A model with guessing or a free slope may suit it; otherwise revise it."},
	{Flag: "stabilised", Meaning: "Its estimates ran off",
		Advice: "The answers do not determine its parameters, so a weak prior holds them. Do not use it as an anchor; more answers or a simpler model may settle it."},
	{Flag: "dependent", Meaning: "It leans on another item",
		Advice: "One may give the other away, or they share a passage. That overstates the scores' precision: drop one, or score them as one polytomous item."},
	{Flag: "weak", Meaning: "It says little about ability",
		Advice: "It does no harm to the scores, but takes time and adds little. Revise or replace it."},
	{Flag: "too-hard", Meaning: "Few succeed", Advice: "Check the key and the wording. Keep it if the test must tell the ablest apart."},
	{Flag: "too-easy", Meaning: "Nearly all succeed", Advice: "Keep it as a warm-up or to measure the weakest; otherwise replace it."},
	{Flag: "constant", Meaning: "Everyone scored the same", Advice: "It cannot be estimated. Check its key or codes."},
	{Flag: "collapsed", Meaning: "Nobody chose one of its categories", Advice: "That category was joined to its neighbour; items.csv shows the codes as they were used."},
	{Flag: "too-few", Meaning: "Too few answers", Advice: "Its row is unchanged. It will be estimated once it has estimation.min_answers."},
	{Flag: "kept", Meaning: "The bank knows more",
		Advice: "Its given parameters rest on more answers than these data hold, and are unchanged. Calibrate on cumulative logs to update them."},
	{Flag: "no-responses", Meaning: "Nobody answered it", Advice: "Its row is unchanged. If it was presented, check its name against the data."},
}

// lacksAnswers reports whether a flag says only that the data hold little of an item.
func lacksAnswers(flag string) bool {
	return flag == "too-few" || flag == "kept" || flag == "no-responses"
}

func needsLook(flag string) bool { return !lacksAnswers(flag) }

func (c *calibration) flagsSection() section {
	findings := slices.Clone(guidance)
	for _, e := range c.entries {
		for _, flag := range e.Flags {
			at := slices.IndexFunc(findings, func(f finding) bool { return f.Flag == flag })
			if at < 0 {
				at, findings = len(findings), append(findings, finding{Flag: flag})
			}
			if f := &findings[at]; len(f.Items) < mentionsShown {
				f.Items = append(f.Items, mention{Name: e.name(), Reason: e.reason(flag)})
			} else {
				f.More++
			}
		}
	}
	if findings = slices.DeleteFunc(findings, func(f finding) bool { return f.Items == nil }); len(findings) == 0 {
		return section{}
	}
	return section{Heading: "Flagged items", Findings: findings}
}

// reason gives the figures behind one of the item's flags.
func (e *entry) reason(flag string) string {
	if e.statistics != nil {
		for _, f := range e.statistics.Findings {
			if string(f.Flag) == flag {
				return f.Reason
			}
		}
	}
	switch {
	case flag == "no-responses":
		return ""
	case flag == "check-key":
		return "Nobody chose the key."
	case len(e.Parameters) == 0:
		return fmt.Sprintf("It has %s, and no parameters.", report.Count(int64(e.Answered), "answer"))
	}
	return e.parameters()
}
