// This module models the primitives that interposition captures: queues, semaphores, threads, run loops,
// descriptors and sockets. It reaches a run only through a `RunHandle`, and is built only on Linux.
//
// This file must have the module's name, and come first in order. `Package.swift` says why.
