package code

import (
	"slices"
	"testing"
)

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{
		"Ä": "ä", "1.0": "1", "-2,00": "-2", "0.000": "0", "TRUE": "true",
		"Ａ": "a", "e\u0301": "é", "x²": "x²", "-0,5": "-0.5", "1,2,3": "1,2,3",
		"1.000E+00": "1", "1e3": "1e3", "2.5e+00": "2.5e+00", "01": "01", "01.0": "01.0", "1,000": "1,000", "1.": "1.", "1.50": "1.50", ".0": ".0", "a.0": "a.0",
	} {
		if got := Canonical(text); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	want := []string{"-9", "2", "10", "007", "a", "q2", "q10", "r1"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, Compare); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
