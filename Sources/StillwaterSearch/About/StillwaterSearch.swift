// This module decides which schedules to try: the strategies, the replay tokens, the reducer, and what
// a search learns about sharing. It knows nothing of threads or of the Swift runtime.
//
// This file must have the module's name, and come first in order. `Package.swift` says why.
