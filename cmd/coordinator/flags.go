package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/run"
	"github.com/thetagrid/thetagrid/internal/version"
)

// commandLine holds the flags that every command takes.
type commandLine struct {
	config     string
	set        []string
	understood bool // errors before that are errors of usage
}

var commonShortcuts = []run.Shortcut{
	{Flag: "output", Key: "output", Usage: "the `folder` for the results (default \"results\")"},
	{Flag: "log-format", Key: "log.format", Usage: "the `format` of progress and warnings: text or json"},
}

func (l *commandLine) root(stdout, stderr io.Writer) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "coordinator",
		Long: "thetagrid calibrates and scores tests by item response theory, in this process or on workers.\n" +
			"Flags beat THETAGRID_* variables, which beat the job file.\n\n" + exitCodes,
		Example:       "  coordinator calibrate responses.csv --model 2pl --id student\n  coordinator calibrate --config job.yaml",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	for _, command := range commands {
		root.AddCommand(l.command(command))
	}
	return root
}

func (l *commandLine) command(command run.Command) *cobra.Command {
	c := &cobra.Command{
		Use:     strings.TrimSpace(command.Name + " " + command.Arguments),
		Short:   command.Short,
		Long:    command.Long + "\n\n" + exitCodes,
		Example: command.Example,
		Args:    cobra.ArbitraryArgs,
	}
	if command.Arguments == "" {
		c.Args = cobra.ExactArgs(0)
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&l.config, "config", "", "the job `file`: YAML, TOML or JSON")
	flags.StringArrayVar(&l.set, "set", nil, "a job key, as `key=value` with the value in YAML; repeatable")
	shortcuts := slices.Concat(command.Shortcuts, commonShortcuts)
	keys := make([]job.Flag, len(shortcuts))
	for n, shortcut := range shortcuts {
		keys[n] = job.Flag{Name: "--" + shortcut.Flag, Key: shortcut.Key}
		flags.StringArrayVar(&keys[n].Values, shortcut.Flag, nil, shortcut.Usage)
	}

	c.RunE = func(c *cobra.Command, arguments []string) error {
		l.understood = true
		if command.Key != "" {
			keys = append(keys, job.Flag{Name: "the arguments", Key: command.Key, Values: arguments})
		}
		return run.Execute(c.Context(), command, run.Invocation{
			Sources:   job.Sources{File: l.config, Set: l.set, Flags: keys},
			Arguments: arguments,
			Stdout:    c.OutOrStdout(),
			Stderr:    c.ErrOrStderr(),
		})
	}
	return c
}
