package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/report"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// job is what the commands that take configs have in common.
type job struct {
	sets []string
	out  string
	// writes is set if the command writes a folder.
	writes  bool
	json    bool
	events  bool
	workers int
	noCache bool
	remote  remote
	// halted accepts a last bar that many symbols lack.
	halted bool
	// read, if not nil, takes the place of config.Read.
	read  func(files, sets []string) (*config.Document, error)
	files []string

	stdout  io.Writer
	console *terminal.Console
	doc     *config.Document
	env     experiment.Env
	// saved is the folder that was written.
	saved string
}

const (
	maxWorkers = 1024
	runsDir    = "runs"
)

// jobCommand is configCommand for a command that writes a folder.
func jobCommand(cmd *cobra.Command, work func(context.Context, *job) error) *cobra.Command {
	j := &job{writes: true}
	cmd.Flags().StringVar(&j.out, "out", "", "write the results to `DIR` (default runs/NAME-TIME)")
	return configCommand(cmd, j, work)
}

// configCommand gives a command the common flags, and reads its configs before it works.
func configCommand(cmd *cobra.Command, j *job, work func(context.Context, *job) error) *cobra.Command {
	flags := cmd.Flags()
	flags.StringArrayVar(&j.sets, "set", nil, "change one setting, as `KEY=VALUE`; may be repeated")
	flags.BoolVar(&j.json, "json", false, "print JSON in place of the tables")
	flags.BoolVar(&j.events, "events", false, "write progress and warnings to stderr as lines of JSON")
	flags.IntVar(&j.workers, "workers", 0, "run at most `N` jobs at once (default one a core)")
	flags.BoolVar(&j.noCache, "no-cache", false, "neither read nor write the cache")
	j.remote.addFlags(cmd)
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		if err := checkWorkers(j.workers); err != nil {
			return err
		}
		j.files = files
		if j.read == nil {
			j.read = config.Read
		}
		j.doc, err = j.read(files, j.sets)
		if err != nil {
			return err
		}
		if err := j.checkOut(); err != nil {
			return err
		}
		j.stdout = cmd.OutOrStdout()
		j.console = terminal.NewConsole(os.Stderr)
		j.console.Events = j.events
		defer j.console.Close()
		options := backtest.Options{Workers: j.workers, NoCache: j.noCache, Observer: j.console, Log: j.console.Log}
		leave, err := j.remote.join(cmd, &options)
		if err != nil {
			return err
		}
		defer leave()
		session, err := backtest.Open(j.doc, options)
		if err != nil {
			return err
		}
		defer j.close(session)
		j.env = session.Env
		j.env.OneRun = true
		return work(cmd.Context(), j)
	}
	return cmd
}

// close ends the session, and says how much the cache saved.
func (j *job) close(session *backtest.Session) {
	j.console.Close()
	reuse := session.Close()
	if reuse.Reused > 0 {
		fmt.Fprintf(os.Stderr, "Reused %d of %s from the cache\n", reuse.Reused, framework.Count(reuse.Fits, "fit"))
	}
}

// checkOut comes first, so that no work is done whose results could not be kept.
func (j *job) checkOut() error {
	switch {
	case j.out != "":
		return runfolder.CheckTarget(j.out)
	case j.writes:
		return runfolder.CheckWritable(runsDir)
	}
	return nil
}

// finish writes the folder, and prints either its summary or the tables.
func (j *job) finish(ctx context.Context, header result.Header, files []runfolder.File, tables func(io.Writer)) error {
	dir := j.out
	if dir == "" {
		dir = filepath.Join(runsDir, runfolder.SafeName(header.Name)+time.Now().Format("-20060102-150405"))
	}
	j.console.Stage("Writing " + dir)
	saved, err := report.Save(ctx, dir, j.out != "", files)
	if err != nil {
		return err
	}
	j.saved = saved.Dir
	j.noteFolder(header.RecordID, "")
	j.console.Close()
	j.console.Saved(saved.Dir, saved.Notice)
	if j.json {
		terminal.PrintCaveats(os.Stderr, header.Caveats)
		summary, err := os.ReadFile(filepath.Join(saved.Dir, "summary.json"))
		if err == nil {
			_, err = j.stdout.Write(summary)
		}
		return err
	}
	fmt.Fprintln(j.stdout)
	terminal.PrintProse(j.stdout, "", header.Title()+": "+terminal.DescribeData(header.Data))
	if header.DeviceReason != "" {
		terminal.PrintProse(j.stdout, "", header.DeviceReason)
	}
	tables(j.stdout)
	terminal.PrintCaveats(j.stdout, header.Caveats)
	fmt.Fprintln(j.stdout)
	if header.RecordID != 0 {
		fmt.Fprintf(j.stdout, "This is run %d in the record\n", header.RecordID)
	}
	fmt.Fprintln(j.stdout, "Results are in", saved.Dir)
	if saved.HasReport {
		fmt.Fprintln(j.stdout, "The report is", filepath.Join(saved.Dir, report.Page))
	}
	return nil
}

// noteFolder tells the record that a run is in some part of the folder that was written.
func (j *job) noteFolder(id uint64, part string) {
	if j.saved == "" {
		return
	}
	if err := backtest.NoteFolder(id, filepath.Join(j.saved, part)); err != nil {
		j.console.Warn(fmt.Sprintf("The record has this run, but not its folder: %v.", err))
	}
}
