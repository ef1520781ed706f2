package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

const (
	bytesPerBlock = 2000
	// hugeWindow keeps a long session from being summarised.
	hugeWindow = "--set=providers.local.context_window=100000000"
)

func sessionTrials() []trial {
	resumed := func(measure func(*bench, *drive.Screen) time.Duration) func(*bench) time.Duration {
		return func(b *bench) time.Duration {
			b.saveSession(b.size, b.size*bytesPerBlock)
			s := b.Start("-c", "-p")
			s.WaitFor(endMark, "% of")
			return measure(b, s)
		}
	}
	alternate := func(keys ...string) func(*bench) time.Duration {
		return resumed(func(b *bench, s *drive.Screen) time.Duration {
			return b.repeated(s, func(round int) { s.Key(keys[round%2]) })
		})
	}
	headless := func(args ...string) func(*bench) time.Duration {
		return func(b *bench) time.Duration {
			b.saveSession(b.size, b.size*bytesPerBlock)
			return b.headless(append([]string{"run", "-c", hugeWindow}, args...)...)
		}
	}
	open := func(b *bench) time.Duration {
		b.saveSession(b.size, b.size*bytesPerBlock)
		return b.firstFrame(endMark, "-c", "-p")
	}
	resize := resumed(func(b *bench, s *drive.Screen) time.Duration {
		var times []time.Duration
		for round := range 20 {
			time.Sleep(100 * time.Millisecond)
			width := 100 + round
			times = append(times, b.onScreen(s, func() { s.Resize(width, 40) }, "\n"+strings.Repeat("─", width)+"\n"))
		}
		return median(times)
	})
	var trials []trial
	// A session of next to nothing comes first, as the measure of the others.
	for _, size := range []int{0, 1000} {
		trials = append(trials,
			trial{"resume", "screen", size, "blocks", open},
			trial{"a key", "screen", size, "blocks", alternate("x", "backspace")},
			trial{"a page", "screen", size, "blocks", alternate("pgup", "pgdn")},
			trial{"a fold", "screen", size, "blocks", alternate("ctrl-O", "ctrl-O")},
			trial{"a resize", "screen", size, "blocks", resize},
		)
	}
	return append(trials,
		trial{"attach", "screen", 1000, "blocks", resumed(func(b *bench, s *drive.Screen) time.Duration {
			s.Submit("/detach")
			s.Exit()
			took := b.firstFrame(endMark, "-c")
			b.notePeak(b.Hosts()[0].PID)
			return took
		})},
		trial{"a key, with detach.enabled = false", "screen", 0, "blocks", func(b *bench) time.Duration {
			b.Configure("chat", "detach.enabled = false")
			return alternate("x", "backspace")(b)
		}},
		trial{"search", "screen", 1000, "blocks", resumed(func(b *bench, s *drive.Screen) time.Duration {
			return b.onScreen(s, func() { s.Key("ctrl-T", "/"); s.Type("needle") }, "/ needle", "match 1/1")
		})},
		trial{"resume and build a request", "run", 1000, "blocks", headless(".go")},
		trial{"resume and export", "run", 1000, "blocks", headless("/save out.ipynb")},
		trial{"resume, redact and export", "run", 5, "MB", func(b *bench) time.Duration {
			b.saveSession(20*b.size, b.size<<20)
			b.Env["DEMO_API_KEY"] = "made-up-4f9a8b7c6d5e"
			return b.headless("run", "-c", "/save out.md")
		}},
	)
}

func (b *bench) firstFrame(text string, args ...string) time.Duration {
	cmd := b.Command(drive.Binary(b.T), args...)
	start := time.Now()
	s := b.Spawn(cmd, 120, 40)
	return time.Since(start) + b.onScreen(s, func() {}, text)
}

