package response

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A Suggestion is a guess at a job, from the first rows of the data. It is for
// a person to check: nothing is ever read on the strength of it.
type Suggestion struct {
	// Layout names the columns whose role is plain. Those that only might be
	// groups, forms or weights are in Perhaps, and under Ignore.
	Layout, Perhaps Layout
	Rows            int64
	Items           []string // of a wide file
	Codes           []string // the answers, sorted, without Strays
	Strays          []string // answers that look like codes for a missing one
	Kind            AnswerKind
}

// An AnswerKind says what answers seem to be.
type AnswerKind uint8

// The kinds of answers.
const (
	Scored  AnswerKind = iota // 0 and 1
	Numbers                   // ratings or points; or numbered options, which need a key
	Words                     // options that need a key, or ratings that need codes
)

// A sample is the first rows of a column.
type sample struct {
	name   string
	rows   int
	values []string // distinct; without blanks and missing marks
}

func (s *sample) isCalled(names string) bool {
	return slices.Contains(strings.Fields(names), strings.ToLower(s.name))
}

func (s *sample) seemsID() bool {
	name := strings.ToLower(s.name)
	return s.isCalled("id student examinee person pupil candidate user respondent subject learner") ||
		strings.HasSuffix(name, "_id") || strings.HasSuffix(s.name, "ID") || strings.HasSuffix(s.name, "Id") || len(s.values) == s.rows && s.rows >= enough
}

// seemsStrings reports whether the column holds a character for each of several items.
func (s *sample) seemsStrings() bool {
	return s.isCalled("answers responses string pattern answer response") && len(s.values) > 0 &&
		!slices.ContainsFunc(s.values, func(v string) bool { return len(v) < 3 })
}

func (s *sample) seemsItem() bool {
	name := strings.ToLower(s.name)
	if slices.Contains(neverItems, name) || slices.Contains(seldomItems, name) || len(s.values) > maxUndeclared {
		return false
	}
	// Whole numbers start low; options are short, or else there are few of them.
	return len(s.values) == 0 || slices.ContainsFunc(s.values, func(v string) bool {
		n, ok := code.Integer(code.Canonical(v))
		return ok && n <= highestStart || !ok && !strings.ContainsFunc(v, unicode.IsDigit)
	})
}

// Suggest looks at the first shard of the files that a layout names.
func Suggest(ctx context.Context, store storage.Store, layout Layout) (*Suggestion, error) {
	reader := arrowio.NewReader(store)
	data, err := openData(ctx, reader, &layout)
	if err != nil {
		return nil, err
	}
	file := &data.Files[data.Chunks[0].File]
	wants := make([]arrowio.Want, len(file.Fields))
	for n := range wants {
		wants[n] = arrowio.Want{Column: n, Form: arrowio.AsLabels}
	}
	batch, err := reader.Read(ctx, data, 0, wants)
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(wants))
	for n := range samples {
		samples[n] = sample{name: file.Columns[n], rows: batch.Rows}
		for texts, v := &batch.Cells[n].Labels.Texts, 0; v < texts.Len(); v++ {
			if text := string(texts.At(v)); text != "" && !code.IsMissingMark(text) {
				samples[n].values = append(samples[n].values, text)
			}
		}
	}
	s := &Suggestion{Layout: layout, Rows: data.Rows()}
	s.describeAnswers(s.assign(samples))
	return s, nil
}

// assign gives the columns their roles, and returns the answers in them.
func (s *Suggestion) assign(samples []sample) (answers []string) {
	take := func(test func(*sample) bool) (taken sample) {
		if at := slices.IndexFunc(samples, func(c sample) bool { return test(&c) }); at >= 0 {
			taken, samples = samples[at], slices.Delete(samples, at, at+1)
		}
		return taken
	}
	called := func(names string) func(*sample) bool { return func(c *sample) bool { return c.isCalled(names) } }
	layout := &s.Layout
	layout.Shape = Wide
	if layout.Item = take(called("item item_id itemid item_name question question_id problem_id")).name; layout.Item != "" {
		response := take(called("response resp score item_score answer correct value points"))
		layout.Shape, layout.Response, answers = Long, response.name, response.values
	} else if response := take((*sample).seemsStrings); response.name != "" {
		layout.Shape, layout.Response = Strings, response.name
		answers = strings.Split(strings.NewReplacer(" ", "", ".", "").Replace(strings.Join(response.values, "")), "")
	}
	for _, role := range []struct {
		column *string
		names  string
	}{
		{&s.Perhaps.Group, "group country site cohort"}, {&s.Perhaps.Form, "form booklet version"},
		{&s.Perhaps.Weight, "weight wgt totwgt w_fstuwt"},
	} {
		if *role.column = take(called(role.names)).name; *role.column != "" && layout.Shape == Wide {
			layout.Ignore = append(layout.Ignore, *role.column)
		}
	}
	layout.Frequency = take(called("frequency freq count")).name
	if id := take(func(c *sample) bool { return c.seemsID() && (layout.Shape == Long || len(c.values) == c.rows) }); id.name != "" {
		layout.ID = []string{id.name}
	}
	if layout.Shape != Wide {
		return answers
	}
	for _, c := range samples {
		if c.seemsItem() && !c.seemsID() {
			s.Items, answers = append(s.Items, c.name), append(answers, c.values...)
		} else {
			layout.Ignore = append(layout.Ignore, c.name)
		}
	}
	return answers
}

func (s *Suggestion) describeAnswers(answers []string) {
	spelling := map[string]string{}
	for _, text := range slices.Backward(answers) {
		spelling[code.Canonical(text)] = text
	}
	codes := code.Sorted(spelling)
	for _, c := range codes {
		if isStray(c, codes) && c != "0" {
			s.Strays = append(s.Strays, c)
			continue
		}
		s.Codes = append(s.Codes, spelling[c])
		if _, ok := code.Number(c); !ok {
			s.Kind = Words
		} else if !holds([]string{"0", "1"}, c) {
			s.Kind = max(s.Kind, Numbers)
		}
	}
}
