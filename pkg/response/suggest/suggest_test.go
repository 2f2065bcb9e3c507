package suggest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

func TestFrom(t *testing.T) {
	for _, c := range []struct {
		rows, want string
		kind       AnswerKind
	}{
		{"ID,country,years,taken,p,q a,AT,14,2024-05-01,0,1 b,DE,15,2024-05-02,9,NA", `wide id=[ID] ignore=[country years taken] group=country items=[p q] [0 1] [9]`, Scored},
		{"p,q,count 1,4,10 2,3,12", `wide id=[] ignore=[] frequency=count items=[p q] [1 2 3 4] []`, Numbers},
		{"user_id,question,answer,ms 1,p,B,812 1,q,a,90", `long id=[user_id] ignore=[] item=question response=answer items=[] [a B] []`, Words},
		{"pupil,answers 1,0110 2,1*00", `strings id=[pupil] ignore=[] response=answers items=[] [0 1] [*]`, Scored},
	} {
		store := storage.Memory()
		if err := storage.WriteFile(t.Context(), store, "/r.csv", []byte(strings.ReplaceAll(c.rows, " ", "\n"))); err != nil {
			t.Fatal(err)
		}
		g, err := From(t.Context(), store, response.Layout{Files: []string{"/r.csv"}})
		if err != nil {
			t.Fatal(err)
		}
		l := g.Layout
		got := fmt.Sprintf("%s id=%v ignore=%v", l.Shape, l.ID, l.Ignore)
		for _, role := range [][2]string{{"group", g.Perhaps.Group}, {"frequency", l.Frequency}, {"item", l.Item}, {"response", l.Response}} {
			if role[1] != "" {
				got += " " + role[0] + "=" + role[1]
			}
		}
		if got += fmt.Sprintf(" items=%v %v %v", g.Items, g.Codes, g.Strays); got != c.want || g.Kind != c.kind {
			t.Errorf("got %s of kind %d, want %s of kind %d", got, g.Kind, c.want, c.kind)
		}
	}
}
