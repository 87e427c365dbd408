// This module is the scheduler, with its agents, resources and virtual timers. It runs no code of the
// user's, and has no threads, no C and no async functions.
//
// This file must have the module's name, and come first in order. `Package.swift` says why.
