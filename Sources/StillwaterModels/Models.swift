import CInterpose
import Foundation
import StillwaterRuntime

/// What the modules above ask of the models.
package enum Models {
  /// Returns what is wrong, if the models cannot work. Call it once, before the first run.
  package static func install() -> String? {
    guard stillwater_dispatch_layout_holds() else {
      return "Dispatch's objects are not laid out as expected."
    }
    guard Callouts.areFound else { return "a run loop's timers are not laid out as expected." }
    StandardStreams.remember()
    stillwater_install_boundary_hooks(.all)
    stillwater_install_descriptor_hooks(.all)
    stillwater_install_disk_hooks(.all)
    stillwater_install_dispatch_hooks(.all)
    stillwater_install_random_hooks(.all)
    stillwater_install_run_loop_hooks(.all)
    stillwater_install_thread_hooks(.all)
    stillwater_watch_thread_names(unsafeBitCast(Thread.self, to: UnsafeMutableRawPointer.self))
    stillwater_install_time_hooks(.all)
    stillwater_install_wait_hooks(.all)
    return nil
  }

  /// Runs `body` as the main thread's own code: while it waits in the run loop, the main actor is free.
  /// Call it on the main actor.
  package static func asMainThread(of run: RunHandle, _ body: () -> Void) {
    run.model(RunLoopModel.self).main.asOwnCode(body)
  }
}
