package guard

// LimitWalks lets a small tree stand for one that is past the limit.
func (e *Env) LimitWalks(entries int) { e.walkLimit = entries }
