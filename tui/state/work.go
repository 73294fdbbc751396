package state

import "context"

// inSession runs brief work on the session in view, after all that was asked of it before.
func (s *State) inSession(work WorkFunc) { s.Do(Call{s.Tab().Key, work}) }

// saying returns a result that tells of an error, or else makes a remark.
func saying(err error, remark string) Then {
	return func(s *State) {
		switch {
		case err == nil:
			s.Say(remark)
		case s.Panel != nil:
			s.Refuse(err.Error())
		default:
			s.Tab().Warn(err.Error())
		}
	}
}

// inTab returns a result for one tab, which is dropped if that has been closed meanwhile.
func inTab(key int, then func(*State, *Tab)) Then {
	return func(s *State) {
		if tab := s.TabByKey(key); tab != nil {
			then(s, tab)
		}
	}
}

// failedIn is Failure for a tab that may no longer be in view.
func failedIn(key int, err error) Then {
	if err == nil {
		return nil
	}
	return inTab(key, func(_ *State, tab *Tab) { tab.Warn(err.Error()) })
}

// stoppable returns Work whose Context also ends when stop is called.
func stoppable(work WorkFunc) (_ Work, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	return WorkFunc(func(env Env) Then {
		defer context.AfterFunc(env.Context, stop)()
		env.Context = ctx
		return work(env)
	}), stop
}

// Failure returns a result that tells the user of an error, or nil if there is none.
func Failure(err error) Then {
	if err == nil {
		return nil
	}
	return func(s *State) { s.Tab().Warn(err.Error()) }
}
