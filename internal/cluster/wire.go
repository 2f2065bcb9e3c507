package cluster

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/thetagrid/thetagrid/internal/version"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// protocol must be the same for a coordinator and its workers. Raise it with any
// change to the messages.
const protocol = 5

// ownVersion must be the same too: sums from another version may decode, and yet mean something else.
var ownVersion = sync.OnceValue(version.String)

const (
	callSubject  = "thetagrid.calls"
	helloSubject = "thetagrid.hello" // a new worker asks every job for its call
)

func reportSubject(run string) string     { return "thetagrid.reports." + run }
func verdictSubject(worker string) string { return "thetagrid.verdicts." + digest(worker) }

// beats is how many beats make a timeout.
const beats = 10

// A header starts every message, and stays the same in every protocol.
type header struct {
	Protocol int
	Version  string
	Run      string // one start of one coordinator
	Worker   string `json:",omitempty"`
}

// A call is the whole state of a job, as the coordinator tells it to all workers.
type call struct {
	header
	Job      string // the same for every run on one output
	Timeout  time.Duration
	Wait     time.Duration // how long the coordinator goes on without a broker
	Shards   int
	Manifest parcel
	Deal     string         // names the queue of tickets
	Shares   map[string]int // how many tickets each worker should hold
	Beat     bool           `json:",omitempty"` // renew the tickets, and report
	Over     bool           `json:",omitempty"`

	Pass     int
	Request  parcel
	Missing  shardList
	Watch    bool      `json:",omitempty"` // a worker was lost: report each shard before mapping it
	Suspects shardList `json:",omitempty"` // map each of these alone
}

// A report is the state of a worker in one job.
type report struct {
	header
	Threads int
	Leaving bool `json:",omitempty"`

	Pass    int
	Effort  effort
	Mapped  int       // shards in the sum that is not accepted yet
	Running shardList `json:",omitempty"`
	Offer   *offer    `json:",omitempty"`
	Failure *failure  `json:",omitempty"`
}

// effort tells how fast a worker has been in a pass.
type effort struct {
	Pace time.Duration // the time that a thread takes for a shard; 0 before the first
	Busy bool
	Cold bool // some shard was new to the worker
}

// An offer is a sum, and the shards in it.
type offer struct {
	Serial int
	Shards shardList
	Sum    parcel
}

// A failure is an error of the Service.
type failure struct {
	Shard    int
	Cause    string
	Problems problem.List
}

// A verdict answers an offer.
type verdict struct {
	header
	Serial  int
	Counted shardList // by this sum or another; the rest must be mapped again
	Yield   shardList // another worker holds these too, and keeps them
}

// send publishes a line of JSON, and then the body. A failure is not reported,
// since the next beat says again whatever still matters.
func send[M call | report | verdict](conn *nats.Conn, subject string, message M, body []byte) {
	if line, err := json.Marshal(message); err == nil {
		_ = conn.Publish(subject, bytes.Join([][]byte{line, body}, []byte("\n")))
	}
}

// receive decodes what send published. Of another protocol's message, only the header is of use.
func receive[M call | report | verdict](msg *nats.Msg) (message M, body []byte, err error) {
	line, body, _ := bytes.Cut(msg.Data, []byte("\n"))
	err = json.Unmarshal(line, &message)
	return message, body, err
}

func newHeader(run, worker string) header {
	return header{Protocol: protocol, Version: ownVersion(), Run: run, Worker: worker}
}

// foreign reports whether the header came from another protocol or version.
func (h header) foreign() bool {
	return h.Protocol != 0 && (h.Protocol != protocol || h.Version != ownVersion())
}

// newID returns a name that is unique, and safe in a subject.
func newID() string { return rand.Text()[:12] }

// processName tells an operator where a process runs.
func processName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s/%d", host, os.Getpid())
}
