package editor

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachEditorGetsTheLineInItsOwnWay(t *testing.T) {
	assert.Equal(t, []string{"/a:7"}, arguments("vi", "/a:7"))
	assert.Equal(t, []string{"+7", "/a b"}, arguments("emacs -nw", At("/a b", 7)))
	assert.Equal(t, []string{"--goto", "/a:7"}, arguments(`"/opt/VS Code/code" --wait`, At("/a", 7)))
	assert.Equal(t, []string{"/a:1"}, arguments("hx", At("/a", 0)))
}
