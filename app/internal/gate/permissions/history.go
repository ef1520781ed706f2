package permissions

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"workbench/app/config"
	"workbench/app/internal/gate/audit"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// AuditLog is the log of commands and decisions that all sessions share.
func (p *Permissions) AuditLog() audit.Log {
	return audit.Log{Path: filepath.Join(config.DataDir(), "audit.jsonl"), Redact: p.opts.Redact}
}

func (p *Permissions) audit(entry audit.Entry) {
	if entry.Decision != "" {
		slog.Debug("tool call", "tool", entry.Tool, "block", entry.Block, "risk", entry.Risk, "decision", entry.Decision, "outcome", entry.Outcome, "exit", entry.Exit)
	}
	entry.Session = p.opts.Host.ID()
	if entry.Dir == "" {
		entry.Dir = p.opts.Host.Dir()
	}
	if err := p.AuditLog().Append(entry); err != nil {
		p.auditFailed.Do(func() { p.opts.Host.Warn(fmt.Errorf("the audit log cannot be written: %w", err)) })
	}
}

// AuditInput records a finished input, if it is one that the audit log keeps.
func (p *Permissions) AuditInput(input *transcript.Block) {
	if input.Kind != transcript.Shell || input.Withheld {
		return
	}
	entry := audit.Entry{
		Actor: "user", Tool: "shell", Text: input.Text, Block: int(input.ID), Dir: input.Meta.Dir,
		Outcome: "done", Exit: input.Exit, Seconds: input.Duration.Round(time.Millisecond).Seconds(),
	}
	if input.State != transcript.Done {
		entry.Outcome = string(input.State)
	}
	p.audit(entry)
}

func (p *Permissions) history(ctx context.Context, query string) (string, error) {
	most := 50
	if p.opts.Interactive {
		most = 2000
	}
	entries, err := p.AuditLog().Search(query, most)
	if len(entries) == 0 && query == "" {
		return "The audit log is empty.", err
	} else if len(entries) == 0 {
		return "Nothing in the audit log matches.", err
	}
	if !p.opts.Interactive {
		var rows [][]string
		for _, entry := range entries {
			rows = append(rows, []string{entry.Time.Local().Format("Jan 02 15:04"), entry.Actor, entry.Verdict(), entryLine(entry)})
		}
		return slash.Table(rows), err
	}
	slices.Reverse(entries)
	question := modes.Question{Title: "History"}
	for _, entry := range entries {
		question.Items = append(question.Items, modes.Item{
			Label: entryLine(entry), Preview: describeEntry(entry),
			Detail: fmt.Sprintf("%s  %s  %s", entry.Time.Local().Format("Jan 02 15:04"), entry.Actor, entry.Verdict()),
		})
	}
	answer, err := p.opts.Host.Ask(ctx, question)
	if err != nil {
		return "", err
	}
	return describeEntry(entries[answer.Index]), nil
}

func entryLine(entry audit.Entry) string {
	line := transcript.Headline(entry.Text)
	if entry.Tool == "shell" {
		return line
	}
	return entry.Tool + " " + line
}

func describeEntry(e audit.Entry) string {
	rows := slices.DeleteFunc([][]string{
		{"Time", e.Time.Local().Format(time.DateTime)}, {"By", e.Actor + ", with " + e.Tool}, {"In", e.Dir}, {"Session", e.Session},
		{"Risk", e.Risk}, {"Result", e.Verdict()}, {"Why", e.Why}, {"Sandbox", e.Sandbox},
	}, func(row []string) bool { return row[1] == "" })
	return transcript.Inert(e.Text) + "\n\n" + slash.Table(rows)
}
