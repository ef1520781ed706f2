package early

// Ballast counts as heap but is never touched, so it takes no memory. It brings on one garbage collection
// while there is nothing to scan, and puts off the next until the start is over. Then set it to nil.
var Ballast = make([]byte, 12<<20)
