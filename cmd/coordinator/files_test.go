package main

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A table is a CSV file, read without any of the product's code.
type table struct {
	columns []string
	rows    map[string]map[string]string // by first cell, then by column
}

func parseTable(text string) (table, error) {
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	if err != nil || len(records) == 0 {
		return table{}, err
	}
	parsed := table{columns: records[0], rows: map[string]map[string]string{}}
	for _, record := range records[1:] {
		row := map[string]string{}
		for n, column := range parsed.columns {
			row[column] = record[n]
		}
		parsed.rows[record[0]] = row
	}
	return parsed, nil
}

func readTable(t *testing.T, path ...string) table {
	t.Helper()
	parsed, err := parseTable(readFile(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// number returns NaN for text that is none, so that comparisons fail.
func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
