package report

import (
	"fmt"
	"time"
)

const (
	nodeWidth, nodeHeight = 236, 50
	columnGap, rowGap     = 70, 22
	maxLabelLength        = 28
)

// graph draws a wave's migrations in columns, each to the right of all that it depends on.
type graph struct {
	Width, Height         int
	NodeWidth, NodeHeight int
	Nodes                 []node
	Edges                 []string
}

type node struct {
	X, Y  int
	Label string
	*Report
}

// Short is as much of the result as fits into the node. The table of migrations has all of it.
func (n node) Short() string {
	const fits = 34
	return shortened(n.Result(), fits)
}

func graphOf(wave *Report) graph {
	g := graph{Width: drawingWidth, NodeWidth: nodeWidth, NodeHeight: nodeHeight}
	columns, rows := columnsOf(wave), map[int]int{}
	placed := map[string]node{}
	for _, m := range wave.Migrations {
		column := columns[m.Name]
		n := node{X: 1 + column*(nodeWidth+columnGap), Y: rowGap + rows[column]*(nodeHeight+rowGap), Label: shortened(m.Name, maxLabelLength), Report: m}
		rows[column]++
		g.Nodes, placed[m.Name] = append(g.Nodes, n), n
		g.Width, g.Height = max(g.Width, n.X+nodeWidth+1), max(g.Height, n.Y+nodeHeight+1)
	}
	for _, to := range g.Nodes {
		for _, name := range to.DependsOn {
			if from, found := placed[name]; found {
				g.Edges = append(g.Edges, edge(from, to))
			}
		}
	}
	return g
}

// columnsOf returns the length of the longest chain of dependencies before each migration.
func columnsOf(wave *Report) map[string]int {
	columns := map[string]int{}
	// No chain is longer than the wave, and each pass follows one more dependency.
	for range wave.Migrations {
		for _, m := range wave.Migrations {
			for _, name := range m.DependsOn {
				columns[m.Name] = max(columns[m.Name], columns[name]+1)
			}
		}
	}
	return columns
}

// edge passes a column through the gap between two rows, so that it never seems to end at a node there.
func edge(from, to node) string {
	x, y := from.X+nodeWidth, from.Y+nodeHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	if to.X-x > columnGap {
		gap := to.Y - rowGap/2
		path += bend(x, y, gap)
		x, y = to.X-columnGap, gap
		path += fmt.Sprintf("H%d", x)
	}
	return path + bend(x, y, to.Y+nodeHeight/2)
}

// bend crosses the gap between two columns, and ends level for the arrowhead.
func bend(x, fromY, toY int) string {
	const level = 10
	middle := x + (columnGap-level)/2
	return fmt.Sprintf("C%d %d %d %d %d %dh%d", middle, fromY, middle, toY, x+columnGap-level, toY, level)
}

const (
	timelineLeft = 220
	laneHeight   = 28
)

// timeline draws when each migration of a wave was prepared, loaded and reconciled.
type timeline struct {
	Axis           timeAxis
	Bottom, Height int
	Lanes          []lane
}

type lane struct {
	Y     int
	Label string
	Bars  []bar
	// Remark is shown if there are no bars.
	Remark string
}

type bar struct {
	X, Width int
	Phase    string
}

func timelineOf(wave *Report) timeline {
	axis := timeAxis{From: wave.StartedAt, To: later(wave.StartedAt, wave.EndedAt), Left: timelineLeft, Right: chartRight}
	for _, m := range wave.Migrations {
		if !m.StartedAt.IsZero() {
			axis.From, axis.To = earlier(axis.From, m.StartedAt), later(axis.To, m.EndedAt)
		}
	}
	t := timeline{Axis: axis, Bottom: len(wave.Migrations) * laneHeight}
	t.Height = t.Bottom + laneHeight
	for i, m := range wave.Migrations {
		l := lane{Y: i * laneHeight, Label: shortened(m.Name, maxLabelLength)}
		add := func(phase string, from, to time.Time) {
			if !from.IsZero() && !to.IsZero() {
				l.Bars = append(l.Bars, bar{X: axis.x(from), Width: max(axis.x(to)-axis.x(from), 2), Phase: phase})
			}
		}
		if m.Load == nil {
			add("preparing", m.StartedAt, m.EndedAt)
		} else {
			add("preparing", m.StartedAt, m.Load.StartedAt)
			add("reconciling", m.Load.EndedAt, m.EndedAt)
			add("loading", m.Load.StartedAt, m.Load.EndedAt)
		}
		if len(l.Bars) == 0 {
			l.Remark = m.Result()
		}
		t.Lanes = append(t.Lanes, l)
	}
	return t
}
