package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"workbench/app/config"
	"workbench/app/host/live"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/plain"
)

func purgeCommand() *cobra.Command {
	var all, yes bool
	cmd := subcommand("purge [flags]", "Delete the sessions and logs, after listing them and asking", takes(0, 0), func([]string) (string, error) {
		if len(live.List()) > 0 {
			return "", errors.New("sessions are still live: `workbench sessions live` lists them, and `workbench sessions stop ID` ends one")
		}
		paths, err := storedPaths(all)
		if err != nil {
			return "", err
		}
		if len(paths) == 0 {
			return "There is nothing to delete.", nil
		}
		fmt.Print(sizeTable(paths))
		if !yes {
			if err := plain.Confirm("Delete these for good?"); errors.Is(err, modes.ErrNoOneToAsk) {
				return "", fmt.Errorf("nothing was deleted: %w, and --yes was not given", err)
			} else if err != nil {
				return "Nothing was deleted.", err
			}
		}
		for _, path := range paths {
			err = errors.Join(err, os.RemoveAll(path)) // of a symlink, only the link
		}
		if err != nil {
			return "", err
		}
		return "Deleted.", nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "delete the settings, keys, roles and skills too")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

// storedPaths lists the sessions, logs and other data, and with settings also the settings and keys.
func storedPaths(settings bool) (paths []string, err error) {
	if _, err := os.UserHomeDir(); err != nil {
		return nil, err // the folders would be relative to the working directory
	}
	folders := []string{config.DataDir()}
	if settings {
		folders = append(folders, config.Dir())
	}
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, nil
}

func sizeTable(paths []string) string {
	var rows [][]string
	for _, path := range paths {
		files, bytes := 0, int64(0)
		_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error { // what cannot be read shows when it cannot be deleted
			if err == nil && !info.IsDir() {
				files++
				bytes += info.Size()
			}
			return nil
		})
		rows = append(rows, []string{transcript.Count(files, "file"), fmt.Sprintf("%d KB", (bytes+1023)>>10), path})
	}
	return slash.Table(rows)
}
