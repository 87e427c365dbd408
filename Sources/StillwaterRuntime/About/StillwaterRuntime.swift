// This module joins the scheduler to the real world. It owns a run, captures the user's tasks, locks
// and variables, keeps the threads that steps run on, and words the reports.
//
// This file must have the module's name, and come first in order. `Package.swift` says why.