// everyWay times one input through the screen, run and the Go API, and a prompt through ask too.
func everyWay(name string, size int, unit string, prepare func(*bench) (input string)) []trial {
	trials := []trial{
		{name, "screen", size, unit, func(b *bench) time.Duration {
			input := prepare(b)
			s := b.Start("-p")
			s.Submit("!true")
			s.WaitDone(1)
			return b.onScreen(s, func() { s.Submit(strings.TrimPrefix(input, ".")) }, endMark)
		}},
		{name, "run", size, unit, func(b *bench) time.Duration { return b.headless("run", prepare(b)) }},
		{name, "Go API", size, unit, func(b *bench) time.Duration { return b.throughAPI(prepare(b)) }},
	}
	if strings.HasPrefix(name, "reply") {
		trials = append(trials, trial{name, "ask", size, unit, func(b *bench) time.Duration {
			cmd := b.Command(drive.Binary(b.T), "ask", "--no-context", prepare(b))
			start := time.Now()
			s := b.Spawn(cmd, 120, 40)
			b.notingPeak(s.Cmd.Process.Pid, func() { s.WaitFor(endMark) })
			return time.Since(start)
		}})
	}
	return trials
}

func replyTrials() (trials []trial) {
	add := func(name string, size int, unit string, text func(b *bench) string) {
		trials = append(trials, everyWay("reply: "+name, size, unit, func(b *bench) string {
			b.Model.Script(scripted.Reply{Text: text(b) + "\n\n" + endMark})
			return ".go"
		})...)
	}
	add("one code fence", 500, "lines", func(b *bench) string {
		return "```python\n" + repeat(b.size, func(i int) string { return fmt.Sprintf("%s = f(%d, %q)\n", b.words(1), i, b.words(3)) }) + "```"
	})
	add("one table", 200, "rows", func(b *bench) string {
		return "| n | name | note |\n|--:|---|---|\n" + repeat(b.size, func(i int) string { return fmt.Sprintf("| %d | %s | %s |\n", i, b.words(1), b.words(5)) })
	})
	add("one paragraph", 4000, "words", func(b *bench) string { return b.words(b.size) })
	add("deep lists", 300, "items", func(b *bench) string {
		return repeat(b.size, func(i int) string {
			return strings.Repeat("  ", i%20) + "- **" + b.words(1) + "** " + b.words(6) + "\n"
		})
	})
	add("CJK and emoji", 200, "paragraphs", func(b *bench) string {
		return repeat(b.size, func(int) string {
			return repeat(10, func(int) string {
				return string([]rune{'一' + b.random.Int32N(5000), '😀' + b.random.Int32N(60), 'の', ' '})
			}) + "\n\n"
		})
	})
	return trials
}

func outputTrials() (trials []trial) {
	add := func(name, before, after string, piece func(b *bench, i int) string) {
		trials = append(trials, everyWay("output: "+name, 2, "MB", func(b *bench) string {
			b.Write("output", before+upTo(b.size<<20, func(i int) string { return piece(b, i) })+after+"\n"+endMark+"\n")
			return "!cat output"
		})...)
	}
	add("one line", "", "", func(b *bench, _ int) string { return b.words(20) })
	add("dense colour", "", "\x1b[0m", func(b *bench, _ int) string {
		return repeat(16, func(int) string { return fmt.Sprintf("\x1b[38;5;%dm%s ", b.random.IntN(256), b.words(1)) }) + "\n"
	})
	add("a progress bar", "", "", func(_ *bench, i int) string { return fmt.Sprintf("\r%3d%% [%-50s]", i%100, strings.Repeat("#", i%50)) })
	add("a full-screen program", "\x1b[?1049h", "\x1b[?1049l", func(b *bench, i int) string {
		return fmt.Sprintf("\x1b[%d;1H\x1b[3%dm%s\x1b[0m\x1b[K", 1+i%38, i%8, b.words(12))
	})
	return trials
}

