import CInterpose
import StillwaterRuntime

/// What the modules above ask of the models.
@available(Stillwater 1, *)
package enum Models {
  /// Returns what is wrong, if the models cannot work. Call it once, before the first run.
  package static func install() -> String? {
    #if INTERPOSED
      guard stillwater_dispatch_layout_holds() else {
        return "Dispatch's objects are not laid out as expected."
      }
      guard Callouts.areFound else { return "a run loop's timers are not laid out as expected." }
      stillwater_install_boundary_hooks(.all)
      stillwater_install_descriptor_hooks(.all)
      stillwater_install_dispatch_hooks(.all)
      stillwater_install_random_hooks(.all)
      stillwater_install_run_loop_hooks(.all)
      stillwater_install_thread_hooks(.all)
      stillwater_install_time_hooks(.all)
      stillwater_install_wait_hooks(.all)
    #endif
    return nil
  }

  package static func network(of timeline: Timeline) -> NetworkConditions {
    timeline.handle.model(NetworkConditions.self)
  }

  /// Runs `body` as the main thread's own code: while it waits in the run loop, the main actor is
  /// free. If Dispatch is controlled, call it on the main actor.
  package static func asMainThread(of timeline: Timeline, _ body: () -> Void) {
    #if INTERPOSED
      timeline.handle.model(RunLoopModel.self).main.asOwnCode(body)
    #else
      RealRunLoopWaits(on: timeline).watch(during: body)
    #endif
  }
}

@available(Stillwater 1, *)
extension RunHandle {
  func model<Family: Model>(_ family: Family.Type) -> Family {
    unsafeDowncast(model(ofType: family), to: family)
  }

  func modelIfUsed<Family: Model>(_ family: Family.Type) -> Family? {
    existingModel(ofType: family).map { unsafeDowncast($0, to: family) }
  }
}
