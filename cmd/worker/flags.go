package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/internal/version"
)

type settings struct {
	cluster.WorkerConfig
	allow      []string
	memory     size
	monitor    string
	logFormat  string
	understood bool // errors before that are errors of usage
}

func (s *settings) json() bool { return s.logFormat == "json" }

func (s *settings) command(serve func(context.Context, *settings) error) *cobra.Command {
	c := &cobra.Command{
		Use: "worker --nats-url URL",
		Long: `A thetagrid worker waits for the broker, and then serves every job that comes.
Each flag is also a variable, such as THETAGRID_NATS_URL. Secrets are variables only:
THETAGRID_NATS_TOKEN and THETAGRID_NATS_PASSWORD. For shell completion, see worker completion --help.

` + exitCodes,
		Example:       "  worker --nats-url nats://127.0.0.1:4222 --allow /data --allow s3://exams/2027",
		Version:       version.String(),
		Args:          cobra.ExactArgs(0),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(c *cobra.Command, _ []string) error {
			if err := s.complete(c.Flags()); err != nil {
				return err
			}
			s.understood = true
			return serve(c.Context(), s)
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.URL, "nats-url", "", "the `URL` of the NATS server, or of a coordinator that listens")
	flags.StringArrayVar(&s.allow, "allow", nil, "a folder or s3://bucket/prefix, the only kind of `place` it touches; repeatable (default: the working directory)")
	flags.IntVar(&s.Threads, "threads", 0, "the `number` of shards to work on at once (default: the cores it may use)")
	flags.Var(&s.memory, "memory", "the memory for shards, such as 4GiB; the rest spill to disk (default: half of what it may use)")
	flags.StringVar(&s.Access.User, "nats-user", "", "the user `name` for NATS")
	flags.StringVar(&s.Access.Credentials, "nats-credentials", "", "a NATS credentials `file`")
	flags.StringVar(&s.Access.CA, "nats-ca", "", "for TLS, the certificate `file` of the server's authority")
	flags.StringVar(&s.Access.Cert, "nats-cert", "", "for TLS, this worker's certificate `file`")
	flags.StringVar(&s.Access.Key, "nats-key", "", "for TLS, that certificate's key `file`")
	flags.StringVar(&s.monitor, "monitor-listen", "", "the `host:port` on which to serve /metrics, /healthz and /readyz")
	flags.StringVar(&s.logFormat, "log-format", "text", "the `format` of the log: text or json")
	return c
}

// complete fills in what the flags left open, and checks the whole.
func (s *settings) complete(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "THETAGRID_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed && flag.Value.Type() != "bool" && err == nil {
			if err = flags.Set(flag.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	s.Access.Token, s.Access.Password = os.Getenv("THETAGRID_NATS_TOKEN"), os.Getenv("THETAGRID_NATS_PASSWORD")
	here, _ := os.Getwd()
	switch {
	case err != nil:
		return err
	case len(s.allow) == 0 && here == "/": // where service managers start a program
		return errors.New("the working directory is /, so without --allow the worker could touch every file")
	case s.URL == "":
		return errors.New("--nats-url is missing")
	case s.Threads < 0 || s.Threads > 4096:
		return fmt.Errorf("--threads is from 1 to 4096, not %d", s.Threads)
	case !s.json() && s.logFormat != "text":
		return fmt.Errorf("--log-format is text or json, not %q", s.logFormat)
	case len(s.allow) == 0:
		s.allow = []string{"."}
	}
	return nil
}

// A size is a number of bytes, written like 512MB, 4GiB or 4Gi.
type size int64

func (s *size) Type() string   { return "size" }
func (s *size) String() string { return fmt.Sprint(int64(*s)) }

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return errors.New("write a size like 512MiB or 4GiB")
	}
	*s = size(bytes)
	return nil
}
