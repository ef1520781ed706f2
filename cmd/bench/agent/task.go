package agent

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/BurntSushi/toml"

	"workbench/kernel/sys"
)

//go:embed tasks.toml
var tasksFile string

// The files of a task with a cell, and that cell. The data is in a file so that no request shows it unasked.
const (
	salesFile = "city,units,price\nPorto,41,4.0\nTartu,88,2.5\nPorto,71,\nLyon,120,8.5\nTartu,93,10.0\n"
	salesCell = "import pandas as pd; df = pd.read_csv('sales.csv')"
)

// task is described in tasks.toml.
type task struct {
	Name, Prompt            string
	Files                   map[string]string
	Cell                    bool
	Check, Answer, Solution string
}

func loadTasks() ([]task, error) {
	var file struct{ Task []task }
	_, err := toml.Decode(tasksFile, &file)
	return file.Task, err
}

func (t task) writeFiles(dir string) error {
	files := t.Files
	if t.Cell {
		files = map[string]string{"sales.csv": salesFile}
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (t task) isSolved(dir, reply string) bool {
	if t.Answer != "" {
		return regexp.MustCompile(t.Answer).MatchString(reply)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	// Bytecode from before an edit of the same size and second would pass for the new source.
	check := exec.CommandContext(ctx, "python3", "-B", "-X", "pycache_prefix="+filepath.Join(dir, "none"), "-c", t.Check)
	check.Dir = dir
	return sys.Run(check, sys.Attached) == nil
}
