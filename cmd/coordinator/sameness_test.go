package main

import (
	"encoding/csv"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A setUp is a way to run a job.
type setUp struct {
	name    string
	broker  string   // the key that names it: none, listen or url
	threads string   // of the coordinator
	workers []string // the flags of each
}

var setUps = []setUp{
	{name: "in-process on one thread", threads: "1"},
	{name: "in-process on five threads", threads: "5"},
	{name: "one worker", broker: "listen", threads: "2", workers: []string{"--threads 1"}},
	{name: "three workers", broker: "listen", threads: "1", workers: []string{"--threads 1", "--threads 2", "--threads 3"}},
	{name: "three workers, one spilling, on a NATS server", broker: "url", threads: "3", workers: []string{"--threads 4", "--threads 1", "--memory 1KiB"}},
}

// run calibrates the folder's job.yaml into a folder of the set-up's name.
func (s setUp) run(t *testing.T, folder string) {
	words := []string{"GOMAXPROCS=" + s.threads, "coordinator", "calibrate", "--config", "job.yaml", "--output", s.name}
	if s.broker != "" {
		address := proctest.FreeAddress(t)
		if s.broker == "url" {
			host, port, _ := net.SplitHostPort(address)
			defer proctest.Start(t, folder, proctest.NATS, "-js", "-a", host, "-p", port, "-sd", t.TempDir()).Kill()
		}
		for _, flags := range s.workers {
			defer proctest.Start(t, folder, append([]string{"worker", "--nats-url", "nats://" + address}, strings.Fields(flags)...)...).Kill()
		}
		if s.broker == "url" {
			address = "nats://" + address
		}
		words = append(words, "--set", "nats."+s.broker+"="+address, "--set", fmt.Sprint("nats.workers=", len(s.workers)))
	}
	proctest.Start(t, folder, words...).Succeed()
}

const mixedItems = `item,model,D,a,b,c,b1,b2,codes
p1,personal-guessing,1,1.4,-0.5,,,,
p2,personal-guessing,1,1.8,0.3,,,,
p3,personal-guessing,1,1.2,0.8,,,,
t1,3pl,1,1.6,0.2,0.2,,,
l1,2pl,1,1.1,-1,,,,
l2,2pl,1,1.7,0.6,,,,
g1,graded,1,1.5,,,-0.8,0.7,0|1|2
g2,gpcm,1,0.9,,,-0.3,0.4,0|1|2
`

// writeMixedData writes weighted answers of three groups, with gaps, as wide.csv
// and long.csv. Neither the ids nor the long file's rows are in order.
func writeMixedData(t *testing.T, folder string) {
	sample := drawSample(t, mixedItems, 9000, 0, 1)
	wide := [][]string{append([]string{"id", "region", "weight"}, sample.items...)}
	byItem := make([][][]string, len(sample.items))
	for j, answers := range sample.answers {
		about := []string{fmt.Sprint("s", j*7919%9001), fmt.Sprint("r", j%3), fmt.Sprint(0.3 + float64(j%11)/7)}
		answers[j%len(answers)] = ""
		wide = append(wide, append(about, answers...))
		for i, answer := range answers {
			byItem[i] = append(byItem[i], append(about, sample.items[i], answer))
		}
	}
	long := [][]string{{"id", "region", "weight", "item", "score"}}
	for _, rows := range byItem {
		long = append(long, rows...)
	}
	writeCSV(t, folder, "wide.csv", wide)
	writeCSV(t, folder, "long.csv", long)
}

func writeCSV(t *testing.T, folder, name string, rows [][]string) {
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	writeFile(t, folder, name, text.String())
}

func TestResultsAreTheSameBytesInEverySetUp(t *testing.T) {
	t.Parallel()
	for layout, data := range map[string]string{
		"wide": "files: [wide.csv]",
		"long": "files: [long.csv], layout: long, item: item, response: score",
	} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			writeMixedData(t, folder)
			writeFile(t, folder, "items.csv", mixedItems)
			writeFile(t, folder, "job.yaml", "data: {"+data+", id: id, group: region, weight: weight}\n"+
				"items: items.csv\nmodel: {alternatives: 4}\nscores: {estimators: [eap, wle], plausible_values: 2}\n")
			for _, s := range setUps {
				s.run(t, folder)
				compareResults(t, filepath.Join(folder, setUps[0].name), filepath.Join(folder, s.name))
			}
		})
	}
}

func compareResults(t *testing.T, want, got string) {
	record, err := output.ReadRecord(t.Context(), storage.New(), want)
	if err != nil {
		t.Fatal(err)
	}
	if rows := len(readTable(t, got, "scores.csv").rows); rows != 9000 {
		t.Errorf("%s has %d scores", got, rows)
	}
	for _, file := range record.Files {
		if strings.HasSuffix(file.Name, ".csv") && readFile(t, got, file.Name) != readFile(t, want, file.Name) {
			t.Errorf("%s differs between %s and %s", file.Name, want, got)
		}
	}
	if entries, _ := os.ReadDir(got); len(entries) != len(record.Files)+1 {
		t.Errorf("%s holds %v", got, entries)
	}
}
