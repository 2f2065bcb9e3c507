package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// mentionsShown is how many items a finding names before it is unfolded.
const mentionsShown = 10

// guidance says what each flag means and what to do, the most urgent first.
var guidance = []finding{
	{Flag: "check-key", Meaning: "The key may be wrong",
		Advice: "Read the item against its key. If the key is wrong, or a second option is right too, correct it and calibrate again; the item's other flags may go with it."},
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
		Advice: "It takes time and adds little; in a raw score or a Rasch model it adds noise. Revise or replace it."},
	{Flag: "too-hard", Meaning: "Few succeed", Advice: "Check the key and the wording. Keep it if the test must tell the ablest apart."},
	{Flag: "too-easy", Meaning: "Nearly all succeed", Advice: "Keep it as a warm-up or to measure the weakest; otherwise replace it."},
	{Flag: "constant", Meaning: "Everyone scored the same", Advice: "It cannot be estimated. Check its key or codes."},
	{Flag: "collapsed", Meaning: "Nobody chose one of its categories", Advice: "That category was joined to its neighbour; items.csv shows the codes as they were used. A later calibration parts them again once it has answers."},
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
	findings, flagged := slices.Clone(guidance), map[string][]*entry{}
	for _, e := range c.entries {
		for _, flag := range e.Flags {
			if flag == "too-few" && slices.Contains(e.Flags, "kept") {
				continue // reaching estimation.min_answers would not have it estimated
			}
			if !slices.ContainsFunc(findings, func(f finding) bool { return f.Flag == flag }) {
				findings = append(findings, finding{Flag: flag})
			}
			flagged[flag] = append(flagged[flag], e)
		}
	}
	var s section
	for _, f := range findings {
		entries := flagged[f.Flag]
		if entries == nil {
			continue
		}
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(c.severity(b, f.Flag), c.severity(a, f.Flag)) })
		for _, e := range entries[:min(len(entries), rowsListed)] {
			f.Items = append(f.Items, mention{Name: e.name(), Reason: e.reason(f.Flag)})
		}
		if len(entries) > mentionsShown+2 { // never fold away just one or two
			f.Items, f.Folded, f.More = f.Items[:mentionsShown], f.Items[mentionsShown:], len(entries)-mentionsShown
		}
		s.Heading, s.Findings = "Flagged items", append(s.Findings, f)
	}
	return s
}

// severity ranks the items that have a flag.
func (c *calibration) severity(e *entry, flag string) float64 {
	if e.statistics == nil {
		return 0
	}
	switch s := e.statistics; diagnose.Flag(flag) {
	case diagnose.HasDIF:
		return c.worstContrast(e).size
	case diagnose.Drift:
		return math.Abs(s.Displacement)
	case diagnose.Misfit:
		return s.RMSD
	case diagnose.Weak, diagnose.CheckKey:
		return -s.ItemRest
	default:
		return 0
	}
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