func workTrials() []trial {
	tool := func(name, args string) trial {
		return trial{name, "run", 10_000, "files", func(b *bench) time.Duration {
			for i := range b.size {
				b.Write(fmt.Sprintf("p%d/q%d/f%d.go", i%50, i%997, i), fmt.Sprintf("package q\n\n// %s\nfunc F%d() {}\n", b.words(30), i))
			}
			b.Model.Script(scripted.Reply{Calls: []scripted.Call{{Name: name, Args: args}}})
			return b.headless("run", ".go")
		}}
	}
	past := func(b *bench, count int) {
		for range count {
			b.saveSession(20, 20_000)
		}
	}
	return []trial{
		{"an empty start", "screen", 0, "", func(b *bench) time.Duration { return b.firstFrame("›››", "-p") }},
		{"a start with an MCP server and 20 skills for each 200", "screen", 200, "sessions", func(b *bench) time.Duration {
			past(b, b.size)
			b.Configure("chat", repeat(b.size/200, func(i int) string {
				return fmt.Sprintf("[mcp.servers.s%d]\ncommand = %q\nargs = [\"mcp\"]\n", i, b.self())
			}))
			for i := range b.size / 10 {
				b.Write(fmt.Sprintf("~/.config/workbench/skills/s%d/SKILL.md", i), fmt.Sprintf("---\nname: s%d\ndescription: %s\n---\n%s", i, b.words(20), b.words(500)))
			}
			return b.firstFrame("›››", "-p")
		}},
		{"list sessions", "sessions", 200, "sessions", func(b *bench) time.Duration { past(b, b.size); return b.headless("sessions") }},
		{"search sessions", "run", 200, "sessions", func(b *bench) time.Duration { past(b, b.size); return b.headless("run", "/search needle") }},
		{"search sessions", "ripgrep", 200, "sessions", func(b *bench) time.Duration {
			past(b, b.size)
			return b.toExit(b.Command("rg", "--ignore-case", "--count", "needle", b.Path("~/.local/share/workbench")))
		}},
		{"a paste", "screen", 100, "KB", func(b *bench) time.Duration {
			text := upTo(b.size*1000, func(int) string { return "\t" + b.words(8) + "\n" })
			s := b.Start("-p")
			return b.onScreen(s, func() { s.Paste(text) }, "lines pasted")
		}},
		{"a key, while a reply streams and a command floods", "screen", 20_000, "words", typeDuringWork},
		{"plots", "screen", 20, "plots", plots},
		tool("grep", `{"pattern":"func F99\\("}`), tool("list_dir", `{"path":".","recursive":true}`), tool("repo_map", `{}`),
	}
}

func typeDuringWork(b *bench) time.Duration {
	b.Model.Script(scripted.Reply{Text: repeat(b.size/50, func(int) string { return b.words(50) + "\n\n" }), Hold: make(chan struct{})})
	s := b.Start("-p")
	s.Submit("!yes")
	s.WaitFor("│ y")
	s.Submit("go")
	var times []time.Duration
	for i := range 30 {
		time.Sleep(20 * time.Millisecond)
		times = append(times, b.onScreen(s, func() { s.Type("Z") }, "››› "+strings.Repeat("Z", i+1)))
	}
	return median(times)
}

// plots shows pictures of a plot's size, without the time that a plotting library would take.
func plots(b *bench) time.Duration {
	b.Write("plot.py", `
import random, struct, zlib
def chunk(kind, data): return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
class Plot:
    def _repr_png_(self):
        rows = b"".join(b"\0" + b"\xff" * x + b"\0" * 3 + b"\xff" * (637 - x) for x in random.choices(range(637), k=480))
        return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 640, 480, 8, 0, 0, 0, 0)) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
`)
	s := b.Start()
	s.Submit("import random; from plot import Plot; random.seed(" + strconv.Itoa(b.random.IntN(1000)) + ")")
	s.WaitDone(1)
	return b.onScreen(s, func() { s.Submit(fmt.Sprintf("_ = [display(Plot()) for _ in range(%d)]; print(chr(936))", b.size)) }, endMark, "▀")
}
