package store

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// aliasPatience is how long to wait for other working directories. One may be on a network drive that is gone.
const aliasPatience = 2 * time.Second

// realPath is dir without symlinks, or as it is if it has gone.
func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// foldersOf finds the folders that hold a directory's sessions. New sessions go under its real path,
// but older ones are under whichever path they began in, as are those of a directory that has been
// moved and left a link behind.
func (s Store) foldersOf(dir string) []string {
	folders := slices.Compact([]string{s.folder(realPath(dir)), s.folder(dir)})
	place, err := os.Stat(dir)
	if err != nil {
		return folders
	}
	all, _ := readDir(s.Root) // listing the folders reports a store that cannot be read
	aliases := make(chan string, len(all))
	for _, entry := range all {
		folder := filepath.Join(s.Root, entry.Name())
		known := slices.Contains(folders, folder)
		go func() {
			if entry.IsDir() && !known && isFolderOf(folder, place) {
				aliases <- folder
			} else {
				aliases <- ""
			}
		}()
	}
	deadline := time.After(aliasPatience)
	for range all {
		select {
		case alias := <-aliases:
			if alias != "" {
				folders = append(folders, alias)
			}
		case <-deadline:
			return folders
		}
	}
	return folders
}

// openFolders keeps a store with thousands of folders from using up the process's files.
var openFolders = make(chan struct{}, 16)

func isFolderOf(folder string, place os.FileInfo) bool {
	openFolders <- struct{}{}
	dir := workingDirOf(folder)
	<-openFolders
	info, err := os.Stat(dir)
	return err == nil && os.SameFile(info, place)
}

// workingDirOf is the directory that all of a folder's sessions began in, or empty if none can be read.
func workingDirOf(folder string) string {
	listing, err := os.Open(folder)
	if err != nil {
		return ""
	}
	defer listing.Close()
	for {
		names, err := listing.Readdirnames(1)
		if err != nil {
			return ""
		}
		if strings.HasSuffix(names[0], extension) {
			if dir := headerDir(filepath.Join(folder, names[0])); dir != "" {
				return dir
			}
		}
	}
}

func headerDir(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Scan()
	var header Header
	_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "\ufeff")), &header) // a damaged one names no directory
	return header.Dir
}
