package bank_test

import (
	"math"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

func readGroups(t *testing.T, content string) (*bank.Groups, error) {
	t.Helper()
	return bank.ReadGroups(t.Context(), holding(t, content), file, bank.Defaults{})
}

func TestStoredGroupsTable(t *testing.T) {
	content := sample(t, "groups.csv")
	groups, err := readGroups(t, content)
	if err != nil {
		t.Fatal(err)
	}
	south, _ := groups.Find("=south")
	guessing, _ := groups.Guessing()
	if south.Normal() != (grid.Normal{Mean: 0.6, SD: 1.3}) || guessing != (grid.Guessing{Mean: 0.12, Concentration: 14, Slope: -0.3}) {
		t.Errorf("got %+v and %+v", south, guessing)
	}
	if got := written(t, groups); got != content {
		t.Errorf("written back as\n%s", got)
	}
}

func TestPooledNormal(t *testing.T) {
	for content, want := range map[string]grid.Normal{
		"group,mean,sd\na,1,1\nall,0.5,2":             {Mean: 0.5, SD: 2},
		"Group;Mean;SD\na;0,5;2":                      {Mean: 0.5, SD: 2},
		"group,examinees,mean,sd\na,5,-1,1\nb,5,1,1.": {Mean: 0, SD: math.Sqrt2},
	} {
		groups, err := readGroups(t, content)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := groups.PooledNormal(); err != nil || !(math.Hypot(got.Mean-want.Mean, got.SD-want.SD) < 1e-12) {
			t.Errorf("%q gives %v and %v, want %v", content, got, err, want)
		}
	}
}

func TestGroupsRefusals(t *testing.T) {
	for content, says := range map[string]string{
		"group,mean,sd\n":                        "0 groups",
		"group,mean\nall,0":                      "has no sd",
		"group,mean,sd\nall,0,0":                 "above 0",
		"group,mean,sd\nall,500,100":             "on the scale of the items",
		"group,mean,sd\na,0,1\na,1,1":            "also in row 2",
		"group,mean,sd\na,0,1\nb,1,1":            `no row "all"`,
		"group,mean,sd,guessing_mean\na,0,1,0.2": "has no guessing_concentration",
		"group,mean,sd,guessing_mean,guessing_concentration\na,0,1,0.2,20\nall,0,1,0.3,20": "all groups share",
	} {
		groups, err := readGroups(t, content)
		if err == nil {
			_, err = groups.PooledNormal()
		}
		if !problem.Is(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want a problem that says %q", content, err, says)
		}
	}
}
