package job

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// given returns where a key was set, and whether it was.
func (l *loader) given(path string) (setting, bool) {
	k, _ := findKey(l.keys, path)
	return l.inForce(k)
}

// complete fills in the defaults that depend on other keys.
func (l *loader) complete(j *Job) {
	if _, given := l.given("grid.ability.rule"); !given && j.Grid.Ability.Nodes > 0 {
		j.Grid.Ability.Rule = "even"
	}
	if j.Diagnostics.DIF == nil && j.Data.Group != "" {
		j.Diagnostics.DIF = []DIF{{By: j.Data.Group}}
	}
	for n := range j.Diagnostics.DIF {
		if dif := &j.Diagnostics.DIF[n]; dif.Reference == "" && strings.EqualFold(dif.By, j.Data.Group) {
			dif.Reference = j.Model.ReferenceGroup
		}
	}
}

// refuseIf blames a key for a contradiction between keys.
func (l *loader) refuseIf(wrong bool, path, cause, remedy string) {
	if !wrong {
		return
	}
	s, given := l.given(path)
	if !given {
		s = setting{node: null()}
	}
	l.refuse(s, cause, remedy)
}

// check refuses keys that contradict each other. What one command needs of a
// job is for that command to check.
func (l *loader) check(j *Job) {
	l.checkData(j)
	l.checkModel(j)
	l.checkScale(j.Scores.Scale)
	l.checkLimits(j.Diagnostics.Limits)
	l.checkDesigns(j.Adaptive.Designs)
	l.refuseIf(j.Information.From > j.Information.To, "information.from",
		"information.from is above information.to", "exchange them")
	l.refuseIf(j.NATS.URL != "" && j.NATS.Listen != "", "nats.listen",
		"nats.url and nats.listen are both set", "keep url to use an existing server, or listen to host one")
}

func (l *loader) checkData(j *Job) {
	data := j.Data
	need := func(missing bool, path string) {
		l.refuseIf(missing, "data.layout", "the "+data.Layout+" layout needs "+path, "set it")
	}
	switch data.Layout {
	case "long":
		need(len(data.ID) == 0, "data.id")
		need(data.Item == "", "data.item")
		need(data.Response == "", "data.response")
	case "strings":
		need(data.Response == "", "data.response")
		need(j.Items == "", "items, a table that lists the items in the order of the characters")
	default:
		l.refuseIf(data.Response != "", "data.response", "data.response is set, but the layout is wide",
			"set data.layout to long or strings")
	}
	l.refuseIf(data.Item != "" && data.Layout != "long", "data.item",
		"data.item is set, but the layout is "+data.Layout, "set data.layout to long")
	omitted := map[string]bool{}
	for _, code := range data.Omitted {
		omitted[strings.ToLower(code)] = true
	}
	for _, code := range data.NotPresented {
		l.refuseIf(omitted[strings.ToLower(code)], "data.not_presented",
			fmt.Sprintf("the code %q is in both data.omitted and data.not_presented", code), "keep it in one")
	}
}

func (l *loader) checkModel(j *Job) {
	priors, ability := j.Model.Priors, j.Grid.Ability
	l.refuseIf(priors.A.Lognormal.IsSet() && priors.A.Normal.IsSet(), "model.priors.a.normal",
		"model.priors.a has two priors", "keep one")
	l.refuseIf(priors.C.Beta.IsSet() && priors.C.Beta[0] <= 0, "model.priors.c.beta",
		"the shapes of a beta prior must be above 0", "write it like [4, 16]")
	l.refuseIf(ability.Rule == "auto" && ability.Nodes > 0, "grid.ability.nodes",
		"grid.ability.nodes is set, but the auto rule picks its own", "set grid.ability.rule to even or gauss-hermite")
}

func (l *loader) checkScale(scale Scale) {
	unset := Scale{Min: math.Inf(-1), Max: math.Inf(1)}
	l.refuseIf(scale.Slope == 0 && scale != unset, "scores.scale.intercept",
		"scores.scale has no slope", "set scores.scale.slope, the scaled points per unit of ability")
	l.refuseIf(scale.Min >= scale.Max, "scores.scale.min",
		"scores.scale.min is not below scores.scale.max", "exchange them")
}

func (l *loader) checkDesigns(designs []Design) {
	for n, design := range designs {
		refuseIf := func(wrong bool, cause, remedy string) {
			l.refuseIf(wrong, "adaptive.designs", fmt.Sprintf("the design %q %s", design.Name, cause), remedy)
		}
		stop := design.Stop
		refuseIf(slices.ContainsFunc(designs[:n], func(d Design) bool { return strings.EqualFold(d.Name, design.Name) }),
			"is named twice", "give each design its own name")
		refuseIf(stop.Rule == "length" && stop.MaxItems == 0, "stops by length but has none", "set stop.max_items")
		refuseIf(stop.Rule == "length" && stop.SE > 0, "stops by length but has stop.se", "remove one of them")
		refuseIf(stop.Rule != "length" && stop.SE == 0, "has no error to stop at",
			"set stop.se, or stop.rule: length with stop.max_items")
		refuseIf(stop.MaxItems > 0 && stop.MinItems > stop.MaxItems, "has min_items above max_items", "exchange them")
	}
}
